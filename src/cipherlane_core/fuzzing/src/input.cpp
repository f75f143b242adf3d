// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cipherlane/fuzzing/target.hpp"

namespace cipherlane::fuzzing {
namespace {

/// An edit is a byte that says what to do, a u32 position and a u64 value.
constexpr std::size_t kEditBytes = 13;
constexpr unsigned kFromTheEnd = 0x80;

enum Change { kFlip, kSet, kAdd, kInsert, kErase, kCut, kFill, kNewTail, kChanges };

/// Stores the low `width` bytes of `value`, as far as they fit.
void store(Bytes& bytes, std::size_t at, std::size_t width, std::uint64_t value) {
  for (std::size_t i = 0; i < width && at + i < bytes.size(); ++i) {
    bytes[at + i] = static_cast<std::uint8_t>(value >> (8 * i));
  }
}

std::uint64_t load(ByteView bytes, std::size_t at) {
  Bytes word = bytes.subview(at, sizeof(std::uint64_t)).to_bytes();
  word.resize(sizeof(std::uint64_t));
  return Reader(word).u64();
}

}  // namespace

Bytes Step::edit(ByteView original) {
  Bytes bytes = original.to_bytes();
  while (remaining() >= kEditBytes) {
    const unsigned what = u8();
    const std::size_t distance = u32() % (bytes.size() + 1);
    const std::uint64_t value = u64();
    const std::size_t at = (what & kFromTheEnd) != 0 ? bytes.size() - distance : distance;
    const std::size_t width = std::size_t{1} << (what / kChanges % 4);
    const auto place = bytes.begin() + static_cast<std::ptrdiff_t>(at);
    const auto run = static_cast<std::ptrdiff_t>(std::min(value % 65536, bytes.size() - at));
    switch (what % kChanges) {
      case kFlip:
        store(bytes, at, sizeof value, load(bytes, at) ^ value);
        break;
      case kSet:
        store(bytes, at, width, value);
        break;
      case kAdd:
        store(bytes, at, width, load(bytes, at) + value);
        break;
      case kInsert:
        bytes.insert(place, width, 0);
        store(bytes, at, width, value);
        break;
      case kErase:
        bytes.erase(place, place + run);
        break;
      case kCut:
        bytes.resize(at);
        break;
      case kFill:
        std::fill_n(place, run, static_cast<std::uint8_t>(value >> 16));
        break;
      default:
        bytes.resize(at);
        Writer(bytes).u64(value).raw(rest());
    }
  }
  return bytes;
}

std::vector<Step> steps_of(ByteView input, std::size_t most) {
  std::vector<Step> steps;
  Reader reader(input);
  do {
    const std::size_t size = reader.u8();
    steps.emplace_back(reader.raw(std::min(size, reader.remaining())));
  } while (reader.remaining() > 0 && steps.size() < most);
  return steps;
}

Bytes script(const std::vector<Bytes>& steps) {
  Bytes input;
  for (const Bytes& step : steps) {
    const Bytes room(kEditBytes);
    Writer(input).u8(static_cast<std::uint8_t>(step.size() + room.size())).raw(step).raw(room);
  }
  return input;
}

void require(bool holds, const char* invariant) {
  if (!holds) {
    std::fprintf(stderr, "This does not hold: %s\n", invariant);
    std::abort();
  }
}

}  // namespace cipherlane::fuzzing
