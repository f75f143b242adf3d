// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/locality.hpp"
#include "cipherlane/he/spec.hpp"
#include "lattice.hpp"

namespace cipherlane::he {

/// What the vehicle keeps of a pad: the coefficients of c0 that it has yet to use, bit-packed.
///
/// Whoever knows one can read the value that it hides, so each is handed out once, and wiped.
class SecretPad {
 public:
  /// Keeps the first `count` coefficients, of `width` bits, and wipes `c0`.
  SecretPad(PadId id, Residues& c0, std::size_t count, unsigned width);
  SecretPad(SecretPad&&) = default;
  SecretPad& operator=(SecretPad&&) = delete;  // It would drop coefficients unwiped.
  ~SecretPad();

  PadId id() const { return id_; }
  /// The position of the next coefficient. It only advances.
  std::size_t offset() const { return offset_; }
  std::size_t remaining() const { return count_ - offset_; }

  void prefetch() const { cipherlane::prefetch(packed_.data() + offset_ * width_ / 8, 64); }

  /// Fills `coefficients` with the next ones. Throws std::logic_error if too few remain.
  void take(Residues& coefficients);

  /// For tests of the wiping.
  ByteView memory() const { return packed_; }

 private:
  PadId id_;
  unsigned width_;
  std::size_t count_;
  std::size_t offset_ = 0;
  Bytes packed_;
};

}  // namespace cipherlane::he
