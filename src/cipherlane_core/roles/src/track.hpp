// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "braking.hpp"
#include "cipherlane/base/locality.hpp"
#include "cipherlane/roles/fleet.hpp"

namespace cipherlane::roles {

/// What a vehicle knows of its own motion in one RSU's range, from frames or from live samples.
class Track {
 public:
  /// `reporting` outlives the track.
  explicit Track(const Reporting& reporting);

  void plan(Round round, const Motion& motion) { planned_.emplace_back(round, motion); }
  void sample(const Motion& motion, Time now);
  /// The live vehicle is out of range.
  void leave();
  /// Drops a live sample that is too old, and tells whether there was one.
  bool expire(Time now);

  /// Whether it holds a sample for a round to come.
  bool pending() const { return live_ || !planned_.empty(); }

  void prefetch() const { cipherlane::prefetch(planned_.data(), sizeof planned_[0]); }

  /// Moves on to `round`. Gives the vehicle's motion in it, if it is in range.
  const std::optional<Motion>& advance(Round round);

  const std::optional<Motion>& motion() const { return motion_; }

  // These two are for a round in which the vehicle is in range.

  /// The values of `Reporting::fields`. Adds to `clamped` those that were above their range.
  he::Values field_values(std::uint64_t& clamped) const;
  /// The last position that was not the present one.
  const std::optional<Point>& came_from() const { return came_from_; }

 private:
  bool stopped() const { return motion_->speed_mps < reporting_.stopped_below_mps; }
  void watch_speed(const Motion& motion, Time real_time);

  const Reporting& reporting_;
  std::vector<std::pair<Round, Motion>> planned_;  ///< Seldom more than one.
  std::optional<Motion> live_;
  Time live_until_;
  std::optional<BrakingDetector> braking_;  ///< Only where it is reported.
  bool braking_began_ = false;              ///< Since the round began.

  std::optional<Motion> motion_;
  std::optional<Point> came_from_;
  std::uint32_t braked_for_ = 0;  ///< The rounds that report it, this one included.
};

}  // namespace cipherlane::roles
