// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>

#include "cipherlane/radio/radio.hpp"
#include "random.hpp"

namespace cipherlane::radio::sidelink {

/// Nothing further away than this is heard, not even as interference.
inline constexpr double kHorizonM = 1500;

inline constexpr double kAntennaHeightM = 1.5;

/// A vehicle or an RSU at one moment.
struct Antenna {
  std::uint64_t node = 0;
  Position position;
  std::uint64_t surroundings = 0;  ///< Decides its shadowing. It changes as the node moves on.
  double lift = 1;                 ///< Its height over that of a vehicle's antenna.
};

double from_db(double db);

/// The share of the power that is left after a distance, without shadowing. `lift` is the product
/// of those of the two antennas.
double path_gain(double squared_metres, double lift = 1);

/// The chance that a block cannot be decoded at this ratio of signal to interference and noise.
double block_error_rate(double sinr);

/// What becomes of a signal between two antennas.
class Propagation {
 public:
  Propagation(double power_dbm, double shadowing_db, Random random);

  Antenna antenna(std::uint64_t node, Position position) const;
  /// It is the same in both directions.
  double received_mw(const Antenna& from, const Antenna& to) const;

 private:
  Random random_;
  std::array<double, 1024> shadowed_mw_{};  ///< The sent power, at each quantile of the shadowing.
};

}  // namespace cipherlane::radio::sidelink
