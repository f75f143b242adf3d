// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Profile `compact`: each report is a whole ciphertext of the small ring, rounded to words.

#include "bits.hpp"
#include "word_method.hpp"

namespace cipherlane::he {
namespace {

class CompactReporter : public Reporter {
 public:
  CompactReporter(const LatticeKey& key, const WordCode& code) : key_(key), code_(code) {}

  void encrypt(const Values& values) override { report_ = key_.encrypt(code_.encode(values)); }

  void write(Bytes& out) override {
    code_.round(report_->coefficients(), out);
    report_.reset();
  }

 private:
  const LatticeKey& key_;
  WordCode code_;
  std::optional<Ciphertext> report_;
};

class CompactAccumulator : public WordAccumulator {
 public:
  CompactAccumulator(const LoadedKey& key, const WordCode& code)
      : WordAccumulator(key, code), report_c1_(code.dimension(), code.width()), c1_(report_c1_) {}

  std::optional<Refusal> read(ByteView body, const PadStore& /*pads*/) override {
    report_c1_.unpack(body);
    // The dimension is a multiple of 8, so c1 ends on a byte.
    report_c0_ = body.subview(packed_size(code().dimension(), code().width()));
    return std::nullopt;
  }

  void add() override {
    c1_.add_rotated(report_c1_, 0);
    add_c0(report_c0_);
  }

 private:
  WordPoly c1() const override { return c1_; }

  WordPoly report_c1_;
  WordPoly c1_;
  ByteView report_c0_;
};

class CompactMethod : public WordMethod {
 public:
  using WordMethod::WordMethod;

  Layout layout(std::size_t fields) const override {
    const WordCode words = code(fields);
    Layout layout;
    layout.report_bytes = layout.ciphertext_bytes = layout.sum_bytes = words.packed_bytes();
    layout.word_bits = words.width();
    return layout;
  }

  std::unique_ptr<Reporter> reporter(const LoadedKey& key, std::size_t fields,
                                     std::uint64_t /*stagger_seed*/) const override {
    return std::make_unique<CompactReporter>(*key.lattice_key, code(fields));
  }

  std::unique_ptr<Accumulator> accumulator(const LoadedKey& key,
                                           std::size_t fields) const override {
    return std::make_unique<CompactAccumulator>(key, code(fields));
  }
};

}  // namespace

std::shared_ptr<const Method> make_compact_method(const Spec& spec) {
  return std::make_shared<CompactMethod>(spec);
}

}  // namespace cipherlane::he
