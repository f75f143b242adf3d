// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Profile `stream`: a report is a few coefficients of c0, of a BFV ciphertext whose c1 went ahead.

#include <algorithm>
#include <cmath>
#include <utility>

#include "bits.hpp"
#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"
#include "secret_pad.hpp"
#include "word_method.hpp"

namespace cipherlane::he {
namespace {

/// The pad's id (u32) and the offset into it (u16).
constexpr std::size_t kReportHeaderBytes = sizeof(PadId) + 2;

// The next pad is wanted when this share of the one in use is left, drawn anew for each pad so that
// vehicles that joined together do not upload together.
constexpr double kLatestShare = 0.1;
constexpr double kEarliestShare = 0.6;
// A pad may hold as few as 16 reports. These keep time for the upload, and some spread.
constexpr double kLatestReports = 8;
constexpr double kEarliestReports = 14;

std::size_t reports_per_pad(const WordCode& code) { return code.dimension() / code.fields(); }

class StreamReporter : public Reporter {
 public:
  StreamReporter(const LoadedKey& key, const WordCode& code, std::uint64_t stagger_seed)
      : key_(key), code_(code), stagger_seed_(stagger_seed), words_(code.fields()) {}

  bool ready() const override { return current_.has_value(); }

  void prefetch() const override {
    cipherlane::prefetch(words_.data(), words_.size() * sizeof words_[0]);
    if (current_) {
      current_->prefetch();
    }
  }

  void encrypt(const Values& values) override {
    report_pad_ = current_->id();
    report_offset_ = static_cast<std::uint16_t>(current_->offset());
    current_->take(words_);
    for (std::size_t i = 0; i < words_.size(); ++i) {
      // Add first and round after: the other order would leak through the rounding's bias.
      words_[i] = code_.to_word(code_.add_value(words_[i], values[i]));
    }
    if (current_->remaining() == 0) {
      current_.reset();
      advance();
    }
  }

  void write(Bytes& out) override {
    Writer(out).u32(report_pad_).u16(report_offset_);
    pack(words_.size(), code_.width(), out, [&](std::size_t i) { return words_[i]; });
  }

  bool wants_pad() const override {
    return !next_ && (!current_ || current_->remaining() <= refill_reports() * code_.fields());
  }

  std::size_t reports_left() const override {
    return current_ ? current_->remaining() / code_.fields() : 0;
  }

  PadId write_pad(Bytes& out) override {
    Coefficients zero = key_.zeros->take();
    const auto modulus = static_cast<double>(key_.method->lattice()->ring().moduli[0]);
    next_.emplace(++last_id_, zero.c0, reports_per_pad(code_) * code_.fields(),
                  static_cast<unsigned>(std::ilogb(modulus)) + 1);
    next_acknowledged_ = false;
    Writer(out).u32(last_id_);
    pack(code_.dimension(), code_.width(), out,
         [&](std::size_t i) { return code_.to_word(zero.c1[i]); });
    return last_id_;
  }

  void acknowledge(PadId id) override {
    if (next_ && next_->id() == id) {
      next_acknowledged_ = true;
      advance();
    }
  }

  void discard(PadId id) override {
    if (next_ && next_->id() == id) {
      next_.reset();
    } else if (current_ && current_->id() == id) {
      current_.reset();
      advance();
    }
  }

 private:
  void advance() {
    if (!current_ && next_ && next_acknowledged_) {
      current_.emplace(std::move(*next_));
      next_.reset();
    }
  }

  /// With this many reports left in the current pad, the next is wanted.
  std::size_t refill_reports() const {
    const auto reports = static_cast<double>(reports_per_pad(code_));
    const double latest = std::max(kLatestShare * reports, kLatestReports);
    const double earliest = std::max(kEarliestShare * reports, kEarliestReports);
    const double draw =
        static_cast<double>(scatter(scatter(stagger_seed_) + current_->id())) * 0x1p-64;
    return static_cast<std::size_t>(std::lround(latest + draw * (earliest - latest)));
  }

  const LoadedKey& key_;
  WordCode code_;
  std::uint64_t stagger_seed_;

  std::optional<SecretPad> current_;  ///< Acknowledged, with room for a report.
  std::optional<SecretPad> next_;
  bool next_acknowledged_ = false;
  PadId last_id_ = 0;

  PadId report_pad_ = 0;
  std::uint16_t report_offset_ = 0;
  std::vector<std::uint64_t> words_;
};

static_assert(sizeof(StreamReporter) <= kReporterBytes);

class StreamAccumulator : public WordAccumulator {
 public:
  using WordAccumulator::WordAccumulator;

  std::optional<Refusal> read(ByteView body, const PadStore& pads) override {
    Reader reader(body);
    const PadId id = reader.u32();
    offset_ = reader.u16();
    words_ = reader.rest();
    if (offset_ + code().fields() > code().dimension()) {
      return Refusal{Drop::kMalformedReport};
    }
    pad_ = pads.find(id);
    if (pad_ == nullptr || pad_->c1.width() != code().width()) {
      return Refusal{Drop::kUnknownPad, id};
    }
    return std::nullopt;
  }

  void add() override {
    terms_.push_back({std::move(pad_), offset_});
    add_c0(words_);
  }

 private:
  WordPoly c1() const override {
    WordPoly sum(code().dimension(), code().width());
    key().pad_total.add(terms_, code().fields(), sum);
    return sum;
  }

  std::vector<PadTotal::Term> terms_;
  std::shared_ptr<const StoredPad> pad_;
  std::size_t offset_ = 0;
  ByteView words_;
};

class StreamMethod : public WordMethod {
 public:
  using WordMethod::WordMethod;

  Layout layout(std::size_t fields) const override {
    const WordCode words = code(fields);
    Layout layout;
    layout.ciphertext_bytes = packed_size(fields, words.width());
    layout.report_bytes = kReportHeaderBytes + layout.ciphertext_bytes;
    layout.sum_bytes = words.packed_bytes();
    layout.word_bits = words.width();
    layout.pad_bytes = sizeof(PadId) + packed_size(words.dimension(), words.width());
    layout.reports_per_pad = reports_per_pad(words);
    return layout;
  }

  std::unique_ptr<Reporter> reporter(const LoadedKey& key, std::size_t fields,
                                     std::uint64_t stagger_seed) const override {
    return std::make_unique<StreamReporter>(key, code(fields), stagger_seed);
  }

  std::unique_ptr<Accumulator> accumulator(const LoadedKey& key,
                                           std::size_t fields) const override {
    return std::make_unique<StreamAccumulator>(key, code(fields));
  }
};

}  // namespace

std::shared_ptr<const Method> make_stream_method(const Spec& spec) {
  if (spec.scheme != Scheme::kBfv) {
    throw ConfigError("encryption.scheme: profile stream has only bfv, not '" +
                      std::string(name(spec.scheme)) + "'");
  }
  return std::make_shared<StreamMethod>(spec);
}

}  // namespace cipherlane::he
