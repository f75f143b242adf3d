// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <map>

#include "cipherlane/session/listener.hpp"
#include "cipherlane/session/turns.hpp"
#include "seats.hpp"

namespace cipherlane::roles {

/// What an RSU broadcasts between the reports of one round and the next: seats, advisories,
/// notices, its beacon, and the calls that give turns to join.
class Announcer {
 public:
  /// All outlive it.
  Announcer(const Slots& slots, Seats& seats, session::Port& port, session::Listener& listener);

  void handle_ask(std::uint32_t link, const session::Ask& ask, bool linked, Time now);
  /// Of those of one type that have not gone out yet, it keeps that of the latest round.
  void add_notice(ByteView notice);
  /// Something else has the air until then.
  void wait_until(Time time) { free_at_ = std::max(free_at_, time); }

  Time free_at() const { return free_at_; }
  Time next_deadline() const;
  void speak(ByteView status, Time now);

  std::size_t waiting() const { return turns_.size(); }

 private:
  Time seating_due() const;
  bool calls() const;

  const Slots& slots_;
  Seats& seats_;
  session::Port& port_;
  session::Listener& listener_;
  session::Turns turns_;
  std::map<std::uint8_t, Bytes> notices_;
  Time free_at_;
  Time spoke_at_;
  Time asked_at_;
  Time seating_at_;
  Time status_at_;
};

}  // namespace cipherlane::roles
