// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include "cipherlane/base/time.hpp"

namespace cipherlane::session {

/// The other end's clock minus ours.
///
/// A ping and its answer bound the offset from both sides. The estimate moves only when it falls
/// outside those bounds, so clocks that agree stay at zero however the delays vary.
class ClockOffset {
 public:
  void observe(Time sent, Time remote, Time received) {
    const Duration least = remote - received;
    const Duration most = remote - sent;
    if (offset_ < least || offset_ > most) {
      offset_ = least + (most - least) / 2;
    }
  }

  Duration estimate() const { return offset_; }
  Time to_remote(Time local) const { return local + offset_; }
  Time to_local(Time remote) const { return remote - offset_; }

 private:
  Duration offset_{};
};

/// Tells from unasked heartbeats that a clock has been set since the last ping.
///
/// A heartbeat that seems late may have been held up. But a queue holds no two up alike, and a step
/// moves them all by the same amount.
class StepWatch {
 public:
  StepWatch(Time sent, Time remote, Time received)
      : least_(remote - received - kSmallestStep), most_(remote - sent + kSmallestStep) {}

  bool shows_step(Time remote, Time received) {
    const Duration seen = remote - received;
    if (seen_ && std::chrono::abs(remote - seen_at_) < kApart) {
      return seen > most_;
    }
    seen_at_ = remote;
    const std::optional<Duration> before = std::exchange(seen_, seen);
    return seen > most_ || (seen < least_ && before && std::chrono::abs(seen - *before) < kAlike);
  }

 private:
  /// Time daemons slew a clock that is off by less.
  static constexpr Duration kSmallestStep = std::chrono::milliseconds(100);
  static constexpr Duration kAlike = std::chrono::milliseconds(2);

  /// Two that were sent together are held up alike.
  static constexpr Duration kApart = std::chrono::milliseconds(500);

  Duration least_;
  Duration most_;
  std::optional<Duration> seen_;
  Time seen_at_;
};

}  // namespace cipherlane::session
