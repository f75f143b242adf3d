// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "region_rounds.hpp"

#include <algorithm>
#include <utility>

namespace cipherlane::stations {

bool RegionRounds::Gathered::may_publish_mean(std::uint32_t min_cohort) const {
  std::uint64_t all = 0;
  std::uint64_t hidden = 0;
  for (const std::uint32_t count : zone_counts) {
    all += count;
    hidden += count < min_cohort ? count : 0;
  }
  return all > 0 && (hidden == 0 || hidden >= min_cohort);
}

std::optional<DropReason> RegionRounds::add(const roles::Result& result, Time now) {
  if (opened_.first_time(result.round)) {
    open_[result.round].round = result.round;
    open_[result.round].deadline = now + wait_;
  }
  const auto found = open_.find(result.round);
  if (found == open_.end()) {
    return RegionDrop::kLate;
  }
  Gathered& round = found->second;
  if (++round.heard == region_.sites.size()) {
    round.deadline = Time();
  }
  if (open_.size() > roles::SeenRounds::kRemembered) {
    open_.begin()->second.deadline = Time();
  }
  if (result.zones.empty()) {
    return std::nullopt;
  }
  if (round.reporters + result.reporters > region_.capacity) {
    return RegionDrop::kFull;
  }
  round.reporters += result.reporters;
  round.sites.push_back(result.site);
  if (result.tallies.empty()) {
    round.subtotals.push_back({result.encrypted.to_bytes(), result.reporters});
  }
  for (const roles::Tally& tally : result.tallies) {
    round.tally += tally;
  }
  for (const roles::ZoneResult& zone : result.zones) {
    round.zone_counts.push_back(zone.count);
  }
  return std::nullopt;
}

std::optional<RegionRounds::Gathered> RegionRounds::take_closed(Time now) {
  for (auto entry = open_.begin(); entry != open_.end();) {
    if (now < entry->second.deadline) {
      ++entry;
      continue;
    }
    Gathered closed = std::move(entry->second);
    entry = open_.erase(entry);
    if (!closed.sites.empty()) {
      std::sort(closed.sites.begin(), closed.sites.end());
      return closed;
    }
  }
  return std::nullopt;
}

Time RegionRounds::next_deadline() const {
  Time deadline = kNever;
  for (const auto& [number, round] : open_) {
    deadline = std::min(deadline, round.deadline);
  }
  return deadline;
}

}  // namespace cipherlane::stations
