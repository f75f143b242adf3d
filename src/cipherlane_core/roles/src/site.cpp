// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/site.hpp"

#include <algorithm>
#include <cmath>

namespace cipherlane::roles {

bool Zone::holds(Point point) const {
  if (polygon.empty()) {
    return true;
  }
  // The even-odd rule: count the edges that a ray in the direction of +x crosses.
  bool inside = false;
  Point a = polygon.back();
  for (const Point b : polygon) {
    if ((a.y > point.y) != (b.y > point.y) &&
        point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)) {
      inside = !inside;
    }
    a = b;
  }
  return inside;
}

bool Site::in_range(Point point) const {
  const double dx = point.x - position.x;
  const double dy = point.y - position.y;
  return std::abs(dx) <= range_m && std::abs(dy) <= range_m && std::hypot(dx, dy) <= range_m;
}

Point Site::centre(const Zone& zone) const {
  if (zone.polygon.empty()) {
    return position;
  }
  Point sum;
  for (const Point corner : zone.polygon) {
    sum = {sum.x + corner.x, sum.y + corner.y};
  }
  return {sum.x / zone.polygon.size(), sum.y / zone.polygon.size()};
}

he::Values Site::report_values(Point point, std::uint32_t speed_steps,
                               const he::Values& extra) const {
  he::Values values(fields(extra.size()));
  for (std::size_t zone = 0; zone < zones.size(); ++zone) {
    if (zones[zone].holds(point)) {
      const auto first = values.begin() + (kFieldsPerZone + extra.size()) * zone;
      first[0] = 1;
      first[1] = speed_steps;
      std::copy(extra.begin(), extra.end(), first + kFieldsPerZone);
    }
  }
  return values;
}

}  // namespace cipherlane::roles
