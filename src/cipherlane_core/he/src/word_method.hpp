// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "method.hpp"
#include "word_code.hpp"
#include "word_poly.hpp"

// What `stream` and `compact` share: they send reports differently, and sum and decrypt alike.

namespace cipherlane::he {

class WordAccumulator : public Accumulator {
 public:
  WordAccumulator(const LoadedKey& key, const WordCode& code);

  void write_sum(std::uint32_t count, const Values& noise, Bytes& out) const override;

 protected:
  const WordCode& code() const { return code_; }

  const LoadedKey& key() const { return key_; }

  /// Adds the words of one report's c0.
  void add_c0(ByteView packed);

  /// The sum of the reports' c1.
  virtual WordPoly c1() const = 0;

 private:
  Coefficients encrypt_noise(const Values& noise) const;

  const LoadedKey& key_;
  WordCode code_;
  std::vector<std::uint64_t> c0_;
};

class WordMethod : public Method {
 public:
  explicit WordMethod(const Spec& spec) : Method(spec, small_lattice(spec)) {}

  std::optional<OpenedSum> read_sum(ByteView body, std::size_t fields) const override;
  Values decrypt(const LoadedKey& key, const OpenedSum& sum, std::size_t fields,
                 std::uint32_t count) const override;

 protected:
  WordCode code(std::size_t fields) const { return {spec(), lattice()->ring(), fields}; }
};

}  // namespace cipherlane::he
