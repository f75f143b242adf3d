// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Profile `paper`: whole ciphertexts in OpenFHE's own serialization, at the published parameters.

#include <algorithm>
#include <cmath>

#include "method.hpp"
#include "skeleton.hpp"

namespace cipherlane::he {
namespace {

/// CKKS could hold far more. Up to here its error is many orders of magnitude below one step.
constexpr std::uint64_t kLargestCkksSum = std::uint64_t{1} << 32;

/// The factor 1/N is rounded to 38 bits, so a mean that is scaled back to a sum is off by up to
/// N * N * max_value / 2^39 steps. This bound on the numerator keeps that to an eighth.
constexpr double kLargestMeanNumerator = 0x1p36;

/// Not 1: OpenFHE scales a factor of 1 to the last modulus, whose residues then all become zero.
constexpr std::uint32_t kSpecimenCount = 3;

/// Every plaintext has all the fields there can be, so that every ciphertext has one skeleton.
Ciphertext encrypt_values(const LatticeKey& key, const Values& values) {
  Slots slots(kMaxFields);
  for (std::size_t i = 0; i < values.size(); ++i) {
    slots[i] = static_cast<double>(values[i]);
  }
  return key.encrypt(slots);
}

Ciphertext finish_sum(const LatticeKey& key, Scheme scheme, const std::optional<Ciphertext>& total,
                      std::uint32_t count, const Values& noise = {}) {
  Ciphertext result = encrypt_values(key, noise);
  if (!noise.empty()) {
    // Packing a report rounds each coefficient in a way that depends on its values, and the key
    // holder can see the total of that. Under `stream` and `compact`, rounding to words drowns it.
    result.flood();
  }
  if (total) {
    result.add(*total);
  }
  if (scheme == Scheme::kCkksMean) {
    result.multiply(1.0 / std::max(count, 1U));
  }
  return result;
}

class PaperReporter : public Reporter {
 public:
  explicit PaperReporter(const LatticeKey& key) : key_(key) {}

  void encrypt(const Values& values) override { report_ = encrypt_values(key_, values); }

  void write(Bytes& out) override {
    report_->serialize(out);
    report_.reset();
  }

 private:
  const LatticeKey& key_;
  std::optional<Ciphertext> report_;
};

class PaperAccumulator : public Accumulator {
 public:
  PaperAccumulator(const LatticeKey& key, Scheme scheme, const Skeleton& skeleton)
      : key_(key), scheme_(scheme), skeleton_(skeleton) {}

  std::optional<Refusal> read(ByteView body, const PadStore& /*pads*/) override {
    if (!skeleton_.fits(body)) {
      return Refusal{Drop::kMalformedReport};
    }
    report_ = Ciphertext::deserialize(body);
    return std::nullopt;
  }

  void add() override {
    if (total_) {
      total_->add(*report_);
    } else {
      total_ = report_;
    }
    report_.reset();
  }

  void write_sum(std::uint32_t count, const Values& noise, Bytes& out) const override {
    finish_sum(key_, scheme_, total_, count, noise).serialize(out);
  }

 private:
  const LatticeKey& key_;
  Scheme scheme_;
  const Skeleton& skeleton_;
  std::optional<Ciphertext> report_;
  std::optional<Ciphertext> total_;
};

class PaperMethod : public Method {
 public:
  /// `specimen_key` serves only to make the skeletons.
  PaperMethod(const Spec& spec, const Lattice& lattice, const LatticeKey& specimen_key)
      : Method(spec, lattice),
        report_skeleton_(encrypt_values(specimen_key, {}), lattice.ring()),
        sum_skeleton_(finish_sum(specimen_key, spec.scheme, std::nullopt, kSpecimenCount),
                      lattice.ring()) {}

  Layout layout(std::size_t /*fields*/) const override {
    Layout layout;
    layout.report_bytes = layout.ciphertext_bytes = report_skeleton_.size();
    layout.sum_bytes = sum_skeleton_.size();
    return layout;
  }

  std::unique_ptr<Reporter> reporter(const LoadedKey& key, std::size_t /*fields*/,
                                     std::uint64_t /*stagger_seed*/) const override {
    return std::make_unique<PaperReporter>(*key.lattice_key);
  }

  std::unique_ptr<Accumulator> accumulator(const LoadedKey& key,
                                           std::size_t /*fields*/) const override {
    return std::make_unique<PaperAccumulator>(*key.lattice_key, spec().scheme, report_skeleton_);
  }

  std::optional<OpenedSum> read_sum(ByteView body, std::size_t /*fields*/) const override {
    if (!sum_skeleton_.fits(body)) {
      return std::nullopt;
    }
    return Ciphertext::deserialize(body);
  }

  Values decrypt(const LoadedKey& key, const OpenedSum& sum, std::size_t fields,
                 std::uint32_t count) const override {
    const double to_sum = spec().scheme == Scheme::kCkksMean ? std::max(count, 1U) : 1;
    Values sums;
    for (const auto& slot : key.lattice_key->decrypt(std::get<Ciphertext>(sum), fields)) {
      sums.push_back(std::llround(slot.real() * to_sum));
    }
    return sums;
  }

 private:
  Skeleton report_skeleton_;
  Skeleton sum_skeleton_;
};

}  // namespace

std::shared_ptr<const Method> make_paper_method(const Spec& spec) {
  require_sum_fits(spec, is_ckks(spec.scheme) ? kLargestCkksSum : kPaperPlaintextModulus - 1,
                   2 * kNoiseSigmas * spec.noise_sigma);
  const auto exact_up_to =
      static_cast<std::uint64_t>(std::sqrt(kLargestMeanNumerator / spec.max_value));
  if (spec.scheme == Scheme::kCkksMean && spec.capacity > exact_up_to) {
    refuse_capacity(spec, "would not give an exact mean", exact_up_to);
  }
  const Lattice lattice = Lattice::paper(spec.scheme);
  return std::make_shared<PaperMethod>(spec, lattice, LatticeKey(lattice, lattice.generate_keys()));
}

}  // namespace cipherlane::he
