// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "cipherlane/stations/station.hpp"

namespace cipherlane::sim {

struct Event {
  Time time;
  bool is_timer = false;
  std::size_t node = 0;
  stations::Route route;
  ByteView packet;  ///< Valid until the next event is taken.
};

/// What is still to happen, by time, and then in the order in which it was added. At one instant
/// packets come before timers, as they do on a real host.
///
/// The packets of one instant lie end to end, as thousands of vehicles may send at once.
class EventQueue {
 public:
  void add_timer(Time time, std::size_t node) { timers_.emplace(time, node); }

  /// `time` is not before that of the last event taken.
  void add_packet(Time time, std::size_t node, stations::Route route, ByteView packet) {
    const Label label{node, route, packet.size()};
    Bytes& packets = packets_[time];
    const std::size_t start = packets.size();
    packets.resize(start + sizeof label + packet.size());
    std::memcpy(&packets[start], &label, sizeof label);
    std::copy(packet.begin(), packet.end(), packets.data() + start + sizeof label);
  }

  Time next_time() const { return std::min(next_packet(), first_of(timers_)); }

  /// The queue must not be empty.
  Event take() {
    if (first_of(timers_) < next_packet()) {
      const auto timer = timers_.extract(timers_.begin());
      return {timer.key(), true, timer.mapped(), {}, {}};
    }
    if (unread_.empty()) {
      begun_ = packets_.extract(packets_.begin());
      unread_ = begun_.mapped();
    }
    Label label;
    std::memcpy(&label, unread_.data(), sizeof label);
    const ByteView packet = unread_.subview(sizeof label, label.size);
    unread_ = unread_.subview(sizeof label + label.size);
    return {begun_.key(), false, label.node, label.route, packet};
  }

 private:
  struct Label {
    std::size_t node = 0;
    stations::Route route;
    std::size_t size = 0;
  };

  template <typename Map>
  static Time first_of(const Map& map) {
    return map.empty() ? kNever : map.begin()->first;
  }
  Time next_packet() const { return unread_.empty() ? first_of(packets_) : begun_.key(); }

  std::multimap<Time, std::size_t> timers_;
  std::map<Time, Bytes> packets_;
  decltype(packets_)::node_type begun_;
  ByteView unread_;  ///< Of `begun_`.
};

}  // namespace cipherlane::sim
