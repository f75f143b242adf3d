// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "cipherlane/roles/result.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {

/// A zone is congested if it is both full and slow.
struct CongestionRule {
  std::uint32_t min_vehicles = 0;
  double below_mps = 0;

  static CongestionRule of(const Field& keys) {
    return {keys["min_vehicles"].count(), keys["below_mps"].positive()};
  }

  /// From 0, empty or moving freely, to 1, congested. Where the mean is withheld, the count
  /// decides.
  double level(double count, std::optional<double> mean_speed_mps) const {
    constexpr double kRoundingMps = 1e-9;  // 28 steps of 0.1 come to more than 2.8.
    const double fullness = std::min(1.0, std::round(count) / min_vehicles);
    const double speed = mean_speed_mps.value_or(0);
    return speed > below_mps + kRoundingMps ? fullness * below_mps / speed : fullness;
  }

  /// The speed by which a zone is judged. A noisy mean lags behind a jam, and gets the benefit of
  /// the doubt. Under noise, a zone with no mean is nearly empty or very fast.
  static std::optional<double> speed_of(const roles::ZoneResult& zone,
                                        const roles::Reporting& reporting) {
    constexpr double kDoubt = 0.75;  // Warnings are then missed about as often as they are false.
    if (zone.mean_speed_mps) {
      return *zone.mean_speed_mps - kDoubt * zone.mean_speed_sd_mps;
    }
    return reporting.noise ? std::optional(HUGE_VAL) : std::nullopt;
  }
};

/// Stays on for `hold` rounds after its last cause, so that a zone at a threshold does not flicker.
class Warning {
 public:
  explicit Warning(roles::Round hold) : hold_(hold) {}

  /// Tells whether it is on in this round.
  bool update(roles::Round round, bool cause) {
    if (cause) {
      last_cause_ = std::max(round, last_cause_.value_or(0));
    }
    on_ = cause || (last_cause_ && round > *last_cause_ && round - *last_cause_ <= hold_);
    return on_;
  }

  /// In the round last given.
  bool on() const { return on_; }

 private:
  roles::Round hold_;
  std::optional<roles::Round> last_cause_;
  bool on_ = false;
};

}  // namespace cipherlane::stations
