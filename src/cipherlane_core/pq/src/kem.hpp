// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/pq/secret.hpp"
#include "cipherlane/pq/suite.hpp"

namespace cipherlane::pq {

/// A key encapsulation mechanism. It has no state, so any thread may use it.
///
/// Callers pass public keys and ciphertexts of exactly the stated size. Their content may be
/// anything: what cannot be used gives nothing, or a secret that matches no other.
class Kem {
 public:
  /// The secret half of a key pair, which is wiped with it.
  class SecretKey {
   public:
    virtual ~SecretKey() = default;
    virtual std::optional<Secret> decapsulate(ByteView ciphertext) const = 0;
  };
  struct KeyPair {
    Bytes public_key;
    std::unique_ptr<SecretKey> secret_key;
  };
  struct Encapsulation {
    Bytes ciphertext;
    Secret secret;
  };

  Kem(std::size_t public_key_size, std::size_t ciphertext_size)
      : public_key_bytes(public_key_size), ciphertext_bytes(ciphertext_size) {}
  virtual ~Kem() = default;

  virtual KeyPair generate() const = 0;
  virtual std::optional<Encapsulation> encapsulate(ByteView public_key) const = 0;

  const std::size_t public_key_bytes;
  const std::size_t ciphertext_bytes;
};

/// By its name in `Suite::kems`. Null if this build of liboqs lacks it.
std::unique_ptr<Kem> make_kem(std::string_view name);

/// "X25519", "P-256" or "RSA-2048", from OpenSSL. Null for any other name.
std::unique_ptr<Kem> make_classical_kem(std::string_view name);

/// A suite's KEMs as one: their keys, ciphertexts and secrets, each joined in the suite's order.
/// Null for the suite `none` and for one that is unavailable. It lives as long as the program.
const Kem* kem_of(const Suite& suite);

/// `first` and `second` as one KEM. Null if either is.
std::unique_ptr<Kem> join_kems(std::unique_ptr<Kem> first, std::unique_ptr<Kem> second);

}  // namespace cipherlane::pq
