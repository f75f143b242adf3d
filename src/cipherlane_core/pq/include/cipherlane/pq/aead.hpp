// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "cipherlane/base/bytes.hpp"

namespace cipherlane::pq {

/// OpenSSL's state for AES-256-GCM, for one thread at a time. Thousands of links may share one: it
/// takes less time to expand a key again than to fetch a kilobyte for each link from memory.
struct Cipher;
std::shared_ptr<Cipher> make_cipher();

/// AES-256-GCM for one direction of one link. A packet allocates nothing.
///
/// **Never seal two different packets under one number.** Refusing a number that was already opened
/// is the caller's job.
class Aead {
 public:
  static constexpr std::size_t kKeyBytes = 44;  ///< the AES key, then the IV
  static constexpr std::size_t kTagBytes = 16;

  /// `key` is `SessionKeys::send` or `SessionKeys::receive`.
  explicit Aead(ByteView key, std::shared_ptr<Cipher> cipher = make_cipher());
  Aead(Aead&&) noexcept = default;
  Aead& operator=(Aead&&) = delete;
  /// Wipes the key, in the cipher too.
  ~Aead();

  /// Writes `plain.size() + kTagBytes` bytes to `out`, which is `plain.data()` or does not overlap.
  /// `header` is authenticated and not encrypted.
  void seal(std::uint64_t number, ByteView header, ByteView plain, std::uint8_t* out);

  /// Writes `sealed.size() - kTagBytes` bytes to `out`, which is `sealed.data()` or does not
  /// overlap. Returns false for a forged or cut packet, and zeroes what it wrote.
  [[nodiscard]] bool open(std::uint64_t number, ByteView header, ByteView sealed,
                          std::uint8_t* out);

 private:
  void crypt(bool encrypt, std::uint64_t number, ByteView header, ByteView in, std::uint8_t* out);

  std::shared_ptr<Cipher> cipher_;
  std::array<std::uint8_t, kKeyBytes> key_{};
};

}  // namespace cipherlane::pq
