// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/he/spec.hpp"
#include "lattice.hpp"

namespace cipherlane::he {

/// Checks that the Spec's sums fit the small ring, and makes its context.
Lattice small_lattice(const Spec& spec);

/// How `stream` and `compact` turn values into plaintexts of the small ring, and its coefficients
/// modulo q into words modulo 2^width and back. docs/explanation/encryption.md derives the width.
///
/// A ciphertext travels as the n words of c1 and then the few of c0 that decryption reads.
class WordCode {
 public:
  /// Throws a ConfigError if no width would make sums exact.
  WordCode(const Spec& spec, const Ring& ring, std::size_t fields);

  std::size_t dimension() const { return dimension_; }
  std::size_t fields() const { return fields_; }
  std::size_t slots() const { return slots_; }
  unsigned width() const { return width_; }
  std::size_t c0_words() const { return is_ckks(spec_.scheme) ? 2 * slots_ : fields_; }
  std::size_t packed_bytes() const;

  Slots encode(const Values& values) const { return encode(values, spec_.max_value / 2.0); }
  /// Like `encode`, for what is no report, and so is not centred.
  Slots encode_noise(const Values& noise) const { return encode(noise, 0); }
  /// The sums in a decrypted sum of `count` reports.
  Values decode(const Slots& slots, std::uint32_t count) const;

  /// BFV: turns a coefficient of an encrypted zero's c0 into that of an encrypted `value`.
  std::uint64_t add_value(std::uint64_t coefficient, std::int64_t value) const;
  std::uint64_t to_word(std::uint64_t coefficient) const;

  /// Appends `packed_bytes()` bytes.
  void round(const Coefficients& ciphertext, Bytes& out) const;
  /// The nearest ciphertext modulo q, with zeros where c0 was dropped.
  Coefficients lift(ByteView packed) const;

 private:
  Slots encode(const Values& values, double centre) const;
  std::size_t c0_position(std::size_t word) const;
  std::uint64_t from_word(std::uint64_t word) const;

  Spec spec_;
  std::size_t dimension_;
  std::uint64_t q_;
  std::uint64_t t_;
  std::size_t fields_;
  std::size_t slots_;
  unsigned width_ = 0;
  std::uint64_t reciprocal_ = 0;  ///< Of q, scaled. A division is slow, and its time varies.
  std::uint64_t t_inverse_ = 0;   ///< BGV only.
  double gain_ = 0;               ///< CKKS only: what one step of a value is in its slot.
};

}  // namespace cipherlane::he
