// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "cipherlane/net/peers.hpp"
#include "cipherlane/net/udp_socket.hpp"

namespace cipherlane::net {

/// Keeps a listener from flooding someone whose address a sender has forged (RFC 9000, section 8).
///
/// A station gets no packet, and so sends none, until the sender has shown that it receives at its
/// address. Until then each packet goes back in a challenge, which is at most three times as long.
/// The dialer returns that as its proof. So no packet is lost, and neither end keeps any.
/// docs/reference/wire-format/packets.md has the bytes.
class AddressCheck {
 public:
  /// A proof is asked for again after half of this, so that a busy dialer is never held up.
  static constexpr Duration kProofLasts = std::chrono::seconds(60);

  struct Admitted {
    std::uint64_t peer;
    ByteView packet;
  };

  /// `peers` outlives it, and gets only proven addresses. No challenge is longer than `mtu`.
  AddressCheck(Peers& peers, std::size_t mtu);

  /// The packet for the station in a datagram that `socket` has received, if there is one. It may
  /// queue a challenge on that socket.
  std::optional<Admitted> admit(UdpSocket& socket, const Datagram& datagram, Time now);

  const Drops& drops() const { return drops_; }

 private:
  using Cookie = std::array<std::uint8_t, 16>;

  Cookie cookie(const Endpoint& address, Time time) const;
  std::optional<Admitted> take_proof(const Datagram& proof, Time now);
  void challenge(UdpSocket& socket, const Endpoint& address, ByteView packet, Time now) const;

  Peers& peers_;
  std::size_t mtu_;
  std::array<std::uint8_t, 32> secret_{};
  Drops drops_;
};

/// The dialer's half. If a datagram that `socket` has received is a challenge, queues the proof on
/// that socket and gives true.
bool answer_challenge(UdpSocket& socket, ByteView datagram);

}  // namespace cipherlane::net
