// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstddef>

#include "cipherlane/base/time.hpp"

namespace cipherlane::link {

/// Holds a sender to a bit rate. It may run `kSlack` ahead and make up for `kSlack` of lateness,
/// so that it needs a timer only about that often, and a coarse timer costs no throughput.
class Pacer {
 public:
  static constexpr Duration kSlack = std::chrono::milliseconds(1);

  /// 0 for no limit.
  explicit Pacer(double mbps) : seconds_per_byte_(mbps > 0 ? 8e-6 / mbps : 0) {}

  bool allows(Time now) const { return seconds_per_byte_ == 0 || idle_at_ <= now + kSlack; }
  /// When to wake a sender that was held back.
  Time idle_at() const { return idle_at_; }

  void spend(std::size_t bytes, Time now) {
    idle_at_ = std::max(idle_at_, now - kSlack) +
               from_seconds(static_cast<double>(bytes) * seconds_per_byte_);
  }

 private:
  double seconds_per_byte_;
  Time idle_at_;
};

}  // namespace cipherlane::link
