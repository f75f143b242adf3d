// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace cipherlane::stations::green_light {

struct Rule {
  double min_speed_mps = 0;
  double max_speed_mps = 0;
  double headway_s = 0;  ///< Between the vehicles of a queue as it leaves, in one lane.
  double margin_s = 0;   ///< Kept from both ends of a green.
  double accel_mps2 = 0;
  double yellow_s = 0;
};

/// A signal, in seconds from now. NaN is not known.
struct Phase {
  double green_from_s = 0;  ///< 0 while it is green.
  double green_until_s = 0;
  double cycle_s = 0;
};

/// When a stop line can be crossed without stopping, in seconds from now.
struct Window {
  double open_s = 0;
  double close_s = 0;
};

/// The mean speed of the vehicles that are not stopped. None of fewer than `min_cohort`.
std::optional<double> moving_speed_mps(std::uint32_t count, double mean_speed_mps,
                                       std::uint64_t stopped, std::uint32_t min_cohort);

/// How long the phase's green lasts in all, given what this gave for the phase before (0 at first).
/// Once a green is under way, a phase tells only the rest of it.
double green_length_s(const Phase& phase, double before_s);

/// The windows of the next three greens, or of the next one if the cycle is not known. The queue
/// leaves first, and what a green does not clear waits for the next.
std::vector<Window> green_windows(const Rule& rule, const Phase& phase, double green_s,
                                  std::uint64_t stopped, std::uint32_t lanes);

/// The speed for a vehicle that now drives at `speed_mps`, to meet the first window that it can.
///
/// One that would be early loses the time at once, and speeds up at the end. It then crosses the
/// line at full speed as the window opens, and so holds up nobody behind it. One that would come
/// on yellow gets no advice: it may still cross, and being slowed would cost it a whole cycle.
std::optional<double> green_speed_mps(const Rule& rule, const std::vector<Window>& windows,
                                      double distance_m, double speed_mps);

}  // namespace cipherlane::stations::green_light
