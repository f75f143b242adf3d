// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

namespace cipherlane::link {

/// Why the link layer dropped a packet or a message.
enum class Drop {
  // A packet that came in.
  kForeign,               ///< does not start with the magic bytes
  kOtherVersion,          ///< of a wire format version that is not ours
  kTruncated,             ///< too short for a header and a tag
  kMisdirected,           ///< of another kind or link than its receiver takes
  kBadChecksum,           ///< fails the CRC32C of the packet, or of the open message it completes
  kBadTag,                ///< fails authentication
  kReplayed,              ///< its packet number was seen before
  kTooOld,                ///< its packet number is behind the replay window
  kMalformed,             ///< of an unknown kind, or intact with a frame that makes no sense
  kInconsistentFragment,  ///< disagrees with earlier fragments about the shape of the message
  // A message that was coming in.
  kTooLarge,           ///< larger than `Config::largest_message`; also when sending
  kReassemblyTimeout,  ///< no new fragment came for `Config::reassembly_timeout`
  kReassemblyEvicted,  ///< made room for a newer one
  kReassemblyMemory,   ///< did not fit `Config::reassembly_bytes`
  // A message that was going out.
  kQueueFull,         ///< did not fit `Config::queue_bytes`, or made room for an urgent one
  kExpired,           ///< expired with some of it still to send
  kUnconfirmed,       ///< was sent, and forgotten before the peer confirmed it
  kNumbersExhausted,  ///< the endpoint has used its last packet number
};

std::string_view name(Drop reason);

}  // namespace cipherlane::link
