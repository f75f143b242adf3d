// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/net/peers.hpp"

namespace cipherlane::net {

std::uint64_t Peers::number_of(const Endpoint& address, Time now) {
  if (const auto known = by_address_.find(address); known != by_address_.end()) {
    by_recency_.splice(by_recency_.begin(), by_recency_, known->second);
    known->second->heard = now;
    return known->second->number;
  }
  if (!by_recency_.empty() && by_recency_.size() >= capacity_) {
    by_address_.erase(by_recency_.back().address);
    by_number_.erase(by_recency_.back().number);
    by_recency_.pop_back();
  }
  const Peer& peer = by_recency_.emplace_front(Peer{address, next_number_++, now});
  by_address_.emplace(address, by_recency_.begin());
  by_number_.emplace(peer.number, &peer.address);
  return peer.number;
}

Peers::Proof* Peers::proof_of(const Endpoint& address) {
  const auto found = by_address_.find(address);
  return found == by_address_.end() ? nullptr : &found->second->proof;
}

const Endpoint* Peers::address_of(std::uint64_t number) const {
  const auto found = by_number_.find(number);
  return found == by_number_.end() ? nullptr : found->second;
}

}  // namespace cipherlane::net
