// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "cipherlane/he/noise.hpp"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace cipherlane::he {

SecretRandom::~SecretRandom() { OPENSSL_cleanse(words_.data(), sizeof words_); }

std::uint64_t SecretRandom::word() {
  if (left_ == 0) {
    if (RAND_priv_bytes(reinterpret_cast<unsigned char*>(words_.data()), sizeof words_) != 1) {
      throw std::runtime_error("OpenSSL's random generator failed");
    }
    left_ = words_.size();
  }
  return std::exchange(words_[--left_], 0);
}

std::uint64_t SecretRandom::below(std::uint64_t bound) {
  // Without the first 2^64 mod `bound` words, every remainder is equally likely.
  const std::uint64_t least = -bound % bound;
  std::uint64_t drawn = word();
  while (drawn < least) {
    drawn = word();
  }
  return drawn % bound;
}

/// True with the chance exp(-x), for x = `numerator` / `denominator`.
bool SecretRandom::chance_exp(std::uint64_t numerator, std::uint64_t denominator) {
  for (; numerator > denominator; numerator -= denominator) {
    if (!chance_exp(1, 1)) {
      return false;
    }
  }
  // The k-th trial succeeds with the chance x / k. The first failure is an odd one with the chance
  // 1 - x + x^2/2 - ...
  std::uint64_t trial = 1;
  while (chance(numerator, denominator * trial)) {
    ++trial;
  }
  return trial % 2 == 1;
}

/// Draws from a discrete Laplace distribution of the scale `sigma`, and rejects what is too much.
/// Overflow would take a thousand successes in a row.
std::int64_t SecretRandom::gaussian(std::uint64_t sigma) {
  for (;;) {
    std::uint64_t size = below(sigma);
    if (!chance_exp(size, sigma)) {
      continue;
    }
    while (chance_exp(1, 1)) {
      size += sigma;
    }
    const bool negative = chance(1, 2);
    const std::uint64_t off = size > sigma ? size - sigma : sigma - size;
    if ((size > 0 || !negative) && chance_exp(off * off, 2 * sigma * sigma)) {
      return static_cast<std::int64_t>(size) * (negative ? -1 : 1);
    }
  }
}

Values SecretRandom::gaussians(std::size_t count, std::uint32_t sigma) {
  if (sigma < 1 || sigma > kLargestSigma) {
    throw std::invalid_argument("sigma is " + std::to_string(sigma) + ", and must be from 1 to " +
                                std::to_string(kLargestSigma));
  }
  Values values(count);
  for (std::int64_t& value : values) {
    value = gaussian(sigma);
  }
  return values;
}

}  // namespace cipherlane::he
