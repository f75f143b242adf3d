// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cipherlane/he/spec.hpp"

namespace cipherlane::roles {

/// Metres, in a right-handed map frame.
struct Point {
  double x = 0;
  double y = 0;
};

struct Motion {
  Point position;
  double speed_mps = 0;
};

struct Zone {
  std::string name;
  std::vector<Point> polygon;  ///< Empty for the RSU's whole range.

  bool holds(Point point) const;
};

/// A report has the same fields for every zone: presence, then speed in steps.
inline constexpr std::size_t kFieldsPerZone = 2;

/// Where an RSU stands and what it counts.
struct Site {
  std::string name;
  Point position;
  double range_m = 0;
  std::vector<Zone> zones;

  bool in_range(Point point) const;
  std::size_t fields() const { return kFieldsPerZone * zones.size(); }

  /// The plaintext of one report: zero for the zones that `point` is not in.
  he::Values report_values(Point point, std::uint32_t speed_steps) const;
};

}  // namespace cipherlane::roles
