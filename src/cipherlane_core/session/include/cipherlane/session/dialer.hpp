// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cipherlane/pq/initiator.hpp"
#include "cipherlane/session/clock_offset.hpp"
#include "cipherlane/session/gate.hpp"
#include "cipherlane/session/port.hpp"

namespace cipherlane::session {

/// The end of a link that asks for it: a vehicle's towards an RSU, an RSU's towards the TMC.
///
/// It shakes hands, retries with back-off and notices when the other end falls silent. After a lost
/// link or a failed attempt it is idle until its owner dials again, and then resumes if it can.
/// Each attempt, and so each link, has a random id of its own.
///
/// On a medium that many share, its packets pass a `Gate`. It then sends a request only in a turn,
/// and takes the beacon that the gate has heard.
class Dialer {
 public:
  /// Starts idle. `rsu` names the link in events. `port`, `rsu` and
  /// `clock`, which follows the other end's, outlive the dialer.
  Dialer(Port& port, std::uint64_t peer, std::string_view rsu, pq::Initiator initiator,
         ClockOffset& clock, Gate* gate = nullptr);

  /// Starts an attempt. Call only while `idle()`.
  void dial(Time now);

  /// With a gate: asks for the turn in which a request can be sent.
  void ask_for_turn(Time now);
  /// With a gate, in place of `dial`: that turn has come.
  void take_turn(Time now);

  /// The message for the role in a sealed broadcast. That does not show that the other end still
  /// knows this link.
  std::optional<ByteView> handle_broadcast(const link::Header& header, ByteView packet, Time now);
  /// The role has seen that the other end still knows this link.
  void confirm(Time now) { heard_at_ = now; }
  /// The message for the role that `packet` completes.
  std::optional<ByteView> handle_packet(const link::Header& header, ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the link if that names either end.
  void handle_trust(const pq::Trust& trust);
  void handle_timeout(Time now);
  Time next_deadline() const;

  /// Call only while `connected()`.
  link::Transmission send(ByteView message, const link::SendOptions& options, Time now,
                          WorkTimes& times);
  /// Sends the small message in the port's `scratch`.
  void send_scratch(Time now);
  /// Tells of the end of the link or of the attempt. The owner sends any `kClose` itself.
  void leave(Time now);

  bool idle() const { return !attempt_ && !link_; }
  bool connected() const { return link_.has_value(); }
  enum class Path { kLink, kBroadcasts };
  /// The link's own, until broadcasts can be read. Call only while `connected()`.
  const link::Endpoint& endpoint(Path path) const {
    return path == Path::kBroadcasts && link_->broadcasts ? *link_->broadcasts : link_->endpoint;
  }
  std::uint32_t link_id() const { return link_id_; }
  LinkEvent event(LinkEvent::Step step) const;
  std::string other_end() const;

 private:
  struct Attempt {
    Attempt(Stopwatch& stopwatch, Time now) : started(now), times(stopwatch) {}

    Time started;
    Time sent_at;
    Time retry_at;
    WorkTimes times;
    link::Transmission traffic;
    std::uint32_t retries = 0;
    Bytes request;  ///< Empty while probing.
    Time requested_at;
    bool refused = false;
  };

  struct Link {
    link::Endpoint endpoint;
    pq::Peer certified;
    Time sent_at;
    Time pinged_at;
    Time clock_due;  ///< When the other end's clock is next to be read.
    std::optional<StepWatch> steps{};
    Time unanswered_since = kNever;  ///< Of pings.
    std::optional<link::Endpoint> broadcasts{};
    std::uint32_t first_broadcast = 0;  ///< The number of the first that is not a replay.
  };

  void lose_link();
  void end_attempt(LinkEvent::Step step, Time now);
  void make_request(Time now);
  void transmit(Time now);
  void end_backoff_if_prompt(Time now);
  void retry(Time now);
  bool is_stale(Time now) const;
  void put(ByteView packet, Use use, Time now);
  bool take_beacon(ByteView beacon, Time heard_at, Time now);
  void flush(Time now, WorkTimes& times);
  void handle_open(ByteView message, Time now);
  void handle_reply(ByteView reply, Time now);
  std::optional<ByteView> handle_sealed(ByteView packet, Time now);
  std::optional<ByteView> handle_heartbeat(Reader& reader, bool own, Time now);
  std::optional<ByteView> handle_welcome(ByteView welcome);
  void read_clock(Time echo, Time remote, Time now);
  void ping(Time now);
  Time ping_due() const;
  Time lost_at() const;
  Time give_up_at() const;

  Port& port_;
  std::uint64_t peer_;
  std::string_view rsu_;
  pq::Initiator initiator_;
  ClockOffset& clock_;
  Gate* gate_;
  pq::Ticket ticket_;
  std::uint32_t link_id_ = 0;
  Duration backoff_;
  std::optional<Time> heard_at_;    ///< Over this link or the one before.
  std::optional<Time> back_since_;  ///< The first prompt answer since that was lost.
  // At most one of these two is set.
  std::unique_ptr<Attempt> attempt_;
  std::optional<Link> link_;
};

}  // namespace cipherlane::session
