// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "partial.hpp"

#include <openssl/bn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "cipherlane/base/error.hpp"
#include "cipherlane/pq/secret.hpp"

namespace cipherlane::studies::schemes {
namespace {

using Bignum = std::unique_ptr<BIGNUM, decltype(&BN_clear_free)>;

/// In the groups of RFC 3526 it generates the squares.
constexpr int kGenerator = 2;

std::size_t bytes_in(const mpz_class& number) {
  return (mpz_sizeinbase(number.get_mpz_t(), 2) + 7) / 8;
}

mpz_class from_bytes(const Bytes& bytes) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), bytes.size(), 1, 1, 0, 0, bytes.data());
  return number;
}

mpz_class from_openssl(const Bignum& number) {
  Bytes bytes(BN_num_bytes(number.get()));
  BN_bn2bin(number.get(), bytes.data());
  return from_bytes(bytes);
}

/// From 1 to `bound` - 1. Sixteen bytes more than it needs leave a bias under 2^-128.
mpz_class random_below(const mpz_class& bound) {
  return from_bytes(pq::random_bytes(bytes_in(bound) + 16)) % (bound - 1) + 1;
}

/// Its two top bits are set, so the product of two has twice the bits.
mpz_class random_prime(int bits) {
  const Bignum prime(BN_new(), BN_clear_free);
  if (!prime || BN_generate_prime_ex(prime.get(), bits, 0, nullptr, nullptr, nullptr) != 1) {
    throw std::runtime_error("OpenSSL made no prime of " + std::to_string(bits) + " bits");
  }
  return from_openssl(prime);
}

mpz_class standard_prime(int bits) {
  if (bits != 2048 && bits != 3072) {
    throw ConfigError("modulus_bits: " + std::to_string(bits) + " is not one of 2048, 3072");
  }
  const auto get = bits == 2048 ? BN_get_rfc3526_prime_2048 : BN_get_rfc3526_prime_3072;
  return from_openssl(Bignum(get(nullptr), BN_clear_free));
}

/// A negative exponent inverts.
mpz_class power(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus) {
  mpz_class result;
  mpz_powm(result.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return result;
}

}  // namespace

int classical_security_bits(int modulus_bits) { return BN_security_bits(modulus_bits, -1); }

Paillier::Paillier(int modulus_bits) {
  const mpz_class p = random_prime(modulus_bits / 2);
  const mpz_class q = random_prime(modulus_bits / 2);
  n_ = p * q;
  n_squared_ = n_ * n_;
  lambda_ = lcm(p - 1, q - 1);
  mu_ = power(lambda_, -1, n_);
}

Paillier::Ciphertext Paillier::encrypt(const mpz_class& value) const {
  // With g = n + 1, g^value is 1 + value n.
  return (1 + value * n_) * power(random_below(n_), n_, n_squared_) % n_squared_;
}

mpz_class Paillier::decrypt(const Ciphertext& ciphertext) const {
  return (power(ciphertext, lambda_, n_squared_) - 1) / n_ * mu_ % n_;
}

Paillier::Ciphertext Paillier::combine(const Ciphertext& a, const Ciphertext& b) const {
  return a * b % n_squared_;
}

mpz_class Paillier::combine_plain(const mpz_class& a, const mpz_class& b) const {
  return (a + b) % n_;
}

std::size_t Paillier::ciphertext_bytes() const { return bytes_in(n_squared_); }

ElGamal::ElGamal(int modulus_bits)
    : p_(standard_prime(modulus_bits)),
      order_((p_ - 1) / 2),
      x_(random_below(order_)),
      h_(power(kGenerator, x_, p_)) {}

ElGamal::Ciphertext ElGamal::encrypt(const mpz_class& value) const {
  const bool square = mpz_legendre(value.get_mpz_t(), p_.get_mpz_t()) == 1;
  const mpz_class element = square ? value : mpz_class(p_ - value);
  const mpz_class y = random_below(order_);
  return {power(kGenerator, y, p_), element * power(h_, y, p_) % p_};
}

mpz_class ElGamal::decrypt(const Ciphertext& ciphertext) const {
  return without_sign(ciphertext.c2 * power(ciphertext.c1, -x_, p_) % p_);
}

ElGamal::Ciphertext ElGamal::combine(const Ciphertext& a, const Ciphertext& b) const {
  return {a.c1 * b.c1 % p_, a.c2 * b.c2 % p_};
}

mpz_class ElGamal::combine_plain(const mpz_class& a, const mpz_class& b) const {
  return without_sign(a * b % p_);
}

std::size_t ElGamal::ciphertext_bytes() const { return 2 * bytes_in(p_); }

mpz_class ElGamal::without_sign(const mpz_class& residue) const {
  return residue <= order_ ? residue : mpz_class(p_ - residue);
}

}  // namespace cipherlane::studies::schemes
