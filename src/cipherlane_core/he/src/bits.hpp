// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cipherlane/base/bytes.hpp"

// Packed words: word i of `width` bits starts at bit i * width, least significant bit first.

namespace cipherlane::he {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they lie in memory");

/// A word and its offset within a byte must fit one 64-bit load.
inline constexpr unsigned kMaxWordBits = 56;

constexpr std::uint64_t low_bits(unsigned width) { return (std::uint64_t{1} << width) - 1; }

constexpr std::size_t packed_size(std::size_t words, unsigned width) {
  return (words * width + 7) / 8;
}

/// The eight bytes from `offset`, with zeros past the end.
inline std::uint64_t load_u64(ByteView bytes, std::size_t offset) {
  std::uint64_t value = 0;
  if (offset + sizeof value <= bytes.size()) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  } else if (offset < bytes.size()) {
    std::memcpy(&value, bytes.data() + offset, bytes.size() - offset);
  }
  return value;
}

inline std::uint64_t packed_word(ByteView packed, std::size_t index, unsigned width) {
  const std::size_t bit = index * width;
  return (load_u64(packed, bit / 8) >> (bit % 8)) & low_bits(width);
}

/// Appends the low `width` bits of `word(0)` to `word(count - 1)`, then zeros to a whole byte.
template <typename Word>
void pack(std::size_t count, unsigned width, Bytes& out, Word word) {
  const std::size_t start = out.size();
  out.resize(start + packed_size(count, width));
  std::uint8_t* next = out.data() + start;
  std::uint64_t waiting = 0;
  unsigned waiting_bits = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = word(i) & low_bits(width);
    waiting |= bits << waiting_bits;
    waiting_bits += width;
    if (waiting_bits >= 64) {
      std::memcpy(next, &waiting, sizeof waiting);
      next += sizeof waiting;
      waiting_bits -= 64;
      waiting = bits >> (width - waiting_bits);
    }
  }
  for (; next != out.data() + out.size(); waiting >>= 8) {
    *next++ = static_cast<std::uint8_t>(waiting);
  }
}

/// SplitMix64's output function. It scatters nearby numbers, and hides nothing.
constexpr std::uint64_t scatter(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace cipherlane::he
