// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"

namespace cipherlane::link {

// docs/reference/wire-format/packets.md specifies the bytes.
inline constexpr std::uint8_t kWireVersion = 2;
inline constexpr std::size_t kHeaderSize = 12;
inline constexpr std::size_t kChecksumSize = 4;
inline constexpr std::size_t kMaxTagSize = 32;

/// The link id of a broadcast. No link has it.
inline constexpr std::uint32_t kEveryLink = 0;

enum class Kind : std::uint8_t {
  kOpen = 0,    ///< from `split_open`, for an `OpenAssembler`
  kSealed = 1,  ///< from one `Endpoint` to another, with or without a `Protection`
};

struct Header {
  Kind kind;
  std::uint32_t link_id;
  std::uint32_t number;
};

/// Reads the header, to route a packet; nothing in it is authenticated yet. Where there is none,
/// counts the reason.
std::optional<Header> peek(ByteView packet, Drops& drops);

/// The AEAD of one end of a link, with a key for each direction. `out` never overlaps an input.
class Protection {
 public:
  virtual ~Protection() = default;

  /// From `kChecksumSize` to `kMaxTagSize`.
  virtual std::size_t tag_size() const = 0;
  /// Writes `plaintext.size() + tag_size()` bytes. No `number` is ever given twice.
  virtual void seal(std::uint64_t number, ByteView header, ByteView plaintext,
                    std::uint8_t* out) = 0;
  /// Writes `sealed.size() - tag_size()` bytes, and tells whether they are authentic.
  virtual bool open(std::uint64_t number, ByteView header, ByteView sealed, std::uint8_t* out) = 0;
};

}  // namespace cipherlane::link
