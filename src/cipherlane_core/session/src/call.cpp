// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/session/call.hpp"

#include <algorithm>

namespace cipherlane::session {
namespace {

using std::chrono::microseconds;

/// No honest time comes near it, and a forged one then stalls a dialer for no longer.
constexpr microseconds kFurthest = std::chrono::seconds(4);

std::uint32_t to_us(Duration span) {
  return static_cast<std::uint32_t>(
      std::min(std::chrono::ceil<microseconds>(span), kFurthest).count());
}

Duration read_us(Reader& reader) { return std::min(microseconds(reader.u32()), kFurthest); }

}  // namespace

Bytes Ask::encode() const {
  Bytes body;
  Writer(body).u16(packets).u16(bytes_each).u8(wants_beacon ? 1 : 0).u64(round);
  return body;
}

std::optional<Ask> Ask::decode(Reader& reader) {
  const Ask ask{reader.u16(), reader.u16(), reader.u8() != 0, reader.u64()};
  return reader.done() && ask.packets > 0 ? std::optional(ask) : std::nullopt;
}

Bytes Call::encode() const {
  Bytes body;
  Writer writer(body);
  writer.u32(to_us(open));
  for (const Turn& turn : turns) {
    writer.u32(turn.link).u32(to_us(turn.after)).u16(turn.packets);
  }
  return body;
}

std::optional<Call> Call::decode(Reader& reader) {
  Call call{read_us(reader), {}};
  while (reader.remaining() > 0) {
    call.turns.push_back({reader.u32(), read_us(reader), reader.u16()});
  }
  return reader.ok() ? std::optional(std::move(call)) : std::nullopt;
}

}  // namespace cipherlane::session
