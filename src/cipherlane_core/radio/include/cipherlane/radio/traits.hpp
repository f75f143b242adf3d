// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include "cipherlane/base/time.hpp"

namespace cipherlane::radio {

/// What any radio can say about itself before it carries a packet. The roles fit their timers and
/// their parity to this, so a radio that cannot know a figure gives the one to plan for.
struct Traits {
  std::size_t mtu{};       ///< The largest packet, in bytes.
  double bit_rate_mbps{};  ///< Of the air around one RSU; 0 for no limit.
  double overhead_us{};    ///< The airtime of a packet beyond its bytes.
  double delay_ms{};       ///< In one direction, once a packet has had its airtime.
  double jitter_ms{};      ///< The most by which the delay may be longer.
  double loss{};           ///< The share of packets that do not arrive.
  /// No packet within the MTU is ever lost or delayed, so hosts go round the radio.
  bool transparent{};
  /// Above 0 if packets that start together collide, so that reports need a slot each. It takes the
  /// place of `overhead_us` in the length of a slot.
  double slot_overhead_us{};

  /// Above 0 if the air is a grid. A slot is then a whole number of these steps.
  double step_us{};
  /// Above 0 if the radio chooses by itself when to send a report, within this long. Reports are
  /// then handed over at the start of a round, and only their repeats get slots.
  double window_ms{};

  /// A broadcast takes air for each vehicle, so what only a few need is better sent to them alone.
  bool copies_broadcasts{};

  bool collides() const { return slot_overhead_us > 0; }

  /// For how long `packets` of `bytes` in all hold the air.
  Duration airtime(std::size_t bytes, std::size_t packets = 1) const {
    const double bits_us = bit_rate_mbps > 0 ? 8 * static_cast<double>(bytes) / bit_rate_mbps : 0;
    return from_seconds((bits_us + overhead_us * static_cast<double>(packets)) / 1e6);
  }
};

}  // namespace cipherlane::radio
