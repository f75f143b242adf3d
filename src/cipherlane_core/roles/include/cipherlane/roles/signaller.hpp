// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>

#include "cipherlane/roles/config.hpp"
#include "cipherlane/session/dialer.hpp"

namespace cipherlane::roles {

/// The subject of the certificate for signal phases: the station that plays the traffic. No RSU can
/// have this name.
inline constexpr std::string_view kSignalsSubject = "fleet";

/// Sends signal phases to the TMC, over a link of its own. It does not read them.
///
/// After any call, call `handle_timeout` at `next_deadline()`, which may already be past.
class Signaller {
 public:
  /// Its packets go to the peer `tmc`. `output` and `drops` outlive it. `seed` only spreads timers.
  Signaller(const Config& config, const pq::Trust& trust, pq::Identity identity, std::uint64_t tmc,
            session::Output& output, Drops& drops, std::uint64_t seed);
  Signaller(const Signaller&) = delete;
  Signaller& operator=(const Signaller&) = delete;

  /// Without a link they wait a moment for one.
  void send(ByteView phases, Time now);

  void handle_packet(ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const { return dialer_.idle() ? Time() : dialer_.next_deadline(); }

 private:
  struct Waiting {
    Bytes message;
    Time expires;
  };

  void flush(Time now);

  session::Port port_;
  session::ClockOffset clock_;
  session::Dialer dialer_;
  std::deque<Waiting> waiting_;
};

}  // namespace cipherlane::roles
