// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Profile `none`: the baseline, with a u32 for each value of a report and a u64 for each sum.

#include <limits>

#include "cipherlane/base/codec.hpp"
#include "method.hpp"

namespace cipherlane::he {
namespace {

class PlainReporter : public Reporter {
 public:
  void encrypt(const Values& values) override { values_ = values; }

  void write(Bytes& out) override {
    for (const std::int64_t value : values_) {
      Writer(out).u32(static_cast<std::uint32_t>(value));
    }
  }

 private:
  Values values_;
};

class PlainAccumulator : public Accumulator {
 public:
  PlainAccumulator(std::size_t fields, std::uint32_t max_value)
      : max_value_(max_value), report_(fields), sums_(fields) {}

  std::optional<Refusal> read(ByteView body, const PadStore& /*pads*/) override {
    Reader reader(body);
    for (std::int64_t& value : report_) {
      value = reader.u32();
      if (value > max_value_) {
        return Refusal{Drop::kMalformedReport};
      }
    }
    return std::nullopt;
  }

  void add() override {
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      sums_[i] += report_[i];
    }
  }

  void write_sum(std::uint32_t /*count*/, const Values& noise, Bytes& out) const override {
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      Writer(out).i64(sums_[i] + (noise.empty() ? 0 : noise[i]));
    }
  }

 private:
  std::int64_t max_value_;
  Values report_;
  Values sums_;
};

class PlainMethod : public Method {
 public:
  explicit PlainMethod(const Spec& spec) : Method(spec, std::nullopt) {}

  Layout layout(std::size_t fields) const override {
    Layout layout;
    layout.report_bytes = layout.ciphertext_bytes = fields * sizeof(std::uint32_t);
    layout.sum_bytes = fields * sizeof(std::int64_t);
    layout.word_bits = 32;
    return layout;
  }

  std::unique_ptr<Reporter> reporter(const LoadedKey& /*key*/, std::size_t /*fields*/,
                                     std::uint64_t /*stagger_seed*/) const override {
    return std::make_unique<PlainReporter>();
  }

  std::unique_ptr<Accumulator> accumulator(const LoadedKey& /*key*/,
                                           std::size_t fields) const override {
    return std::make_unique<PlainAccumulator>(fields, spec().max_value);
  }

  std::optional<OpenedSum> read_sum(ByteView body, std::size_t fields) const override {
    Reader reader(body);
    Values sums(fields);
    for (std::int64_t& sum : sums) {
      sum = reader.i64();
    }
    return sums;
  }

  Values decrypt(const LoadedKey& /*key*/, const OpenedSum& sum, std::size_t /*fields*/,
                 std::uint32_t /*count*/) const override {
    return std::get<Values>(sum);
  }
};

}  // namespace

std::shared_ptr<const Method> make_plain_method(const Spec& spec) {
  require_sum_fits(spec, std::numeric_limits<std::int64_t>::max(),
                   2 * kNoiseSigmas * spec.noise_sigma);
  return std::make_shared<PlainMethod>(spec);
}

}  // namespace cipherlane::he
