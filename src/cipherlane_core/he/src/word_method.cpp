// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "word_method.hpp"

#include <algorithm>

#include "bits.hpp"

namespace cipherlane::he {

WordAccumulator::WordAccumulator(const LoadedKey& key, const WordCode& code)
    : key_(key), code_(code), c0_(code.c0_words()) {}

void WordAccumulator::add_c0(ByteView packed) {
  for (std::size_t i = 0; i < c0_.size(); ++i) {
    c0_[i] += packed_word(packed, i, code_.width());
  }
}

Coefficients WordAccumulator::encrypt_noise(const Values& noise) const {
  if (!noise.empty() && key_.method->spec().scheme != Scheme::kBfv) {
    return key_.lattice_key->encrypt(code_.encode_noise(noise)).coefficients();
  }
  Coefficients fresh = key_.zeros->take();
  for (std::size_t i = 0; i < noise.size(); ++i) {
    fresh.c0[i] = code_.add_value(fresh.c0[i], noise[i]);
  }
  return fresh;
}

void WordAccumulator::write_sum(std::uint32_t count, const Values& noise, Bytes& out) const {
  // Without a fresh zero, the difference between two rounds' c1 would be the pad of whoever joined
  // or left, and the TMC could follow that vehicle.
  Bytes zero;
  zero.reserve(code_.packed_bytes());
  code_.round(encrypt_noise(noise), zero);

  const std::size_t dimension = code_.dimension();
  const WordPoly c1_sum = c1();
  const auto append_total = [&](Bytes& to) {
    pack(dimension + c0_.size(), code_.width(), to, [&](std::size_t i) {
      return packed_word(zero, i, code_.width()) + (i < dimension ? c1_sum[i] : c0_[i - dimension]);
    });
  };
  if (key_.method->spec().scheme != Scheme::kCkksMean) {
    append_total(out);
    return;
  }
  Bytes total;
  append_total(total);
  Ciphertext mean = key_.method->lattice()->rebuild(code_.lift(total), code_.slots());
  mean.multiply(1.0 / std::max(count, 1U));
  code_.round(mean.coefficients(), out);
}

std::optional<OpenedSum> WordMethod::read_sum(ByteView body, std::size_t fields) const {
  const WordCode words = code(fields);
  return lattice()->rebuild(words.lift(body), words.slots());
}

Values WordMethod::decrypt(const LoadedKey& key, const OpenedSum& sum, std::size_t fields,
                           std::uint32_t count) const {
  const WordCode words = code(fields);
  return words.decode(key.lattice_key->decrypt(std::get<Ciphertext>(sum), words.slots()), count);
}

}  // namespace cipherlane::he
