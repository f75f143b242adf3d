// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>

namespace cipherlane {

using Duration = std::chrono::nanoseconds;

/// The host's time line: Unix time, or virtual time in a simulation. It has no `now()`, because
/// the core is always told the time.
struct Timeline {
  using duration = Duration;
};
using Time = std::chrono::time_point<Timeline, Duration>;

/// The deadline of something that has nothing to wait for. Never add to it.
inline constexpr Time kNever = Time::max();

constexpr Time time_from_ns(std::int64_t ns) { return Time(Duration(ns)); }
constexpr std::int64_t to_ns(Time time) { return time.time_since_epoch().count(); }
constexpr double to_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }
inline Duration from_seconds(double seconds) { return Duration(std::llround(seconds * 1e9)); }

}  // namespace cipherlane
