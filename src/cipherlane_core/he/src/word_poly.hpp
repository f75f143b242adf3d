// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/he/spec.hpp"

namespace cipherlane::he {

/// A polynomial modulo X^n + 1 with coefficients modulo 2^width.
///
/// Coefficients sit in 32-bit lanes where they fit, else in 64-bit lanes. Lanes wrap at a multiple
/// of 2^width, so sums need no reduction until they are read.
class WordPoly {
 public:
  /// Zero.
  WordPoly(std::size_t size, unsigned width);

  /// Takes the first `size` words of `packed`.
  void unpack(ByteView packed);

  /// Adds `other` times X^(-offset), which brings its coefficient `offset` to position 0. `other`
  /// is another polynomial of the same size and width, and `offset` is at most the size.
  void add_rotated(const WordPoly& other, std::size_t offset);

  std::size_t size() const { return narrow_.size() + wide_.size(); }
  unsigned width() const { return width_; }
  std::uint64_t operator[](std::size_t index) const;
  bool operator==(const WordPoly& other) const;

 private:
  unsigned width_;
  std::vector<std::uint32_t> narrow_;  ///< One of these two is empty.
  std::vector<std::uint64_t> wide_;
};

/// What the RSU keeps of a pad.
struct StoredPad {
  PadId id;
  WordPoly c1;
};

}  // namespace cipherlane::he
