// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "region_rounds.hpp"

#include <algorithm>
#include <utility>

namespace cipherlane::roles {

std::optional<Drop> RegionRounds::add(const Result& result, ByteView sum, Time now) {
  if (opened_.first_time(result.round)) {
    open_[result.round].round = result.round;
    open_[result.round].deadline = now + region_.wait;
  }
  const auto found = open_.find(result.round);
  if (found == open_.end()) {
    return Drop::kLateForRegion;
  }
  Gathered& round = found->second;
  ++round.heard;
  if (result.zones.empty()) {
    return std::nullopt;
  }
  if (round.reporters + result.reporters > region_.capacity) {
    return Drop::kRegionFull;
  }
  round.reporters += result.reporters;
  round.sites.push_back(result.site);
  round.subtotals.push_back({sum.to_bytes(), result.reporters});
  for (const ZoneResult& zone : result.zones) {
    round.zone_counts.push_back(zone.count);
  }
  return std::nullopt;
}

std::optional<RegionRounds::Gathered> RegionRounds::take_closed(Time now) {
  for (auto entry = open_.begin(); entry != open_.end();) {
    const bool crowded = open_.size() > SeenRounds::kRemembered;
    if (!crowded && entry->second.heard < region_.sites.size() && now < entry->second.deadline) {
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

}  // namespace cipherlane::roles
