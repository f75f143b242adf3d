// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <unordered_map>

#include "cipherlane/base/time.hpp"
#include "cipherlane/net/endpoint.hpp"

namespace cipherlane::net {

/// Gives a number to each address that a listening socket hears from.
///
/// A full table forgets the address that has been silent longest. No number is given twice, so a
/// late packet for a forgotten peer cannot reach a stranger.
class Peers {
 public:
  static constexpr std::size_t kDefaultCapacity = 16384;
  /// An address gets broadcasts for this long after it was last heard.
  static constexpr Duration kAudienceFor = std::chrono::seconds(10);

  explicit Peers(std::size_t capacity = kDefaultCapacity, std::uint64_t first_number = 1)
      : capacity_(capacity), next_number_(first_number) {}
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;

  /// The number of an address that has just been heard.
  std::uint64_t number_of(const Endpoint& address, Time now);
  /// What `AddressCheck` keeps of an address.
  struct Proof {
    Time given;
    Time asked;
  };
  /// Null if the address is unknown or forgotten. Valid until the next `number_of`.
  Proof* proof_of(const Endpoint& address);
  /// Null if the number is unknown or forgotten. Valid until the next `number_of`.
  const Endpoint* address_of(std::uint64_t number) const;

  /// Calls `send` with each address that is to have a copy of a broadcast.
  template <typename Send>
  void broadcast(Time now, Send send) const {
    for (const Peer& peer : by_recency_) {
      if (peer.heard < now - kAudienceFor) {
        break;
      }
      send(peer.address);
    }
  }

  std::size_t size() const { return by_recency_.size(); }

 private:
  struct Peer {
    Endpoint address;
    std::uint64_t number;
    Time heard;
    Proof proof{};
  };

  std::size_t capacity_;
  std::uint64_t next_number_;
  std::list<Peer> by_recency_;  ///< the last heard comes first
  std::map<Endpoint, std::list<Peer>::iterator> by_address_;
  std::unordered_map<std::uint64_t, const Endpoint*> by_number_;
};

}  // namespace cipherlane::net
