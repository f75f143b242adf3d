// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "cipherlane/link/packet.hpp"

namespace cipherlane::link {

std::uint32_t crc32c(ByteView bytes);

/// Replaces `packet` with the header, the frame and the tag. A null `protection` means CRC32C.
void seal_packet(const Header& header, ByteView frame, Protection* protection, Bytes& packet);

/// The frame of a packet that `peek` took, if its CRC32C is right.
std::optional<ByteView> checked_frame(ByteView packet, Drops& drops);

/// The frame of a packet that `peek` took, decrypted into `buffer`, if it is authentic.
std::optional<ByteView> decrypted_frame(ByteView packet, std::uint32_t number,
                                        Protection& protection, Bytes& buffer, Drops& drops);

}  // namespace cipherlane::link
