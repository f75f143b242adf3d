// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "cipherlane/session/call.hpp"
#include "cipherlane/session/port.hpp"

namespace cipherlane::session {

/// The longest wait between two tries, of an ask or of a request.
inline constexpr Duration kLongestBackoff = std::chrono::milliseconds(800);
/// An attempt to join has failed after this long, and four times `Tuning::retry_after`.
inline constexpr Duration kAttemptTimeout = std::chrono::seconds(5);

/// Decides when the packets of one vehicle go on the air that it shares with others.
///
/// A report waits for its slot, and a long message for a turn that the RSU's `Turns` gives. A small
/// packet goes at once, or where packets collide in the time that a call leaves open. The gate
/// knows only what its own vehicle has heard.
class Gate {
 public:
  /// `port` and `rsu` outlive it. `vehicle` tells it from the other gates of its port.
  Gate(Port& port, std::uint64_t peer, std::string_view rsu, std::uint64_t vehicle, Time now);

  /// The id under which it asks, which the next link then has.
  std::uint32_t link_id() const { return link_id_; }
  /// Drops all that waits for a turn. Without a link it takes a new id.
  void set_linked(bool linked);

  /// Asks for a turn for a message that is made only when `take_turn` says so.
  void want(const link::Transmission& message, Time now, bool beacon = false,
            std::uint64_t round = 0);
  /// True once for each turn that is about to begin with nothing to send.
  bool take_turn(Time now);
  /// Whether a turn is wanted or still to come.
  bool busy() const { return wanted_ > 0 || turn_.prepare_at != kNever || !long_.empty(); }
  Time turn_end() const { return turn_.end; }

  struct Beacon {
    Bytes bytes;
    Time heard_at;
  };
  /// The latest that was heard without a link, once.
  std::optional<Beacon> take_beacon();

  /// The packets of reports and repairs that follow go at this time, or `within` so long after it.
  void set_slot(Time slot, Duration within) {
    slot_ = slot;
    within_ = within;
  }
  void put(ByteView packet, Use use, Time now);

  bool has_heard_call() const { return has_heard_call_; }
  /// Whether an open broadcast could matter to it.
  bool listens() const { return !linked_ || wanted_ > 0 || port_.tuning.air.collides(); }
  /// Takes a packet of a beacon or a call. False if it is a reply, which is for the dialer.
  bool handle_open(ByteView packet, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

 private:
  struct Held {
    Bytes packet;
    Use use;
    Time slot;
  };
  struct Turn {
    Time prepare_at = kNever;
    Time start;
    Time end;
    std::size_t packets = 0;  ///< That may still be sent.
  };

  void handle_call(const Call& call, Time now);
  void ask_for(std::size_t packets, std::size_t bytes_each, Time now);
  void send_due(Time now);
  void send_ask(Time now);
  int quick_asks() const { return port_.tuning.air.collides() ? 2 : 8; }
  Time next_small() const;
  bool may_send_small(Time now) const;

  Port& port_;
  std::uint64_t peer_;
  std::string_view rsu_;
  std::uint64_t vehicle_;
  std::uint32_t link_id_ = draw_link_id();
  bool linked_ = false;
  bool has_heard_call_ = false;
  std::optional<Beacon> beacon_;

  Ask ask_;
  std::size_t wanted_ = 0;  ///< Packets that have no turn yet.
  Time ask_at_ = kNever;
  bool has_asked_ = false;
  int asks_ = 0;  ///< Since the last answer, as is the next.
  Time asking_since_;
  Time wanted_since_;
  Turn turn_;

  // These four are for small packets where packets collide.
  Time open_at_ = kNever;  ///< The time that was chosen for them.
  Time open_from_;
  Time open_until_;  ///< The last that could be chosen after the latest call.
  Time silent_at_;   ///< From then on it waits for no call.

  Time slot_;
  Duration within_{};
  std::deque<Held> long_;
  std::vector<Held> small_;
  std::vector<Held> slotted_;
};

}  // namespace cipherlane::session
