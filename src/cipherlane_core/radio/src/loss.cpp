// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/radio/loss.hpp"

namespace cipherlane::radio {
namespace {

constexpr std::size_t kMaxChains = std::size_t{1} << 16;

}  // namespace

bool LossChains::draw(std::uint64_t flow, Dice& dice) {
  const double share = loss_.share;
  // Independent loss already comes in runs of 1 / (1 - share).
  if (share == 0 || loss_.burst_length * (1 - share) <= 1) {
    return dice.chance(share);
  }
  if (const auto known = lost_last_.find(flow); known != lost_last_.end()) {
    const double burst_ends = 1 / loss_.burst_length;
    bool& lost = known->second;
    lost = lost ? !dice.chance(burst_ends) : dice.chance(burst_ends * share / (1 - share));
    return lost;
  }
  // A chain starts at the long-run rate, so forgetting them all only cuts some bursts short.
  if (lost_last_.size() == kMaxChains) {
    lost_last_.clear();
  }
  return lost_last_[flow] = dice.chance(share);
}

}  // namespace cipherlane::radio
