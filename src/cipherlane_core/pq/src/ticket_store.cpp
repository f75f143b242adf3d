// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "ticket_store.hpp"

namespace cipherlane::pq {

void TicketStore::put(Entry entry) {
  const std::uint64_t serial = entry.peer.serial;
  erase(serial);
  if (capacity_ == 0) {
    return;
  }
  if (size() == capacity_) {
    erase(by_expiry_.begin()->second);
  }
  Stored stored{std::move(entry), {}};
  Secret secret = stored.entry.secret;
  for (TicketId& id : stored.ids) {
    TicketStep step = step_ticket(secret);
    id = step.id;
    secret = std::move(step.next);
    by_id_.emplace(id, serial);
  }
  by_expiry_.emplace(stored.entry.expires, serial);
  by_serial_.emplace(serial, std::move(stored));
}

std::optional<TicketStore::Entry> TicketStore::find(const TicketId& id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) {
    return std::nullopt;
  }
  const Stored& stored = by_serial_.at(found->second);
  Entry entry = stored.entry;
  for (std::size_t i = 0; stored.ids.at(i) != id; ++i) {
    entry.secret = step_ticket(entry.secret).next;
  }
  return entry;
}

void TicketStore::expire(Time now) {
  while (!by_expiry_.empty() && next_deadline() <= now) {
    erase(by_expiry_.begin()->second);
  }
}

void TicketStore::erase(std::uint64_t serial) {
  const auto found = by_serial_.find(serial);
  if (found == by_serial_.end()) {
    return;
  }
  for (const TicketId& id : found->second.ids) {
    by_id_.erase(id);
  }
  by_expiry_.erase({found->second.entry.expires, serial});
  by_serial_.erase(found);
}

}  // namespace cipherlane::pq
