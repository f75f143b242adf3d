// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/pq/suite.hpp"
#include "cipherlane/radio/traits.hpp"
#include "cipherlane/session/output.hpp"

namespace cipherlane::session {

struct Handshake {
  const pq::Suite* suite = nullptr;
  const pq::SignatureScheme* signature = nullptr;
  Duration freshness{};
  Duration rotation{};
};

/// The limits and timers of one hop, which all follow from the scenario.
struct Tuning {
  Hop hop = Hop::kAir;
  Handshake handshake;
  link::Config sealed;
  link::Config open;
  std::size_t tag_bytes = 0;
  std::size_t max_links = 0;
  /// The first wait for an answer to a handshake message or a question.
  Duration retry_after{};
  /// Between two readings of the other end's clock.
  Duration clock_interval{};
  link::Transmission beacon;
  link::Transmission request;
  /// Of one sender; 0 for no limit.
  double bytes_per_second = 0;
  /// The medium, as its radio describes it.
  radio::Traits air;
  /// The longest that the slots of a round may keep an RSU from calling.
  Duration slots_within{};
  /// A vehicle that has waited so long for its turn is in range by now.
  Duration long_wait{};

  Duration airtime(const link::Transmission& sent) const {
    return air.airtime(sent.bytes, sent.packets);
  }
  /// Of a packet such as a ping or an answer to one.
  Duration small_airtime() const { return air.airtime(50); }
  Duration delay() const { return from_seconds(air.delay_ms / 1e3); }

  /// Where packets collide and take long to arrive, a turn cannot wait for answers. They then go
  /// with the RSU's next call, and in the time that it leaves open.
  bool answers_wait() const { return air.collides() && air.delay_ms > 0; }

  bool repairs() const {
    return sealed.recovery == link::Recovery::kNack || sealed.recovery == link::Recovery::kFecNack;
  }
  link::Transmission plan(std::size_t message_bytes) const {
    return link::plan_transmission(sealed, message_bytes, tag_bytes);
  }
  /// After this a message of that size, with its repairs, is not going to arrive.
  Duration patience(std::size_t message_bytes) const {
    const double sending = bytes_per_second > 0 ? message_bytes / bytes_per_second : 0;
    return from_seconds(3 * sending) + (repairs() ? 10 : 1) * retry_after;
  }
};

}  // namespace cipherlane::session
