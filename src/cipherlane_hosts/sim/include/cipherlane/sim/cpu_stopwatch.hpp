// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/net/clock.hpp"

namespace cipherlane::sim {

using net::thread_cpu_time;

/// Times work by the thread's CPU clock, which stands still while another process has the core.
class CpuStopwatch final : public Stopwatch {
 public:
  void start() override { started_ = thread_cpu_time(); }
  Duration stop(Work /*work*/) override { return thread_cpu_time() - started_; }

 private:
  Duration started_{};
};

}  // namespace cipherlane::sim
