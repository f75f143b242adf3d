// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "cipherlane/roles/site.hpp"

namespace cipherlane::roles {

/// Where a vehicle is heading, from where it has been. It knows nothing of where it will be.
class Course {
 public:
  static constexpr double kNeverS = std::numeric_limits<double>::infinity();

  void see(const Motion& motion) {
    const Point step{motion.position.x - position_.x, motion.position.y - position_.y};
    if (const double length = std::sqrt(step.x * step.x + step.y * step.y); seen_ && length > 0) {
      heading_ = {step.x / length, step.y / length};
    }
    position_ = motion.position;
    speed_mps_ = motion.speed_mps;
    seen_ = true;
  }

  /// True only if it cannot be in range within so long. It is quicker than `crossing`.
  bool is_far_from(const Site& site, double seconds) const {
    const double reach = site.range_m + speed_mps_ * seconds + 1;
    return std::abs(site.position.x - position_.x) > reach ||
           std::abs(site.position.y - position_.y) > reach;
  }

  /// Seconds from now, if it keeps its velocity.
  struct Crossing {
    double enters_s = kNeverS;
    double leaves_s = kNeverS;
  };

  Crossing crossing(const Site& site) const {
    const Point to{site.position.x - position_.x, site.position.y - position_.y};
    const double along = to.x * heading_.x + to.y * heading_.y;
    const double aside = to.x * heading_.y - to.y * heading_.x;
    const bool moves = speed_mps_ > 0 && (heading_.x != 0 || heading_.y != 0);
    if (!moves || std::abs(aside) > site.range_m) {
      return {};
    }
    const double half_chord = std::sqrt(site.range_m * site.range_m - aside * aside);
    if (along + half_chord < 0) {
      return {};
    }
    return {std::max(along - half_chord, 0.0) / speed_mps_, (along + half_chord) / speed_mps_};
  }

  /// 0 if it is in range.
  double enters_s(const Site& site) const {
    return site.in_range(position_) ? 0 : crossing(site).enters_s;
  }

 private:
  bool seen_ = false;
  Point position_;
  Point heading_;  ///< Of length 1, once it has moved.
  double speed_mps_ = 0;
};

}  // namespace cipherlane::roles
