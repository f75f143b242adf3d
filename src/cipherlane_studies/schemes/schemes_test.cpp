// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <stdexcept>

#include "fhe.hpp"
#include "partial.hpp"

namespace cipherlane::studies::schemes {
namespace {

fhe::Settings small_bfv() {
  fhe::Settings settings;
  settings.scheme = fhe::Scheme::kBfv;
  settings.ring_dimension = 4096;
  settings.depth = 1;
  settings.prime_bits = 36;
  settings.plaintext_modulus = 65537;
  return settings;
}

TEST(Security, ChangesWhereTheStandardsTablesDo) {
  const auto levels = [](std::uint32_t ring, std::uint32_t bits) {
    const fhe::Security security = fhe::security_of(ring, bits);
    return std::pair(security.classical_bits, security.quantum_bits);
  };
  EXPECT_EQ(levels(4096, 101), std::pair(128, 128));
  EXPECT_EQ(levels(4096, 102), std::pair(128, 0));
  EXPECT_EQ(levels(4096, 110), std::pair(0, 0));
  EXPECT_EQ(levels(16384, 120), std::pair(256, 256));
  EXPECT_EQ(levels(512, 20), std::pair(0, 0));
  EXPECT_EQ(classical_security_bits(2048), 112);
  EXPECT_EQ(classical_security_bits(3072), 128);
}

TEST(NoiseBudget, IsTheNumberOfDoublingsThatACiphertextSurvives) {
  const fhe::Context context(small_bfv());
  const fhe::KeyPair keys = context.generate_keys();
  fhe::Ciphertext zero = context.encrypt(keys.public_key, {0});
  const fhe::Values zeros(context.slots());
  const int fresh = context.noise_budget(keys.secret_key, zero);
  ASSERT_GT(fresh, 30);
  for (int left = fresh; left > 0; --left) {
    ASSERT_EQ(context.noise_budget(keys.secret_key, zero), left);
    ASSERT_EQ(context.decrypt(keys.secret_key, zero, zeros.size()), zeros);
    zero = context.add(zero, zero);
  }
  zero = context.times(zero, 4);
  EXPECT_EQ(context.noise_budget(keys.secret_key, zero), 0);
  EXPECT_NE(context.decrypt(keys.secret_key, zero, zeros.size()), zeros);
}

TEST(EncryptingByAdding, HasTheNoiseAndTheFreshnessOfAnEncryption) {
  const fhe::Context context(small_bfv());
  const fhe::KeyPair keys = context.generate_keys();
  const fhe::Values values = {-3, 7};
  const fhe::Ciphertext added = context.encrypt_by_adding(keys.public_key, values);
  EXPECT_EQ(context.decrypt(keys.secret_key, added, 2), values);
  EXPECT_NEAR(context.noise_budget(keys.secret_key, added),
              context.noise_budget(keys.secret_key, context.encrypt(keys.public_key, values)), 1);
  EXPECT_NE(context.write(added),
            context.write(context.encrypt_by_adding(keys.public_key, values)));
}

TEST(StoredCiphertext, IsReadBackWholeOrRefused) {
  const fhe::Context context(small_bfv());
  const fhe::KeyPair keys = context.generate_keys();
  Bytes bytes = context.write(context.encrypt(keys.public_key, {-3, 7}));
  EXPECT_EQ(context.decrypt(keys.secret_key, context.read_ciphertext(bytes), 2),
            fhe::Values({-3, 7}));
  for (const std::size_t size : {std::size_t{0}, bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_THROW(context.read_ciphertext(ByteView(bytes).subview(0, size)), std::runtime_error);
  }
  std::fill_n(bytes.begin() + 100, 16, 0xFF);  // a residue above its prime
  EXPECT_THROW(context.read_ciphertext(bytes), std::runtime_error);
}

TEST(StoredCiphertext, OfAFinishedProductIsReadBackOnlyAtItsOwnLevel) {
  for (const fhe::Scheme scheme : {fhe::Scheme::kBfv, fhe::Scheme::kBgv, fhe::Scheme::kCkks}) {
    const fhe::Context context({scheme, 64, 2, 40, 50, 65537});
    const fhe::KeyPair keys = context.generate_keys();
    const fhe::Ciphertext three = context.encrypt(keys.public_key, {3});
    fhe::Ciphertext nine = context.rescale(context.relinearize(
        context.relinearization_key(keys.secret_key), context.multiply(three, three)));
    nine = scheme == fhe::Scheme::kCkks ? context.drop_spare_primes(nine) : nine;
    Bytes bytes = context.write(nine);
    EXPECT_NEAR(context.decrypt(keys.secret_key, context.read_ciphertext(bytes), 1)[0], 9, 1e-3);
    ++bytes[bytes.size() - 10];  // its level
    EXPECT_THROW(context.read_ciphertext(bytes), std::runtime_error);
  }
}

TEST(StoredKey, WithTooFewPolynomialsIsRefused) {
  for (const std::uint32_t digit_bits : {0, 18, 20}) {
    fhe::Settings settings = small_bfv();
    settings.digit_bits = digit_bits;
    const fhe::Context context(settings);
    const fhe::KeyPair keys = context.generate_keys();
    EXPECT_NO_THROW(context.read_relinearization_key(
        context.write(context.relinearization_key(keys.secret_key))));

    Bytes half = context.write(keys.public_key);
    half[0] = 1;
    half.resize(4 + (half.size() - 4) / 2);
    EXPECT_THROW(context.read_public_key(half), std::runtime_error);
    Bytes both = half;
    both.insert(both.end(), half.begin(), half.end());
    EXPECT_THROW(context.read_relinearization_key(both), std::runtime_error);
  }
}

TEST(Paillier, AddsAndNeverRepeatsACiphertext) {
  const Paillier keys(2048);
  EXPECT_EQ(keys.decrypt(keys.combine(keys.encrypt(40000), keys.encrypt(25537))), 65537);
  EXPECT_NE(keys.encrypt(0), keys.encrypt(0));
  EXPECT_EQ(keys.ciphertext_bytes(), 512U);
}

TEST(ElGamal, MultipliesSquaresAndOtherValuesAlike) {
  const ElGamal keys(2048);
  for (int value = 1; value <= 13; ++value) {  // 11 is the first that is no square in this group
    EXPECT_EQ(keys.decrypt(keys.combine(keys.encrypt(value), keys.encrypt(7))), 7 * value);
  }
  EXPECT_NE(keys.encrypt(1).c2, keys.encrypt(1).c2);
  EXPECT_EQ(keys.ciphertext_bytes(), 512U);
}

}  // namespace
}  // namespace cipherlane::studies::schemes
