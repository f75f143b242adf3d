// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <poll.h>

#include <vector>

#include "cipherlane/base/time.hpp"
#include "cipherlane/net/descriptor.hpp"

namespace cipherlane::process {

/// The one place where a process sleeps: until a descriptor is ready, a deadline, or a signal.
///
/// Once one has been made, SIGINT and SIGTERM no longer end the process, but ask it to stop. Make
/// it before any thread starts, so that they all inherit this.
class Waiter {
 public:
  Waiter();

  /// Fills in each `revents`. `deadline` is Unix time; one in the past only looks. May return
  /// early.
  void wait(std::vector<pollfd>& descriptors, Time deadline);

  /// Whether any `wait` so far has seen a signal.
  bool stop_requested() const { return stop_requested_; }

 private:
  net::Descriptor signals_;
  bool stop_requested_ = false;
};

}  // namespace cipherlane::process
