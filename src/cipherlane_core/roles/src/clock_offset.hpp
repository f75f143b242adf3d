// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/base/time.hpp"

namespace cipherlane::roles {

/// The RSU's clock minus ours.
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

  Time to_remote(Time local) const { return local + offset_; }
  Time to_local(Time remote) const { return remote - offset_; }

 private:
  Duration offset_{};
};

}  // namespace cipherlane::roles
