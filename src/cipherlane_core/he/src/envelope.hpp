// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/he/context.hpp"

// What wraps every pad, report and sum: a byte of version and kind, the body, and a checksum.
//
// A damaged ciphertext still decrypts, to garbage, and so does one under another key. The checksum
// starts from the key's fingerprint and catches both accidents. Stopping forgery is the link's job.

namespace cipherlane::he {

/// The format's version is in the high four bits.
enum class Kind : std::uint8_t { kPad = 0x11, kReport = 0x12, kSum = 0x13 };

inline constexpr std::size_t kChecksumBytes = 4;
inline constexpr std::size_t kEnvelopeBytes = 1 + kChecksumBytes;
/// A sum's body starts with the fingerprint, the number of fields (u8) and of reports (u32).
inline constexpr std::size_t kSumHeaderBytes = sizeof(Fingerprint) + 1 + 4;

/// Starts a message that will be `size` bytes long once the body is appended and it is sealed.
Bytes begin_message(Kind kind, std::size_t size);
void seal(const Fingerprint& fingerprint, Bytes& message);

/// The body, if the message is of this kind, exactly `size` bytes long, and intact.
std::optional<ByteView> unseal(Kind kind, const Fingerprint& fingerprint, ByteView message,
                               std::size_t size);

}  // namespace cipherlane::he
