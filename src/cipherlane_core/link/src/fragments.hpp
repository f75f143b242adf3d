// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "layout.hpp"

namespace cipherlane::link {

/// The fragments of an outgoing message.
class Fragments {
 public:
  Fragments(const Layout& layout, ByteView message);

  const Layout& layout() const { return layout_; }
  /// Parity is computed when it is first asked for, so the data does not wait for it.
  ByteView at(std::uint32_t index);

 private:
  std::uint8_t* bytes_at(std::uint32_t index);
  void encode();

  Layout layout_;
  Bytes bytes_;
  bool encoded_ = false;
};

/// Collects the fragments of an incoming message, in any order. It keeps only those that bring a
/// block closer to whole, and takes memory as they come.
class Reassembly {
 public:
  explicit Reassembly(const Layout& layout) : layout_(layout) {}

  /// The most that `memory()` can come to.
  static std::size_t memory_when_complete(const Layout& layout);

  const Layout& layout() const { return layout_; }
  std::size_t memory() const;
  bool complete() const { return held_.size() == layout_.data_count(); }

  /// The fragment is new, and its block is not whole yet.
  bool needs(std::uint32_t index) const;
  /// Takes all the memory at once.
  void reserve() { make_room(layout_.data_count()); }
  /// Keeps a fragment that it `needs`.
  void add(std::uint32_t index, ByteView payload);
  /// Once it is `complete`: the message, in `buffer`.
  ByteView finish(Bytes& buffer);

 private:
  struct Held {
    std::uint32_t key;   ///< orders by block, then by position
    std::uint32_t slot;  ///< in `bytes_`
  };
  using Iterator = std::vector<Held>::const_iterator;

  Iterator first_from(Place place) const;
  void make_room(std::size_t fragments);

  Layout layout_;
  std::vector<Held> held_;  ///< sorted
  Bytes bytes_;             ///< in order of arrival
};

}  // namespace cipherlane::link
