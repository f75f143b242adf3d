// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmpxx.h>

#include <cstddef>

/// The two partially homomorphic schemes, by their textbook formulas. They are here to be measured:
/// they do not run in constant time, and wipe nothing. Primes and randomness are OpenSSL's.
///
/// An object is a new key pair. `combine` does to ciphertexts what `combine_plain` does to values.
namespace cipherlane::studies::schemes {

/// The strength of a modulus to be factored, or of a group for logarithms, by NIST SP 800-57.
int classical_security_bits(int modulus_bits);

/// Adds modulo n.
class Paillier {
 public:
  using Ciphertext = mpz_class;
  static constexpr const char* kOperation = "add";

  explicit Paillier(int modulus_bits);

  Ciphertext encrypt(const mpz_class& value) const;
  mpz_class decrypt(const Ciphertext& ciphertext) const;
  Ciphertext combine(const Ciphertext& a, const Ciphertext& b) const;
  mpz_class combine_plain(const mpz_class& a, const mpz_class& b) const;
  std::size_t ciphertext_bytes() const;

 private:
  mpz_class n_, n_squared_, lambda_, mu_;
};

/// Multiplies values from 1 to (p - 1) / 2, modulo p and up to the sign, in a group of RFC 3526.
///
/// A ciphertext shows whether its value is a square. So of the value and its negative, the one that
/// is a square is encrypted.
class ElGamal {
 public:
  struct Ciphertext {
    mpz_class c1, c2;
  };
  static constexpr const char* kOperation = "multiply";

  /// Throws a ConfigError unless the modulus has 2,048 or 3,072 bits.
  explicit ElGamal(int modulus_bits);

  Ciphertext encrypt(const mpz_class& value) const;
  mpz_class decrypt(const Ciphertext& ciphertext) const;
  Ciphertext combine(const Ciphertext& a, const Ciphertext& b) const;
  mpz_class combine_plain(const mpz_class& a, const mpz_class& b) const;
  std::size_t ciphertext_bytes() const;

 private:
  mpz_class without_sign(const mpz_class& residue) const;

  mpz_class p_, order_, x_, h_;
};

}  // namespace cipherlane::studies::schemes
