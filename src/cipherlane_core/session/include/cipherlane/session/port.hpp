// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/link/open.hpp"
#include "cipherlane/pq/aead.hpp"
#include "cipherlane/pq/refusal.hpp"
#include "cipherlane/pq/session.hpp"
#include "cipherlane/session/messages.hpp"
#include "cipherlane/session/output.hpp"
#include "cipherlane/session/tuning.hpp"
#include "cipherlane/session/use.hpp"

namespace cipherlane::session {

/// What the links of one role on one hop share. Every packet in or out passes through it.
class Port {
 public:
  /// `seed` only spreads timers. `output` and `drops` outlive the port.
  Port(const Tuning& tuning, Output& output, Drops& drops, std::uint64_t seed);

  /// Counts a packet that came in, and reads its header.
  std::optional<link::Header> admit(ByteView packet);
  /// The open message that `packet` completes.
  std::optional<ByteView> assemble(std::uint64_t peer, ByteView packet, Time now);
  void send(std::uint64_t peer, ByteView packet, Use use, Duration within = {});
  /// From now on, what is not a broadcast waits for `release`.
  void hold() { holding_ = true; }
  struct Released {
    Duration airtime{};
    std::vector<std::uint32_t> links;  ///< To which they went.
  };
  Released release();
  std::vector<Bytes> split_open(std::uint32_t link, Type type, ByteView body);
  link::Transmission send_open(std::uint64_t peer, std::uint32_t link, Type type, ByteView body,
                               Use use = Use::kHandshake);

  link::Endpoint make_endpoint(std::uint32_t link, const pq::SessionKeys& keys,
                               std::uint32_t first_number = 0);
  /// Sends what pacing allows.
  void flush(std::uint64_t peer, link::Endpoint& endpoint, Time now, WorkTimes& times);

  /// Counts a refused handshake, and tells the user of those that settings or clocks cause.
  void refuse(pq::Refusal reason, std::optional<Duration> clock_offset, std::string_view other_end);

  /// The same for a link that ends because a certificate has expired or is revoked.
  void cut_off(pq::Refusal reason, std::string_view other_end);

  /// A random time from `least` to `most`.
  Duration spread(Duration least, Duration most);
  std::uint64_t random() { return random_(); }
  /// For work whose time is modelled and not reported.
  WorkTimes timer() { return WorkTimes(output.stopwatch()); }

  /// The packets and bytes of both directions, and the airtime of each use that was sent.
  Counters counters(bool dialer) const;

  const Tuning tuning;
  Output& output;
  Drops& drops;
  link::Transmission sent;
  link::Transmission received;
  /// For composing a message that is sent at once.
  Bytes scratch;

 private:
  struct Held {
    std::uint64_t peer;
    Bytes packet;
    Use use;
  };

  bool holding_ = false;
  std::vector<Held> held_;
  std::array<Duration, kAirtimeCounters.size()> airtime_{};
  link::Context context_;
  std::shared_ptr<pq::Cipher> cipher_ = pq::make_cipher();
  link::OpenAssembler assembler_;
  std::mt19937_64 random_;
};

/// Not from a seed: whoever could predict the ids could follow a vehicle from link to link.
std::uint32_t draw_link_id();

/// A handshake is bound to its link id, so that it cannot be replayed under another.
Bytes handshake_context(std::uint32_t link);

}  // namespace cipherlane::session
