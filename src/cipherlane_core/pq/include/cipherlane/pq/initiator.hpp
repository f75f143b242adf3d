// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/pq/refusal.hpp"
#include "cipherlane/pq/session.hpp"
#include "cipherlane/pq/trust.hpp"

namespace cipherlane::pq {

/// Lets an initiator come back without a KEM or a signature.
///
/// It is the head of a hash chain. Each `Initiator::resume` uses up one step, under an id that a
/// listener cannot link to another, and the responder knows the next `kAttempts` ids. So a request
/// or a reply that never arrives costs one attempt and not the ticket. It cannot be copied, because
/// a copy would show an id twice.
class Ticket {
 public:
  static constexpr int kAttempts = 8;

  /// One that is not usable, as under the suite `none`.
  Ticket() = default;
  Ticket(Ticket&&) noexcept = default;
  Ticket& operator=(Ticket&&) noexcept = default;

  bool usable(Time now) const { return !secret_.empty() && attempts_ > 0 && now < expires_; }
  const Peer& peer() const { return peer_; }

 private:
  friend class Initiator;
  Secret secret_;
  Peer peer_;
  Time expires_;
  int attempts_ = 0;
};

/// The end of the handshake that approaches: a vehicle towards an RSU, an RSU towards the TMC.
///
/// It has one attempt open at a time: `request` and `resume` end the one before. The caller sends
/// the same bytes again for less than half the freshness window, and then starts a new attempt.
/// One thread at a time.
class Initiator {
 public:
  struct Established {
    SessionKeys keys;
    Peer peer;
    /// Replaces any earlier one.
    Ticket ticket;
    /// The responder's clock when it first accepted the request, which was somewhere between the
    /// first sending and now: a repeated reply carries the same time.
    Time responder_time;
    bool resumed = false;
  };
  /// An open attempt stays open, and a good beacon is kept.
  ///
  /// From `handle_reply`, three reasons are the responder's word, which anyone can forge: `kStale`,
  /// `kUnknownKey` (get a new beacon) and `kUnknownTicket` (do a full handshake).
  struct Refused {
    Refusal reason;
    /// The responder's clock minus `now`, to be logged and never applied. With `kStale` it is a
    /// hint; with `kExpiredBeacon` it is how long ago the beacon expired, negated.
    std::optional<Duration> clock_offset;
  };
  using Outcome = std::variant<Established, Refused>;

  Initiator(const Suite& suite, Identity identity, Trust trust, Kind peer_kind,
            std::string peer_subject);
  Initiator(Initiator&&) noexcept;
  Initiator& operator=(Initiator&&) noexcept;
  ~Initiator();

  /// Verifies a beacon and keeps it for `request`; nothing is returned if it is good. The beacon
  /// that is already kept costs only a comparison.
  [[nodiscard]] std::optional<Refused> handle_beacon(ByteView beacon, Time now, WorkTimes& times);
  /// A beacon is kept, and has not expired.
  bool has_beacon(Time now) const;

  /// Starts a full handshake, bound to `context`. Gives nothing without a beacon, or if the
  /// beacon's keys prove unusable, in which case it is forgotten.
  std::optional<Bytes> request(ByteView context, Time now, WorkTimes& times);

  /// Starts a resumption, which needs no beacon, and advances `ticket`. Gives nothing if the ticket
  /// is not usable.
  std::optional<Bytes> resume(Ticket& ticket, ByteView context, Time now, WorkTimes& times);

  /// Takes a newer revocation list, and forgets a beacon or an attempt that it rules out.
  void set_trust(Trust trust);
  /// Whether the list names that peer or this end. Never under the suite `none`.
  bool revoked(const Peer& peer) const;

  /// Takes a reply or a refusal.
  Outcome handle_reply(ByteView reply, Time now, WorkTimes& times);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::pq
