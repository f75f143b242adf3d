// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <ctime>

#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/base/time.hpp"

namespace cipherlane::net {

inline Time unix_now() { return Time(std::chrono::system_clock::now().time_since_epoch()); }

/// The processor time that the calling thread has used.
inline Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Times work by the monotonic clock.
class ClockStopwatch final : public Stopwatch {
 public:
  void start() override { started_ = std::chrono::steady_clock::now(); }
  Duration stop(Work /*work*/) override { return std::chrono::steady_clock::now() - started_; }

 private:
  std::chrono::steady_clock::time_point started_;
};

}  // namespace cipherlane::net
