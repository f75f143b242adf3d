// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/apps/zones.hpp"

#include <algorithm>

namespace cipherlane::apps {

double CongestionRule::level(std::uint32_t count, std::optional<double> mean_speed_mps) const {
  const double fullness = std::min(1.0, static_cast<double>(count) / min_vehicles);
  constexpr double kRoundingMps = 1e-9;  // 28 steps of 0.1 come to more than 2.8.
  const bool too_fast = below_mps && mean_speed_mps && *mean_speed_mps > *below_mps + kRoundingMps;
  return too_fast ? fullness * *below_mps / *mean_speed_mps : fullness;
}

bool Warning::update(std::uint64_t round, bool cause) {
  if (cause) {
    last_cause_ = std::max(round, last_cause_.value_or(0));
  }
  on_ = cause || (last_cause_ && round > *last_cause_ && round - *last_cause_ <= hold_);
  return on_;
}

double queue_length_m(std::uint64_t stopped, double spacing_m, std::uint32_t lanes) {
  const std::uint64_t in_longest_lane = (stopped + lanes - 1) / lanes;
  return in_longest_lane * spacing_m;
}

std::optional<double> moving_speed_mps(std::uint32_t count, double mean_speed_mps,
                                       std::uint64_t stopped, std::uint32_t min_cohort) {
  if (stopped + std::max(min_cohort, 1U) > count) {
    return std::nullopt;
  }
  return mean_speed_mps * count / (count - stopped);
}

bool may_publish_overall_mean(const std::vector<std::uint32_t>& counts, std::uint32_t min_cohort) {
  std::uint64_t all = 0;
  std::uint64_t hidden = 0;
  for (const std::uint32_t count : counts) {
    all += count;
    hidden += count < min_cohort ? count : 0;
  }
  return all > 0 && (hidden == 0 || hidden >= min_cohort);
}

}  // namespace cipherlane::apps
