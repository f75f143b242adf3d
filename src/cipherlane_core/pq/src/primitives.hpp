// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/pq/secret.hpp"

namespace cipherlane::pq {

inline constexpr std::size_t kDigestBytes = 32;
using Digest = std::array<std::uint8_t, kDigestBytes>;

Digest sha256(ByteView bytes);
/// SHA-256 of the fields, each after its u32 length, so that no boundary can move.
Digest hash_fields(std::initializer_list<ByteView> fields);
Digest hmac_sha256(ByteView key, ByteView message);
Secret hkdf_extract(ByteView salt, ByteView material);
Secret hkdf_expand(ByteView key, ByteView info, std::size_t size);

bool equal_in_constant_time(ByteView a, ByteView b);

inline Secret to_secret(ByteView bytes) { return Secret(bytes.to_bytes()); }

}  // namespace cipherlane::pq
