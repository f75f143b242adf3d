// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "layout.hpp"

#include <algorithm>

#include "cipherlane/link/packet.hpp"
#include "frames.hpp"

namespace cipherlane::link {
namespace {

/// Keeps the bookkeeping small beside the bytes. The smallest MTU gives fragments of 98 or more.
constexpr std::uint32_t kSmallestFragment = 64;
constexpr std::uint8_t kLargestBlock = 128;
constexpr std::uint8_t kSmallestBlock = 32;

/// The accepted chance that the first transmission is not enough. Where a repair can follow,
/// parity only saves a round trip, and is worth less airtime.
constexpr double kFailureWithoutRepair = 0.003;
constexpr double kFailureWithRepair = 0.05;

/// The fewest parity fragments with which `data` of a block's fragments arrive, except by the
/// chance `failure`; `kMaxBlockFragments` where that many are not enough.
std::uint32_t parity_needed(std::uint32_t data, double loss, double failure) {
  // The losses before the last arrival that is needed have a negative binomial distribution.
  double term = 1;
  for (std::uint32_t i = 0; i < data; ++i) {
    term *= 1 - loss;
  }
  double success = term;
  std::uint32_t parity = 0;
  while (1 - success > failure && parity < kMaxBlockFragments) {
    ++parity;
    term *= loss * (data + parity - 1) / parity;
    success += term;
  }
  return parity;
}

/// Takes the largest blocks that leave room for their parity, as those need the least of it.
void add_parity(Layout& layout, double loss, double failure) {
  for (;; layout.block_size /= 2) {
    const std::uint32_t data = layout.data_in(0);
    const std::uint32_t needed = parity_needed(data, loss, failure / layout.blocks());
    const std::uint32_t room = kMaxBlockFragments - data;
    if (needed <= room || layout.block_size == kSmallestBlock) {
      layout.parity = static_cast<std::uint8_t>(std::min(needed, room));
      return;
    }
  }
}

}  // namespace

bool Layout::valid() const {
  return fragment_size >= kSmallestFragment && message_size > fragment_size &&
         block_size >= kSmallestBlock && data_in(0) + parity <= kMaxBlockFragments;
}

Place Layout::place_of(std::uint32_t index) const {
  if (index < data_count()) {
    return {index % blocks(), index / blocks()};
  }
  const std::uint32_t past_data = index - data_count();
  const std::uint32_t block = past_data % blocks();
  return {block, data_in(block) + past_data / blocks()};
}

std::uint32_t Layout::index_of(Place place) const {
  const std::uint32_t data = data_in(place.block);
  if (place.position < data) {
    return place.position * blocks() + place.block;
  }
  return data_count() + (place.position - data) * blocks() + place.block;
}

bool Layout::operator==(const Layout& other) const {
  return message_size == other.message_size && fragment_size == other.fragment_size &&
         block_size == other.block_size && parity == other.parity;
}

Plan::Plan(const Config& config, std::size_t size, std::size_t tag_size, bool reliable)
    : whole(kHeaderSize + kWholeOverhead + size + tag_size <= config.mtu),
      repairable(reliable &&
                 (config.recovery == Recovery::kNack || config.recovery == Recovery::kFecNack)) {
  if (whole) {
    transmission = {1, kHeaderSize + kWholeOverhead + size + tag_size};
    return;
  }
  const std::size_t overhead = kHeaderSize + kFragmentOverhead + tag_size;
  const std::size_t data_count = (size - 1) / (config.mtu - overhead) + 1;
  layout = {static_cast<std::uint32_t>(size),
            static_cast<std::uint32_t>((size - 1) / data_count + 1), kLargestBlock, 0};
  if (config.recovery == Recovery::kFec || config.recovery == Recovery::kFecNack) {
    add_parity(layout, config.expected_loss,
               repairable ? kFailureWithRepair : kFailureWithoutRepair);
  }
  transmission = {layout.count(), layout.count() * (overhead + layout.fragment_size)};
}

}  // namespace cipherlane::link
