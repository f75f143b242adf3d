// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "secret_pad.hpp"

#include <openssl/crypto.h>

#include <algorithm>
#include <stdexcept>

#include "bits.hpp"

namespace cipherlane::he {

SecretPad::SecretPad(PadId id, Residues& c0, std::size_t count, unsigned width)
    : id_(id), width_(width), count_(count) {
  packed_.reserve(packed_size(count, width));  // Growing would leave copies behind.
  pack(count, width, packed_, [&](std::size_t i) { return c0[i]; });
  OPENSSL_cleanse(c0.data(), c0.size() * sizeof c0[0]);
}

SecretPad::~SecretPad() { OPENSSL_cleanse(packed_.data(), packed_.size()); }

void SecretPad::take(Residues& coefficients) {
  if (remaining() < coefficients.size()) {
    throw std::logic_error("the pad is used up");
  }
  const std::size_t begin = offset_ * width_;
  for (std::uint64_t& coefficient : coefficients) {
    coefficient = packed_word(packed_, offset_++, width_);
  }
  const std::size_t end = offset_ * width_;
  std::fill(packed_.data() + begin / 8, packed_.data() + end / 8, 0);
  if (end % 8 != 0) {
    packed_[end / 8] &= static_cast<std::uint8_t>(~low_bits(end % 8));
  }
}

}  // namespace cipherlane::he
