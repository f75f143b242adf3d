// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "cipherlane/roles/privacy.hpp"

#include <algorithm>
#include <cmath>

namespace cipherlane::roles {
namespace {

// A stopped vehicle weighs 3/5 in count and speed, and 4/5 in its flag. That makes its report no
// longer than another's, so the flag needs no more noise.
constexpr std::int64_t kFifthsLeft = 3;
constexpr std::int64_t kFifthsOfFlag = 4;
constexpr double kCountInFlag = (5.0 - kFifthsLeft) / kFifthsOfFlag;

/// A count stands out from this many standard deviations on.
constexpr double kClearCount = 2;

// A zone is capped if, over this many times the filter's span, its count is certain and its mean
// is near the top speed.
constexpr double kLasting = 8;
constexpr double kCertainCount = 12;
constexpr double kNearTop = 0.9;

std::int64_t top_steps(const Reporting& reporting) {
  return std::max<std::int64_t>(reporting.speed_steps(reporting.max_speed_mps), 1);
}

std::int64_t rescale(std::int64_t value, std::int64_t most, std::int64_t scale) {
  return (value * scale + most / 2) / most;
}

/// A tally in vehicles.
struct Count {
  double all = 0;
  double fast = 0;  ///< The sum of the speeds, each as a share of the top speed.
  double all_sd = 0;
  double fast_sd = 0;

  Count(const Reporting& reporting, const Tally& tally) {
    const auto stopped = reporting.field_index(kStopped);
    const double flag = stopped ? kCountInFlag * tally.values[kFieldsPerZone + *stopped] : 0;
    const double scale = reporting.noise->scale;
    all = (tally.values[0] + tally.values[1] + flag) / scale;
    fast = tally.values[1] / scale;
    fast_sd = std::sqrt(tally.variance) / scale;
    all_sd = fast_sd * std::sqrt(2 + (stopped ? kCountInFlag * kCountInFlag : 0));
  }
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  values.resize(other.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] += other.values[i];
  }
  variance += other.variance;
  capped |= other.capped;
  return *this;
}

he::Values weigh(const Reporting& reporting, const he::Values& plain) {
  const Noise& noise = *reporting.noise;
  const std::int64_t fifth = noise.scale / 5;
  he::Values values(plain.size());
  std::uint32_t zones = 0;
  for (std::size_t at = 0; at < plain.size(); at += kFieldsPerZone + reporting.fields.size()) {
    // Rounding can put a point on the border of two zones into both.
    if (plain[at] == 0 || ++zones > noise.zones) {
      continue;
    }
    std::int64_t weight = noise.scale;
    std::size_t place = at + kFieldsPerZone;
    for (const Field& field : reporting.fields) {
      if (field.name != kStopped) {
        values[place] = rescale(plain[place], field.max, noise.field_scale);
      } else if (plain[place] != 0) {
        values[place] = kFifthsOfFlag * fifth;
        weight = kFifthsLeft * fifth;
      }
      ++place;
    }
    values[at + 1] = std::min(weight, rescale(plain[at + 1], top_steps(reporting), noise.scale));
    values[at] = weight - values[at + 1];
  }
  return values;
}

double field_weight(const Reporting& reporting, std::size_t field) {
  const Noise& noise = *reporting.noise;
  return reporting.fields[field].name == kStopped
             ? noise.scale / 5.0 * kFifthsOfFlag
             : static_cast<double>(noise.field_scale) / reporting.fields[field].max;
}

ZoneResult estimate(const Reporting& reporting, const Tally& tally) {
  const Count count(reporting, tally);
  ZoneResult zone;
  zone.count = static_cast<std::uint32_t>(std::clamp<double>(std::round(count.all), 0, UINT32_MAX));
  zone.count_sd = count.all_sd;
  zone.mean_speed_sd_mps = NAN;
  if (zone.count < std::max(reporting.min_cohort, 1U) || zone.count < kClearCount * count.all_sd) {
    return zone;
  }
  for (std::size_t field = 0; field < reporting.fields.size(); ++field) {
    const double sum = tally.values[kFieldsPerZone + field] / field_weight(reporting, field);
    const double most = static_cast<double>(zone.count) * reporting.fields[field].max;
    zone.fields.push_back(std::llround(std::clamp(sum, 0.0, most)));
  }
  if (!tally.capped) {
    const double top_mps = static_cast<double>(top_steps(reporting)) * reporting.speed_step_mps;
    const double share = std::clamp(count.fast / count.all, 0.0, 1.0);
    // To first order. The noise in `fast` is a part of that in `all`.
    const double variance =
        (1 - 2 * share) * std::pow(count.fast_sd, 2) + std::pow(share * count.all_sd, 2);
    zone.mean_speed_mps = top_mps * share;
    zone.mean_speed_sd_mps = top_mps * std::sqrt(variance) / count.all;
  }
  return zone;
}

Smoother::Smoother(const Reporting& reporting)
    : reporting_(reporting),
      recent_{std::exp(-to_seconds(reporting.period) / to_seconds(reporting.noise->smoothing))},
      lasting_{std::pow(recent_.decay, 1 / kLasting)} {}

std::vector<Tally> Smoother::add(Round round, const he::Values& released) {
  recent_.add(round, released);
  lasting_.add(round, released);
  std::vector<Tally> tallies;
  for (std::size_t at = 0; at < released.size(); at += kFieldsPerZone + reporting_.fields.size()) {
    const Count count(reporting_, tally(lasting_, at));
    tallies.emplace_back(tally(recent_, at)).capped =
        count.all > kCertainCount * count.all_sd && count.fast > kNearTop * count.all;
  }
  return tallies;
}

void Smoother::Mean::add(Round round, const he::Values& values) {
  const Round until = std::max(round, newest);
  const double kept = std::pow(decay, static_cast<double>(until - newest));
  const double weight = std::pow(decay, static_cast<double>(until - round));
  newest = until;
  sums.resize(values.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = kept * sums[i] + weight * static_cast<double>(values[i]);
  }
  weights = kept * weights + weight;
  squared_weights = kept * kept * squared_weights + weight * weight;
}

Tally Smoother::tally(const Mean& mean, std::size_t first) const {
  Tally tally;
  for (std::size_t i = 0; i < kFieldsPerZone + reporting_.fields.size(); ++i) {
    tally.values.push_back(mean.sums[first + i] / mean.weights);
  }
  // The RSU's and the key holder's.
  tally.variance = 2 * std::pow(reporting_.noise->sigma / mean.weights, 2) * mean.squared_weights;
  return tally;
}

}  // namespace cipherlane::roles
