// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "track.hpp"

#include <algorithm>

namespace cipherlane::roles {

Track::Track(const Reporting& reporting) : reporting_(reporting) {
  if (reporting.field_index(kHardBraking)) {
    braking_.emplace(reporting.hard_braking_mps2, reporting.abrupt_mps2);
  }
}

void Track::sample(const Motion& motion, Time now) {
  live_ = motion;
  live_until_ = now + reporting_.stale_after;
  // At its own time: a sample that is held for some rounds would make a step of a slope.
  watch_speed(motion, now);
}

void Track::leave() {
  live_.reset();
  if (braking_) {
    braking_->interrupt();
  }
}

bool Track::expire(Time now) {
  const bool stale = live_ && now > live_until_;
  if (stale) {
    leave();
  }
  return stale;
}

const std::optional<Motion>& Track::advance(Round round) {
  std::optional<Motion> motion = live_;
  for (; !planned_.empty() && planned_.front().first <= round; planned_.erase(planned_.begin())) {
    if (planned_.front().first == round) {
      motion = std::move(planned_.front().second);
      watch_speed(*motion, reporting_.start_of(round));
    }
  }
  if (!motion) {
    leave();
    came_from_.reset();
  } else if (motion_ && (motion->position.x != motion_->position.x ||
                         motion->position.y != motion_->position.y)) {
    came_from_ = motion_->position;
  }
  motion_ = std::move(motion);
  if (std::exchange(braking_began_, false)) {
    braked_for_ = reporting_.noise ? reporting_.noise->braking_rounds : 1;
  } else if (braked_for_ > 0) {
    --braked_for_;
  }
  return motion_;
}

he::Values Track::field_values(std::uint64_t& clamped) const {
  he::Values values;
  values.reserve(reporting_.fields.size());
  auto own = motion_->fields.begin();
  for (const Field& field : reporting_.fields) {
    std::uint32_t value = 0;
    if (field.name == kStopped) {
      value = stopped() ? 1 : 0;
    } else if (field.name == kHardBraking) {
      value = braked_for_ > 0 ? 1 : 0;
    } else if (own != motion_->fields.end()) {
      value = *own++;
    }
    clamped += value > field.max ? 1 : 0;
    values.push_back(std::min(value, field.max));
  }
  return values;
}

void Track::watch_speed(const Motion& motion, Time real_time) {
  if (braking_ && braking_->observe(motion.time.value_or(real_time), motion.speed_mps)) {
    braking_began_ = true;
  }
}

}  // namespace cipherlane::roles
