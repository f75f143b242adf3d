// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cipherlane/he/spec.hpp"

namespace cipherlane::he {

/// Draws from OpenSSL's generator for secrets. It has no seed, and cannot be copied, so no draw is
/// ever repeated. Throws std::runtime_error if that generator fails.
class SecretRandom {
 public:
  SecretRandom() = default;
  SecretRandom(const SecretRandom&) = delete;
  SecretRandom& operator=(const SecretRandom&) = delete;
  ~SecretRandom();

  /// Uniform from 0 to `bound` - 1.
  std::uint64_t below(std::uint64_t bound);
  /// True with the chance `numerator` / `denominator`.
  bool chance(std::uint64_t numerator, std::uint64_t denominator) {
    return below(denominator) < numerator;
  }
  /// Independent integers x, each with a chance in proportion to exp(-x^2 / (2 sigma^2)), for a
  /// `sigma` from 1 to kLargestSigma. The sampler is exact: it is that of Canonne, Kamath and
  /// Steinke, "The Discrete Gaussian for Differential Privacy", and uses only integers.
  Values gaussians(std::size_t count, std::uint32_t sigma);

 private:
  std::uint64_t word();
  bool chance_exp(std::uint64_t numerator, std::uint64_t denominator);
  std::int64_t gaussian(std::uint64_t sigma);

  std::array<std::uint64_t, 256> words_{};
  std::size_t left_ = 0;
};

}  // namespace cipherlane::he
