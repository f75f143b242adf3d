// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <memory>

#include "cipherlane/base/bytes.hpp"

namespace cipherlane::studies {

/// Encrypts broadcasts for a group that shares one fresh key, or one key pair.
class Cipher {
 public:
  virtual ~Cipher() = default;

  virtual Bytes encrypt(ByteView payload) = 0;
  /// `size` is that of the payload. Throws, or gives other bytes, if the message is damaged.
  virtual Bytes decrypt(ByteView message, std::size_t size) = 0;
};

std::unique_ptr<Cipher> make_plain();
/// AES-256-GCM.
std::unique_ptr<Cipher> make_aes();
/// ECIES: a new P-256 key for each message, HKDF and AES-256-GCM.
std::unique_ptr<Cipher> make_ecc();
/// RSA-2048 with OAEP, block by block.
std::unique_ptr<Cipher> make_rsa();
/// BFV in OpenFHE's own serialization, filled up with zeros to `message_bytes`.
std::unique_ptr<Cipher> make_general_he(std::size_t message_bytes);
/// The core's `compact` BFV, with a byte in each field and room to add `capacity` messages.
std::unique_ptr<Cipher> make_compact(std::size_t payload_bytes, std::size_t capacity);

}  // namespace cipherlane::studies
