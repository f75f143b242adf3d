// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cipherlane::link {

/// One fragment of a Reed-Solomon block. Data takes the block's first positions.
struct Shard {
  std::uint32_t position;
  std::uint8_t* bytes;
};
using Shards = std::vector<Shard>;

/// Fills `parity` from all the `data` of a block. Every shard has `size` bytes.
void encode_parity(const Shards& data, const Shards& parity, std::size_t size);

/// Fills `missing` from the rest of the block's `data` and as many shards of `parity`.
void recover_data(const Shards& data, const Shards& parity, const Shards& missing,
                  std::size_t size);

}  // namespace cipherlane::link
