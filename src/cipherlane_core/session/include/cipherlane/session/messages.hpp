// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstddef>
#include <cstdint>

#include "cipherlane/base/codec.hpp"

/// A session is the life of a link: its handshake, its heartbeats and its end. Every role talks
/// through this layer, by a `Dialer` or a `Listener`.
namespace cipherlane::session {

/// The first byte of a message. The roles number their own messages from 32.
enum class Type : std::uint8_t {
  // Open: before there is a link.
  kProbe = 1,
  kBeacon = 2,
  kRequest = 3,
  kReply = 4,
  // Open: turns on a shared medium.
  kAsk = 5,
  kCall = 6,
  // Sealed: the upkeep of any link.
  kPing = 16,
  kHeartbeat = 17,
  kClose = 18,
  kWelcome = 19,
};

inline constexpr std::size_t kTypeBytes = 1;

/// Empties `buffer` and starts a message in it.
template <typename AnyType>
Writer compose(Bytes& buffer, AnyType type) {
  buffer.clear();
  Writer writer(buffer);
  writer.u8(static_cast<std::uint8_t>(type));
  return writer;
}

inline Type read_type(Reader& reader) { return static_cast<Type>(reader.u8()); }

}  // namespace cipherlane::session
