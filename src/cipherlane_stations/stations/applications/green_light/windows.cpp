// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "windows.hpp"

#include <algorithm>
#include <cmath>

namespace cipherlane::stations::green_light {
namespace {

constexpr int kGreensAhead = 3;

bool known(const Phase& phase) {
  return phase.green_from_s >= 0 && phase.green_until_s > phase.green_from_s &&
         std::isfinite(phase.green_until_s);
}

/// The soonest that a vehicle can be at the stop line.
double earliest_s(const Rule& rule, double distance_m, double speed_mps) {
  const double top_mps = std::max(rule.max_speed_mps, speed_mps);
  const double at_line_mps =
      std::min(top_mps, std::sqrt(speed_mps * speed_mps + 2 * rule.accel_mps2 * distance_m));
  const double gain_mps = at_line_mps - speed_mps;
  const double speeding_up_m = (at_line_mps + speed_mps) / 2 * gain_mps / rule.accel_mps2;
  return gain_mps / rule.accel_mps2 + (distance_m - speeding_up_m) / top_mps;
}

/// The speed to keep before speeding up, to cover the distance in this time and end at full speed.
/// If the time is too short to end so, it is the speed from which to speed up all the way.
double waiting_speed_mps(const Rule& rule, double distance_m, double time_s) {
  const double gain_mps = rule.accel_mps2 * time_s;
  const double spare_m = rule.max_speed_mps * time_s - distance_m;
  const double square = gain_mps * gain_mps - 2 * rule.accel_mps2 * spare_m;
  return square >= 0 ? rule.max_speed_mps - gain_mps + std::sqrt(square)
                     : distance_m / time_s - gain_mps / 2;
}

}  // namespace

std::optional<double> moving_speed_mps(std::uint32_t count, double mean_speed_mps,
                                       std::uint64_t stopped, std::uint32_t min_cohort) {
  if (stopped + std::max(min_cohort, 1U) > count) {
    return std::nullopt;
  }
  return mean_speed_mps * count / (count - stopped);
}

double green_length_s(const Phase& phase, double before_s) {
  if (!known(phase)) {
    return 0;
  }
  return phase.green_from_s > 0 ? phase.green_until_s - phase.green_from_s
                                : std::max(before_s, phase.green_until_s);
}

std::vector<Window> green_windows(const Rule& rule, const Phase& phase, double green_s,
                                  std::uint64_t stopped, std::uint32_t lanes) {
  std::vector<Window> windows;
  if (!known(phase)) {
    return windows;
  }
  const int greens = std::isfinite(phase.cycle_s) && phase.cycle_s >= green_s ? kGreensAhead : 1;
  double queue_s = rule.headway_s * stopped / lanes;
  double from_s = phase.green_from_s;
  double until_s = phase.green_until_s;
  for (int i = 0; i < greens; ++i) {
    const Window window{from_s + (from_s > 0 ? rule.margin_s : 0) + queue_s,
                        until_s - rule.margin_s};
    if (window.open_s < window.close_s) {
      windows.push_back(window);
    }
    queue_s = std::max(0.0, queue_s - (until_s - from_s));
    until_s += phase.cycle_s;
    from_s = until_s - green_s;
  }
  return windows;
}

std::optional<double> green_speed_mps(const Rule& rule, const std::vector<Window>& windows,
                                      double distance_m, double speed_mps) {
  const double soonest_s = earliest_s(rule, distance_m, speed_mps);
  const auto window = std::find_if(windows.begin(), windows.end(), [&](const Window& each) {
    return soonest_s <= each.close_s + rule.margin_s + rule.yellow_s;
  });
  if (window == windows.end() || soonest_s > window->close_s) {
    return std::nullopt;
  }
  if (soonest_s >= window->open_s) {
    return rule.max_speed_mps;
  }
  if (distance_m / window->open_s < rule.min_speed_mps) {
    return std::nullopt;
  }
  return std::clamp(waiting_speed_mps(rule, distance_m, window->open_s), rule.min_speed_mps,
                    rule.max_speed_mps);
}

}  // namespace cipherlane::stations::green_light
