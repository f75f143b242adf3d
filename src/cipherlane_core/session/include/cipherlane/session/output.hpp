// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/link/config.hpp"

namespace cipherlane::session {

/// Vehicles dial RSUs over the air. RSUs dial the TMC over the backhaul.
enum class Hop { kAir, kBackhaul };

/// The peer to which a listener sends a broadcast.
inline constexpr std::uint64_t kEveryPeer = UINT64_MAX;

/// Why a packet or a message was dropped that the link layer had let through.
struct Drop {
  static constexpr DropReason kUnknownLink = "unknown_link";
  /// A handshake under the id of someone else's link.
  static constexpr DropReason kLinkInUse = "link_in_use";
  static constexpr DropReason kTooManyLinks = "too_many_links";
  static constexpr DropReason kMalformedMessage = "malformed_message";
};

/// A step in the life of a link. LinkEvent.msg describes the steps and the fields.
struct LinkEvent {
  enum class Step { kEstablished = 1, kResumed, kFailed, kLost, kJoined, kLeft, kAbandoned };

  Step step = Step::kEstablished;
  Hop hop = Hop::kAir;
  bool dialer = false;
  std::string_view rsu;
  std::uint32_t link = 0;
  Duration duration{};
  link::Transmission traffic{};
  std::uint32_t retries = 0;
  Duration outage{};
  const WorkTimes* times = nullptr;  ///< Null for a step that is not the end of an attempt.
};

/// A ping and its answer, at the dialing end. ClockReading.msg describes the fields.
struct ClockReading {
  Hop hop = Hop::kAir;
  std::string_view rsu;
  std::uint32_t link = 0;
  Time sent;
  Time remote;
  Time received;
  Duration applied{};
};

/// Where a role puts what it gives back. It calls these from inside its `handle_*` functions, so
/// that no packet is copied or queued. They must not call the role.
class Output {
 public:
  virtual ~Output() = default;

  /// At the dialing end `peer` is the index of a site, or 0 for the TMC. At the listening end it is
  /// the number that came with the other end's packets.
  virtual void send(Hop hop, std::uint64_t peer, ByteView packet) = 0;
  /// The same for what a vehicle says in each round. A radio may choose when to send it,
  /// `within` so long.
  virtual void send_report(Hop hop, std::uint64_t peer, ByteView packet, Duration /*within*/) {
    send(hop, peer, packet);
  }
  virtual void link_event(const LinkEvent& event) = 0;
  virtual void clock_read(const ClockReading& /*reading*/) {}
  /// Something that the user should put right. It may recur often: `subject` tells which are alike.
  virtual void warn(std::string_view subject, std::string_view text) = 0;
  virtual Stopwatch& stopwatch() = 0;
  /// Whether all stations are known to have the same clock, as in a simulation.
  virtual bool shares_clock() const { return false; }
};

/// Totals by name, for RoleStatus.msg.
using Counters = std::map<std::string_view, std::uint64_t>;

}  // namespace cipherlane::session
