// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "cipherlane/base/bytes.hpp"

namespace cipherlane::pq {

/// Bytes that are wiped when they are replaced or destroyed. It never grows, so that it leaves no
/// copy behind.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::size_t size) : bytes_(size) {}
  /// Takes over the buffer itself.
  explicit Secret(Bytes&& bytes) : bytes_(std::move(bytes)) {}
  Secret(const Secret&) = default;
  Secret(Secret&&) noexcept = default;
  Secret& operator=(Secret other) noexcept {
    bytes_.swap(other.bytes_);
    return *this;
  }
  ~Secret();

  std::uint8_t* data() { return bytes_.data(); }
  const std::uint8_t* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }
  operator ByteView() const { return bytes_; }

 private:
  Bytes bytes_;
};

/// From OpenSSL's generator. No seed reaches it.
Bytes random_bytes(std::size_t count);
std::uint64_t random_u64();

}  // namespace cipherlane::pq
