// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "cipherlane/radio/model.hpp"

namespace cipherlane::studies {

struct Sender {
  std::size_t node = 0;
  radio::Position position;
  Time start;
  std::vector<std::size_t> heard_by;  ///< Indexes of the listeners in its range.
};

struct Layout {
  std::vector<Sender> senders;
  std::vector<radio::Position> listeners;
  double range_m = 0;
};

/// Broadcasts between vehicles, on a radio that knows only packets to and from its sites.
///
/// Only a site can broadcast, so on a shared medium each sender is one, and the listeners are
/// vehicles. The queue's sites do not hear each other. There each listener is a site, and gets a
/// copy of every packet that is sent in its range.
class Medium {
 public:
  using Receive = std::function<void(std::size_t listener, std::size_t sender, ByteView, Time)>;

  /// `layout` outlives it.
  Medium(const Layout& layout, const radio::Model& model, std::uint64_t seed);

  void broadcast(std::size_t sender, ByteView packet, Time now);
  /// Hands over each packet that has reached a listener in its sender's range by `until`.
  void advance(Time until, const Receive& receive);
  std::uint64_t dropped(DropReason reason) const;

 private:
  const Layout& layout_;
  bool shared_;  ///< All sites are on one medium.
  std::vector<radio::Site> sites_;
  std::unique_ptr<radio::Radio> radio_;
};

}  // namespace cipherlane::studies
