// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "cipherlane/stations/station.hpp"

namespace cipherlane::sim {

struct Event {
  /// At one instant packets come first, as they do on a real host.
  enum class Kind { kPacket, kTimer };

  Time time;
  Kind kind{};
  std::uint64_t sequence = 0;
  std::size_t node = 0;
  stations::Route route;
  Bytes packet;
};

/// What is still to happen, by time, then by kind, then in the order in which it was added.
class EventQueue {
 public:
  void add_timer(Time time, std::size_t node) {
    add({time, Event::Kind::kTimer, sequence_++, node, {}, {}});
  }

  /// Copies the packet into a recycled buffer, if there is one.
  void add_packet(Time time, std::size_t node, stations::Route route, ByteView packet) {
    Bytes copy;
    if (!spare_buffers_.empty()) {
      copy = std::move(spare_buffers_.back());
      spare_buffers_.pop_back();
    }
    copy.assign(packet.begin(), packet.end());
    add({time, Event::Kind::kPacket, sequence_++, node, route, std::move(copy)});
  }

  Time next_time() const { return heap_.empty() ? kNever : heap_.front().time; }

  /// The queue must not be empty.
  Event take() {
    std::pop_heap(heap_.begin(), heap_.end(), Later());
    Event event = std::move(heap_.back());
    heap_.pop_back();
    return event;
  }

  void recycle(Bytes packet) { spare_buffers_.push_back(std::move(packet)); }

 private:
  struct Later {
    bool operator()(const Event& a, const Event& b) const {
      return std::tie(a.time, a.kind, a.sequence) > std::tie(b.time, b.kind, b.sequence);
    }
  };

  void add(Event event) {
    heap_.push_back(std::move(event));
    std::push_heap(heap_.begin(), heap_.end(), Later());
  }

  std::vector<Event> heap_;
  std::vector<Bytes> spare_buffers_;
  std::uint64_t sequence_ = 0;
};

}  // namespace cipherlane::sim
