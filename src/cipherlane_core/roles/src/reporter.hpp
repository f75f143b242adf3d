// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "cipherlane/session/dialer.hpp"
#include "garage.hpp"
#include "supply.hpp"

namespace cipherlane::roles {

/// One vehicle's dealings with one RSU, from its first turn on: its link, its seat and its reports.
///
/// Once it can report, it says one thing in each round that gives it a slot: a report, a pass or
/// its goodbye. So the RSU knows when a round is complete, with no word of the rounds to come.
class Reporter {
 public:
  /// All references outlive the reporter.
  Reporter(Garage& garage, std::size_t site, std::string_view vehicle, pq::Identity pseudonym,
           session::ClockOffset& clock, session::Gate& gate, HeKeys& keys, Time now);

  /// The gate has a turn with nothing to send.
  void take_turn(Time now);
  void handle_packet(const link::Header& header, ByteView packet, Time now);
  void handle_trust(Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

  bool ready() const { return link_ && link_->supply.ready(); }
  /// It is ready, and the RSU has not been told. A pass or a report does that.
  bool unannounced() const { return ready() && !link_->announced; }
  bool has_slot(Round round) const { return ready() && slot_in(round); }
  bool seated() const { return link_ && link_->seat; }
  bool connected() const { return dialer_.connected(); }

  /// Two stages, in this order (see locality.hpp).
  void prefetch(session::Dialer::Path path) const;
  void prefetch_keys(session::Dialer::Path path) const;

  // For each round in turn, call one of these three.

  /// Call only if it `has_slot`.
  SentReport report(Round round, he::Values values, Time now);
  void pass(Round round, Time now);
  /// Gives the time after which it has nothing more to say.
  Time leave(Round round, Time now);

  /// These two are for while it is `ready()`.
  Supply& supply() { return link_->supply; }
  const Notices& notices() const { return link_->notices; }

 private:
  /// What it has said in a round, so that a repeat is the same bytes.
  struct Said {
    Round round;
    std::size_t seat;
    Bytes message;
    Time sent_at;
  };

  /// A report of several packets. It is not given to the link before its slot, as the link would
  /// start to repair it.
  struct Waiting {
    Round round;
    Bytes message;
    Time slot;
  };

  /// All that dies with a link.
  struct Link {
    std::uint32_t id;
    Supply supply;
    bool announced = false;
    Time announce_at{};  ///< When to say again that it has no seat.
    std::optional<std::size_t> seat{};
    Slots::Size size{};
    std::uint32_t seating = 0;  ///< The number of the latest.
    std::optional<Waiting> waiting{};
    std::vector<Said> said{};
    Round advised = 0;
    Notices notices{};
    bool joined = false;
  };

  bool agreed() const { return link_ && connected() && link_->supply.agreed(); }
  void follow_dialer(Time now);
  bool handle_message(ByteView message, Time now);
  bool handle_broadcast(ByteView message, Time now);
  bool handle_seating(Reader& reader, Time now);
  bool handle_missing(Reader& reader, Time now);
  bool handle_notice(Type type, Reader& reader, Time now);
  void take_advisory(const Status& status, Time now);
  bool has_begun(Round round, Time now) const;

  std::optional<Time> slot_in(Round round) const;
  link::Transmission say(Round round, Time slot, Time now, WorkTimes& times);
  link::Transmission send(Round round, ByteView message, session::Use use, Time slot, Time now,
                          WorkTimes& times);
  void send_waiting(Time now);
  Time start_of(Round round) const;
  Time deadline_of(Round round) const;

  Garage& garage_;
  session::Port& port_;
  std::size_t site_;
  std::size_t encrypted_values_;
  std::string_view vehicle_;
  session::ClockOffset& clock_;
  session::Gate& gate_;
  HeKeys& keys_;
  Time joining_since_;
  session::Dialer dialer_;
  std::optional<Link> link_;
};

}  // namespace cipherlane::roles
