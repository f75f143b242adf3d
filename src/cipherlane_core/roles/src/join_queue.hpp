// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>

#include "cipherlane/base/time.hpp"

namespace cipherlane::roles {

/// Spreads out the vehicles of a fleet that want a link with one RSU.
///
/// A join is some twenty kilobytes. A crowd that sent them at once would queue for longer than a
/// handshake stays fresh, and never get through. So turns are spaced, and only a few are open at
/// once: when an RSU comes back, only those few are calling it.
class JoinQueue {
 public:
  JoinQueue(Duration spacing, std::size_t most_open) : spacing_(spacing), most_open_(most_open) {}

  /// Puts the vehicle at the back, and ends its turn if it had one.
  void wait(std::uint32_t vehicle) {
    end_turn(vehicle);
    waiting_.push_back(vehicle);
  }
  void end_turn(std::uint32_t vehicle) { open_.erase(vehicle); }
  void remove(std::uint32_t vehicle) {
    end_turn(vehicle);
    waiting_.erase(std::remove(waiting_.begin(), waiting_.end(), vehicle), waiting_.end());
  }

  Time next_turn() const { return waiting_.empty() || open_.size() >= most_open_ ? kNever : next_; }
  void postpone(Time until) { next_ = std::max(next_, until); }

  /// Call it when `next_turn()` has come. Gives the vehicle whose turn it is.
  std::uint32_t open_turn(Time now) {
    const std::uint32_t vehicle = waiting_.front();
    waiting_.pop_front();
    open_.insert(vehicle);
    // A host that wakes a little late does not slow the queue down.
    next_ = std::max(next_, now - spacing_) + spacing_;
    return vehicle;
  }

  std::size_t waiting() const { return waiting_.size(); }

 private:
  Duration spacing_;
  std::size_t most_open_;
  Time next_;
  std::deque<std::uint32_t> waiting_;
  std::set<std::uint32_t> open_;
};

}  // namespace cipherlane::roles
