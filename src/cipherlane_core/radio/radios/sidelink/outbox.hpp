// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cipherlane/radio/radio.hpp"
#include "grants.hpp"

namespace cipherlane::radio::sidelink {

/// A packet on its way.
struct Parcel {
  std::optional<Packet> packet;  ///< Without its bytes. Background traffic has none.
  Bytes bytes;
  Subframe since = 0;
  std::size_t unsent = 0;  ///< Of its bytes and headers.
  /// The vehicles whose copy is whole so far. It is filled when the first part is sent.
  std::optional<std::vector<std::uint64_t>> intact;
  std::optional<int> subchannel{};  ///< Where it starts, if its time has told that.
};

/// The packets that wait at a node, as one stream of bytes. A block takes what it can hold from
/// the front, so it may carry several small packets or a part of a large one.
class Outbox {
 public:
  Backlog backlog() const {
    return {bytes_, parcels_.size(), parcels_.empty() ? 0 : parcels_.front().since};
  }

  void push(Parcel parcel) {
    bytes_ += parcel.unsent;
    parcels_.push_back(std::move(parcel));
  }

  /// Calls `carry` with each parcel that has a part in the block. After its last, `unsent` is 0.
  template <typename Carry>
  void fill(std::size_t room, Carry carry) {
    while (room > 0 && !parcels_.empty()) {
      Parcel& parcel = parcels_.front();
      const std::size_t part = std::min(room, parcel.unsent);
      room -= part;
      bytes_ -= part;
      parcel.unsent -= part;
      carry(parcel);
      if (parcel.unsent == 0) {
        parcels_.pop_front();
      }
    }
  }

  /// Takes out the parcels that came before a subframe, and calls `discard` with each.
  template <typename Discard>
  void expire(Subframe before, Discard discard) {
    for (; !parcels_.empty() && parcels_.front().since < before; parcels_.pop_front()) {
      bytes_ -= parcels_.front().unsent;
      discard(parcels_.front());
    }
  }

 private:
  std::deque<Parcel> parcels_;
  std::size_t bytes_ = 0;
};

}  // namespace cipherlane::radio::sidelink
