// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "fragments.hpp"

#include <algorithm>

#include "erasure.hpp"

namespace cipherlane::link {
namespace {

constexpr std::uint32_t kKeysPerBlock = kMaxBlockFragments + 1;

std::uint32_t key_of(Place place) { return place.block * kKeysPerBlock + place.position; }

}  // namespace

Fragments::Fragments(const Layout& layout, ByteView message)
    : layout_(layout), bytes_(std::size_t{layout.count()} * layout.fragment_size) {
  std::copy(message.begin(), message.end(), bytes_.begin());
}

ByteView Fragments::at(std::uint32_t index) {
  if (index >= layout_.data_count() && !encoded_) {
    encode();
  }
  return {bytes_at(index), layout_.fragment_size};
}

std::uint8_t* Fragments::bytes_at(std::uint32_t index) {
  return &bytes_[std::size_t{index} * layout_.fragment_size];
}

void Fragments::encode() {
  for (std::uint32_t block = 0; block < layout_.blocks(); ++block) {
    const std::uint32_t data_count = layout_.data_in(block);
    Shards data;
    Shards parity;
    for (std::uint32_t position = 0; position < data_count + layout_.parity; ++position) {
      const Shard shard{position, bytes_at(layout_.index_of({block, position}))};
      (position < data_count ? data : parity).push_back(shard);
    }
    encode_parity(data, parity, layout_.fragment_size);
  }
  encoded_ = true;
}

std::size_t Reassembly::memory_when_complete(const Layout& layout) {
  return layout.data_count() * (layout.fragment_size + sizeof(Held));
}

std::size_t Reassembly::memory() const {
  return bytes_.capacity() + held_.capacity() * sizeof(Held);
}

Reassembly::Iterator Reassembly::first_from(Place place) const {
  return std::lower_bound(held_.begin(), held_.end(), key_of(place),
                          [](const Held& held, std::uint32_t key) { return held.key < key; });
}

void Reassembly::make_room(std::size_t fragments) {
  held_.reserve(fragments);
  bytes_.reserve(fragments * layout_.fragment_size);
}

bool Reassembly::needs(std::uint32_t index) const {
  const Place place = layout_.place_of(index);
  const auto found = first_from(place);
  if (found != held_.end() && found->key == key_of(place)) {
    return false;
  }
  const auto in_block = first_from({place.block + 1, 0}) - first_from({place.block, 0});
  return static_cast<std::uint32_t>(in_block) < layout_.data_in(place.block);
}

void Reassembly::add(std::uint32_t index, ByteView payload) {
  if (held_.size() == held_.capacity()) {
    make_room(std::clamp<std::size_t>(2 * held_.size(), 1, layout_.data_count()));
  }
  const Place place = layout_.place_of(index);
  held_.insert(first_from(place), {key_of(place), static_cast<std::uint32_t>(held_.size())});
  bytes_.insert(bytes_.end(), payload.begin(), payload.end());
}

ByteView Reassembly::finish(Bytes& buffer) {
  const std::size_t size = layout_.fragment_size;
  buffer.resize(layout_.data_count() * size);
  for (std::uint32_t block = 0; block < layout_.blocks(); ++block) {
    const auto end = first_from({block + 1, 0});
    auto held = first_from({block, 0});
    Shards data;
    Shards missing;
    Shards parity;
    for (std::uint32_t position = 0; position < layout_.data_in(block); ++position) {
      const Shard shard{position, &buffer[layout_.index_of({block, position}) * size]};
      if (held != end && held->key == key_of({block, position})) {
        std::copy_n(&bytes_[held->slot * size], size, shard.bytes);
        data.push_back(shard);
        ++held;
      } else {
        missing.push_back(shard);
      }
    }
    for (; held != end; ++held) {
      parity.push_back({held->key % kKeysPerBlock, &bytes_[held->slot * size]});
    }
    if (!missing.empty()) {
      recover_data(data, parity, missing, size);
    }
  }
  return {buffer.data(), layout_.message_size};
}

}  // namespace cipherlane::link
