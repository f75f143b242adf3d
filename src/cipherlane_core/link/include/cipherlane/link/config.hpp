// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <string_view>

#include "cipherlane/base/time.hpp"

namespace cipherlane::link {

/// How a message of several fragments survives loss. A one-packet message is never repaired.
enum class Recovery { kNone, kNack, kFec, kFecNack };

/// From "none", "nack", "fec" or "fec+nack". Throws `ConfigError` for any other text.
Recovery parse_recovery(std::string_view text);

/// The settings of `Context`, `split_open` and `OpenAssembler`. Set every field.
struct Config {
  std::size_t mtu{};  ///< bytes of a whole packet, 256 to 65,000
  Recovery recovery{};
  double expected_loss{};  ///< sets the parity; at least 0 and under 1
  double pace_mbps{};      ///< of each endpoint; 0 for no pacing
  /// A guess, above zero. A receiver waits a quarter of it for stragglers before it asks for a
  /// repair, and a sender waits twice it for an answer.
  Duration round_trip{};
  Duration reassembly_timeout{};   ///< counts from the last new fragment
  std::size_t largest_message{};   ///< in either direction; at most 64 MiB
  std::size_t max_reassemblies{};  ///< open at once in one endpoint, or in one `OpenAssembler`
  /// The memory of all reassemblies of one `Context`, or of one `OpenAssembler`. At least twice
  /// `largest_message`.
  std::size_t reassembly_bytes{};
  /// What one endpoint may hold to send or to repair. An empty queue takes any one message.
  std::size_t queue_bytes{};
};

/// Throws `ConfigError` if a field is out of range.
void validate(const Config& config);

/// The first transmission of a message, parity included.
struct Transmission {
  std::size_t packets = 0;
  std::size_t bytes = 0;  ///< of whole packets: the UDP payload
};

}  // namespace cipherlane::link
