// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "propagation.hpp"

#include <algorithm>
#include <cmath>

namespace cipherlane::radio::sidelink {
namespace {

constexpr double kCarrierGhz = 5.91;
constexpr double kNearestM = 3;
constexpr double kBreakpointM = 4 * kAntennaHeightM * kAntennaHeightM * kCarrierGhz / 0.3;
/// The shadowing of a path is drawn anew when either end enters another square of this size.
constexpr double kShadowM = 25;

/// The gains at 1 m of free space, and of WINNER+ B1 before and beyond its breakpoint.
const double kFreeGain = from_db(-46.4 - 20 * std::log10(kCarrierGhz / 5));
const double kNearGain = from_db(-27 - 20 * std::log10(kCarrierGhz));
const double kFarGain =
    from_db(-7.56 + 2 * 17.3 * std::log10(kAntennaHeightM) - 2.7 * std::log10(kCarrierGhz));

/// At 0 dB, 2 dB and so on, for 190 bytes with QPSK at a code rate of 0.7.
constexpr std::array kErrorRates{1.0, 0.9, 0.7, 0.4, 0.13, 0.045, 0.017, 0.007, 1e-3, 1e-3, 1e-3};
constexpr double kErrorStepDb = 2;
constexpr double kErrorFloor = 1e-4;

/// The value that a standard normal variable stays under with this chance.
double normal_quantile(double chance) {
  double value = 0;
  for (int halvings = 0; halvings < 32; ++halvings) {
    const double step = std::ldexp(4.0, -halvings);
    value += std::erfc(-value / std::sqrt(2.0)) / 2 < chance ? step : -step;
  }
  return value;
}

std::uint64_t square_of(double metres) {
  return static_cast<std::uint64_t>(std::llround(metres / kShadowM));
}

}  // namespace

double from_db(double db) { return std::pow(10.0, db / 10); }

double path_gain(double squared_metres, double lift) {
  const double squared = std::max(squared_metres, kNearestM * kNearestM);
  const double winner =
      squared < kBreakpointM * kBreakpointM * lift * lift
          ? kNearGain * std::pow(squared, -2.27 / 2)
          : kFarGain * (lift == 1 ? 1 : std::pow(lift, 1.73)) / (squared * squared);
  return std::min(winner, kFreeGain / squared);
}

double block_error_rate(double sinr) {
  const double steps = 10 * std::log10(std::max(sinr, 1.0)) / kErrorStepDb;
  if (steps >= kErrorRates.size() - 1) {
    return kErrorFloor;
  }
  const auto below = static_cast<std::size_t>(steps);
  const double share = steps - static_cast<double>(below);
  return (1 - share) * kErrorRates[below] + share * kErrorRates[below + 1];
}

Propagation::Propagation(double power_dbm, double shadowing_db, Random random) : random_(random) {
  for (std::size_t i = 0; i < shadowed_mw_.size(); ++i) {
    const double chance = (static_cast<double>(i) + 0.5) / static_cast<double>(shadowed_mw_.size());
    shadowed_mw_[i] = from_db(power_dbm + shadowing_db * normal_quantile(chance));
  }
}

Antenna Propagation::antenna(std::uint64_t node, Position position) const {
  return {node, position,
          random_.with(node).with(square_of(position.x)).with(square_of(position.y)).bits()};
}

double Propagation::received_mw(const Antenna& from, const Antenna& to) const {
  const double dx = from.position.x - to.position.x;
  const double dy = from.position.y - to.position.y;
  const double squared = dx * dx + dy * dy;
  if (squared > kHorizonM * kHorizonM) {
    return 0;
  }
  Random path(from.surroundings + to.surroundings);
  return shadowed_mw_[path.below(shadowed_mw_.size())] * path_gain(squared, from.lift * to.lift);
}

}  // namespace cipherlane::radio::sidelink
