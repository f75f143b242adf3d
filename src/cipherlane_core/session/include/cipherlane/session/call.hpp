// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/time.hpp"

// The two messages by which a listener shares out the air for long messages.

namespace cipherlane::session {

/// A dialer asks for a turn to send.
struct Ask {
  std::uint16_t packets = 0;
  std::uint16_t bytes_each = 0;
  bool wants_beacon = false;
  /// A round that is to wait for the dialer's first report, or 0.
  std::uint64_t round = 0;
  Duration waited{};  ///< Since it first wanted this turn.

  Bytes encode() const;
  static std::optional<Ask> decode(Reader& reader);
};

/// Whom an ask came from, if it is to be believed.
struct Asker {
  std::uint32_t link = 0;
  bool linked = false;
  std::uint64_t peer = 0;
};

/// The listener's answer to all who have asked. Its times count from when it is heard, so a dialer
/// needs no clock for them.
struct Call {
  static constexpr std::size_t kTurnBytes = 10;
  static constexpr std::size_t kMostAnswers = 16;

  struct Turn {
    std::uint32_t link = 0;
    Duration after{};
    /// With none, the dialer is in the queue, and asks again `after` if no turn has come.
    std::uint16_t packets = 0;
  };

  /// Between these two, anyone may send a small packet.
  Duration opens{};
  Duration closes{};
  std::vector<Turn> turns;
  /// Just before `opens`, each of these links in turn has the air for one small packet.
  std::vector<std::uint32_t> answers{};

  Bytes encode() const;
  static std::optional<Call> decode(Reader& reader);
};

}  // namespace cipherlane::session
