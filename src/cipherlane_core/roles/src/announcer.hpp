// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "cipherlane/session/listener.hpp"
#include "cipherlane/session/turns.hpp"
#include "repairs.hpp"
#include "seats.hpp"

namespace cipherlane::roles {

/// What an RSU broadcasts between the reports of one round and the next: seats, advisories,
/// notices, its beacon, and the calls that give turns to join.
class Announcer {
 public:
  /// All outlive it.
  Announcer(const Slots& slots, Seats& seats, session::Port& port, session::Listener& listener);

  void handle_ask(const session::Asker& asker, const session::Ask& ask, Time now);
  /// Of those of one type that have not gone out yet, it keeps that of the latest round.
  void add_notice(ByteView notice);
  /// Asks for reports, and leaves the air to them.
  void request(Repairs::Request request, Time now);

  Time free_at() const { return free_at_; }
  Time next_deadline() const;
  void speak(ByteView status, Time now);

  bool crowded() const { return turns_.size() >= session::Turns::kCrowd; }
  std::size_t waiting() const { return turns_.size(); }

 private:
  Time seating_due() const;
  bool calls() const;
  Duration publish(ByteView status, Time now);
  void send(const session::Turns::Shared& shared, Time now);
  Duration excess(Time now);

  const Slots& slots_;
  Seats& seats_;
  session::Port& port_;
  session::Listener& listener_;
  session::Turns turns_;
  std::map<std::uint8_t, Bytes> notices_;
  std::optional<Repairs::Request> request_;  ///< It goes with the next call.
  Time free_at_;
  Time spoke_at_;
  Time asked_at_;
  Time seating_at_;
  Time status_at_;
  Duration excess_{};
  Duration used_{};  ///< All the air that had been used at `used_at_`.
  Time used_at_;
};

}  // namespace cipherlane::roles
