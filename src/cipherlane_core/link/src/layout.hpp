// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include "cipherlane/link/config.hpp"

namespace cipherlane::link {

/// The most fragments, data and parity together, in one Reed-Solomon block.
inline constexpr std::uint32_t kMaxBlockFragments = 255;

/// Where a fragment sits: in a block, data takes the first positions and parity the rest.
struct Place {
  std::uint32_t block;
  std::uint32_t position;
};

/// The shape of a fragmented message, which each of its fragments repeats.
///
/// All fragments have one size. Data fragments have the first indices and parity the rest. Both
/// are dealt to the blocks in turn, so that a burst of loss is spread over all blocks.
struct Layout {
  std::uint32_t message_size;
  std::uint32_t fragment_size;
  std::uint8_t block_size;  ///< the most data fragments in a block
  std::uint8_t parity;      ///< fragments in each block

  /// The other methods need this to hold.
  bool valid() const;

  std::uint32_t data_count() const { return (message_size - 1) / fragment_size + 1; }
  std::uint32_t blocks() const { return (data_count() - 1) / block_size + 1; }
  std::uint32_t count() const { return data_count() + blocks() * parity; }
  std::uint32_t data_in(std::uint32_t block) const {
    return (data_count() - 1 - block) / blocks() + 1;
  }

  Place place_of(std::uint32_t index) const;
  std::uint32_t index_of(Place place) const;

  bool operator==(const Layout& other) const;
};

/// How one message is sent.
struct Plan {
  /// `reliable`: the receiver may ask for repairs, if the recovery allows that.
  Plan(const Config& config, std::size_t size, std::size_t tag_size, bool reliable);

  bool whole;       ///< it fits one packet, and the next two fields mean nothing
  bool repairable;  ///< the sender keeps it until it is confirmed
  Layout layout{};
  Transmission transmission;
};

}  // namespace cipherlane::link
