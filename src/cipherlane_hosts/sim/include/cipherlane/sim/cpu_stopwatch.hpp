// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <ctime>

#include "cipherlane/base/stopwatch.hpp"

namespace cipherlane::sim {

/// The processor time that the calling thread has used.
inline Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Times work by the thread's CPU clock, which stands still while another process has the core.
class CpuStopwatch final : public Stopwatch {
 public:
  void start() override { started_ = thread_cpu_time(); }
  Duration stop(Work /*work*/) override { return thread_cpu_time() - started_; }

 private:
  Duration started_{};
};

}  // namespace cipherlane::sim
