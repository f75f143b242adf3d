// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cipherlane/base/bytes.hpp"

namespace cipherlane::pq {

/// AES-256-GCM for one direction of one link. The key is expanded once, and a packet allocates
/// nothing. One thread at a time.
///
/// **Never seal two different packets under one number.** Refusing a number that was already opened
/// is the caller's job.
class Aead {
 public:
  static constexpr std::size_t kKeyBytes = 44;  ///< the AES key, then the IV
  static constexpr std::size_t kTagBytes = 16;

  /// `key` is `SessionKeys::send` or `SessionKeys::receive`.
  explicit Aead(ByteView key);
  Aead(Aead&&) noexcept;
  Aead& operator=(Aead&&) noexcept;
  ~Aead();

  /// Writes `plain.size() + kTagBytes` bytes to `out`, which is `plain.data()` or does not overlap.
  /// `header` is authenticated and not encrypted.
  void seal(std::uint64_t number, ByteView header, ByteView plain, std::uint8_t* out);

  /// Writes `sealed.size() - kTagBytes` bytes to `out`, which is `sealed.data()` or does not
  /// overlap. Returns false for a forged or cut packet, and zeroes what it wrote.
  [[nodiscard]] bool open(std::uint64_t number, ByteView header, ByteView sealed,
                          std::uint8_t* out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::pq
