// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <ns3/random-variable-stream.h>
#include <ns3/vector.h>

#include <algorithm>
#include <cmath>

namespace adapter {

/// The path loss of WINNER+ B1 in line of sight, with shadowing that is drawn anew for each packet
/// and receiver. The antennas' heights are their z.
class WinnerB1 {
 public:
  double loss_db(const ns3::Vector& a, const ns3::Vector& b) const {
    const double metres = std::max(kNearestM, std::hypot(a.x - b.x, a.y - b.y));
    const double heights = (a.z - kGroundM) * (b.z - kGroundM);
    const double decades = std::log10(metres);
    const double mean_db =
        metres < 4 * heights * kGigahertz / kLightMetresPerNs
            ? 22.7 * decades + 27 + 20 * std::log10(kGigahertz)
            : 40 * decades + 7.56 - 17.3 * std::log10(heights) + 2.7 * std::log10(kGigahertz);
    const double free_space_db = 20 * decades + 46.4 + 20 * std::log10(kGigahertz / 5);
    return std::max(mean_db, free_space_db) - kShadowingDb * normal_->GetValue();
  }

 private:
  static constexpr double kGigahertz = 5.89;
  static constexpr double kLightMetresPerNs = 0.3;
  /// What stands on the road raises the ground from which waves reflect.
  static constexpr double kGroundM = 0.5;
  static constexpr double kNearestM = 3;
  static constexpr double kShadowingDb = 3;

  ns3::Ptr<ns3::NormalRandomVariable> normal_ = ns3::CreateObject<ns3::NormalRandomVariable>();
};

}  // namespace adapter
