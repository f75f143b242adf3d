// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <variant>

#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/pq/refusal.hpp"
#include "cipherlane/pq/session.hpp"
#include "cipherlane/pq/trust.hpp"

namespace cipherlane::pq {

struct ResponderLimits {
  /// Accepted requests inside the freshness window. Past it, new ones are refused as `kBusy`.
  std::size_t recent_requests = 16384;
  /// One for each peer. Past it, the ticket that would expire first is dropped.
  std::size_t tickets = 16384;
  /// From the full handshake. Resuming does not extend it.
  Duration ticket_lifetime = std::chrono::minutes(10);
};

/// The end of the handshake that is approached: an RSU for vehicles, the TMC for RSUs.
///
/// It keeps nothing for a request that it refuses. Packets, retries and links are the caller's.
/// A `now` that goes back by more than the freshness window is taken as a restart: keys and tickets
/// are erased. One thread at a time.
class Responder {
 public:
  /// A new session. It replaces any other of `peer.serial`.
  struct Accepted {
    Bytes reply;
    SessionKeys keys;
    Peer peer;
    bool resumed = false;
  };
  /// An accepted request came again. Send the reply again and change nothing.
  struct Repeated {
    Bytes reply;
  };
  struct Refused {
    Refusal reason;
    /// To be sent like a reply, unless it is empty.
    Bytes reply;
    /// With `kStale`: the request's timestamp minus `now`. Not authenticated.
    std::optional<Duration> clock_offset;
  };
  using Outcome = std::variant<Accepted, Repeated, Refused>;

  /// A pseudonym is taken only if its subject is that of `identity`. KEM keys are advertised for
  /// `rotation`, and erased two freshness windows later.
  Responder(const Suite& suite, Identity identity, Trust trust, Kind peer_kind, Duration freshness,
            Duration rotation, ResponderLimits limits = {});
  Responder(Responder&&) noexcept;
  Responder& operator=(Responder&&) noexcept;
  ~Responder();

  /// Takes certificates of this kind too. `Peer::kind` tells them apart.
  void admit(Kind kind);
  /// Takes a newer revocation list, and erases the tickets that it rules out.
  void set_trust(Trust trust);
  /// Whether the list names that peer or this end. Never under the suite `none`.
  bool revoked(const Peer& peer) const;

  /// The signed KEM keys: the same bytes until they rotate. Makes keys when there are none to
  /// advertise. The reference holds until the next call that takes the time.
  const Bytes& beacon(Time now, WorkTimes& times);

  /// Takes a request or a resumption. `context` is whatever the initiator bound it to.
  Outcome handle_request(ByteView request, ByteView context, Time now, WorkTimes& times);

  /// When something is next to be erased, or `kNever`.
  Time next_deadline() const;
  /// Erases old KEM keys, tickets and cached replies.
  void handle_timeout(Time now);

  struct Usage {
    std::size_t kem_keys;  ///< generations: at most two
    std::size_t recent_requests;
    std::size_t tickets;
  };
  Usage usage() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::pq
