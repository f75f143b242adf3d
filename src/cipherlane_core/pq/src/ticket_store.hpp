// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "cipherlane/base/time.hpp"
#include "cipherlane/pq/initiator.hpp"
#include "schedule.hpp"

namespace cipherlane::pq {

/// A responder's side of its peers' tickets: for each peer, the next ids of its chain.
class TicketStore {
 public:
  struct Entry {
    Peer peer;
    Time expires;
    Secret secret;
  };

  explicit TicketStore(std::size_t capacity) : capacity_(capacity) {}

  /// Replaces the peer's ticket. When full, it drops the one that would expire first.
  void put(Entry entry);
  /// The ticket that has `id`, advanced to the secret for that id. Nothing is used up: the caller
  /// puts back the step after it once the resumption has proved good.
  std::optional<Entry> find(const TicketId& id) const;

  void erase(std::uint64_t serial);
  void expire(Time now);
  Time next_deadline() const { return by_expiry_.empty() ? kNever : by_expiry_.begin()->first; }
  std::size_t size() const { return by_serial_.size(); }

 private:
  struct Stored {
    Entry entry;
    std::array<TicketId, Ticket::kAttempts> ids;
  };

  std::size_t capacity_;
  std::map<std::uint64_t, Stored> by_serial_;
  std::map<TicketId, std::uint64_t> by_id_;
  std::set<std::pair<Time, std::uint64_t>> by_expiry_;
};

}  // namespace cipherlane::pq
