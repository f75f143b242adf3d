// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>

#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/net/udp_socket.hpp"

namespace cipherlane::studies::mobility {

enum class Party : std::uint8_t { kCustomer, kPlatform, kProviderA, kProviderB };

/// One party's sealed links to the others, through one socket on loopback.
///
/// Every call that waits serves all links meanwhile. A message goes in pieces that fit a socket's
/// default buffer, each once the one before is confirmed, so that none is lost to a party that is
/// busy computing.
class Mesh {
 public:
  explicit Mesh(Party self);

  std::uint16_t port() const { return socket_.local().port(); }
  /// The keys are each of `pq::Aead::kKeyBytes`, and new.
  void connect(Party other, std::uint16_t port, ByteView send_key, ByteView receive_key);

  /// Throws std::runtime_error if `to` stops answering.
  void send(Party to, ByteView message);
  /// The next message of `from`. Throws std::runtime_error if standard input ends first.
  Bytes receive(Party from);
  /// Returns once standard input has a line, or has ended.
  void await_input();

  /// Whether something has arrived that nobody asked for.
  bool has_unread() const;
  /// The UDP payload since the last call, confirmations included.
  link::Transmission take_sent() { return std::exchange(sent_, {}); }

 private:
  struct Peer {
    net::Endpoint address;
    link::Endpoint endpoint;
    Bytes partial;
    std::deque<Bytes> inbox;
  };

  /// Waits for packets or a timer and deals with them, unless standard input is ready: then it
  /// returns false.
  bool serve();
  void serve_within_transaction();
  void handle(ByteView packet, Time now);
  void flush(Time now);

  Party self_;
  Drops drops_;
  link::Context context_;
  net::UdpSocket socket_;
  Stopwatch no_clock_;
  WorkTimes untimed_{no_clock_};
  std::map<Party, Peer> peers_;
  link::Transmission sent_;
};

}  // namespace cipherlane::studies::mobility
