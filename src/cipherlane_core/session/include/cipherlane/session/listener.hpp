// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "cipherlane/base/locality.hpp"
#include "cipherlane/pq/responder.hpp"
#include "cipherlane/session/alarms.hpp"
#include "cipherlane/session/call.hpp"
#include "cipherlane/session/port.hpp"

namespace cipherlane::session {

inline constexpr Duration kHeartbeatInterval = std::chrono::milliseconds(800);

/// Numbers a listener's links in the order in which they came. Never used twice.
using Session = std::uint64_t;

/// The end of many links that is dialed: an RSU's for vehicles, the TMC's for RSUs.
///
/// It answers handshakes, keeps one link for each certificate, sends heartbeats and forgets those
/// that fall silent. On a medium that many share, its role broadcasts in place of the heartbeats,
/// and gives turns in place of answering probes.
class Listener {
 public:
  /// The role above. It may call `send` from inside `handle_message`.
  class Handler {
   public:
    virtual ~Handler() = default;
    /// False refuses the link.
    virtual bool handle_opened(Session session, const pq::Peer& peer, std::uint32_t link) = 0;
    virtual void handle_closed(Session session) = 0;
    virtual void handle_message(Session session, const link::Received& received, Time now) = 0;
    /// The message that rides on this session's heartbeats.
    virtual ByteView status(Session session) = 0;
    /// Only after `share_medium`.
    virtual void handle_ask(const Asker& /*asker*/, const Ask& /*ask*/, Time /*now*/) {}
  };

  Listener(Port& port, pq::Responder responder, Handler& handler);

  void admit(pq::Kind kind) { responder_.admit(kind); }

  /// Makes the KEM keys now, and not while the first dialer waits.
  void prepare(Time now) { responder_.beacon(now, handshake_times_); }

  /// Makes the group key, which each dialer then gets with the answer to its pings. A new one takes
  /// its place whenever the certificate of a dialer that may hold it expires or is revoked.
  void share_medium();
  /// Sends one copy for all, under the group key. Gives its airtime, as the next does.
  Duration broadcast(ByteView message, Use use, Time now);
  Duration send_beacon(std::uint64_t peer, std::uint32_t link_id, Time now);

  void handle_packet(std::uint64_t peer, ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

  /// `session` is open.
  void send(Session session, ByteView message, const link::SendOptions& options, Time now);
  /// Whether a large message to it is still on its way.
  bool busy(Session session) const { return links_.at(session).endpoint.queued_bytes() > 0; }
  std::size_t size() const { return links_.size(); }
  /// For when a packet of every link is about to come (see locality.hpp).
  void prefetch() const;

 private:
  struct Link {
    Session session;
    std::uint64_t peer;
    pq::Peer certified;
    Bytes reply;  ///< That of the handshake that made it.
    link::Endpoint endpoint;
    Time heard_at;
    Time heartbeat_at = kNever;  ///< None before the dialer has shown that it has the keys.
    Time armed = kNever;
  };

  void handle_open(std::uint64_t peer, std::uint32_t link_id, ByteView message, Time now);
  void handle_request(std::uint64_t peer, std::uint32_t link_id, ByteView request, Time now);
  bool open(std::uint64_t peer, std::uint32_t link_id, const pq::Responder::Accepted& accepted,
            Time now);
  void handle_sealed(Link& link, std::uint64_t peer, ByteView packet, Time now);
  void heartbeat(Link& link, std::int64_t echo, Time now);
  void flush(Link& link, Time now);
  void lose(Link& link);
  void remove(Link& link);
  void rotate_group_key(Time now);
  std::string_view other_end() const;
  Time forget_at(const Link& link) const;
  LinkEvent event(LinkEvent::Step step, const Link& link) const;

  Port& port_;
  pq::Responder responder_;
  Handler& handler_;
  /// The work of all handshakes since the last that succeeded, new KEM keys included.
  WorkTimes handshake_times_;
  Session next_session_ = 0;
  std::unordered_map<Session, Link> links_;
  FlatMap<std::uint32_t, Link*> by_id_;
  std::unordered_map<std::uint64_t, Link*> by_serial_;
  Alarms alarms_;
  pq::Secret group_key_;
  Time group_key_until_ = kNever;  ///< When the first certificate of those that got it expires.
  std::optional<link::Endpoint> broadcasts_;
};

}  // namespace cipherlane::session
