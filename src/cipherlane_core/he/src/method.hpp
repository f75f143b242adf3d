// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <variant>

#include "cipherlane/he/context.hpp"
#include "cipherlane/he/sum.hpp"
#include "lattice.hpp"
#include "pad_total.hpp"
#include "zeros.hpp"

// What a profile implements. The public classes add envelopes, limits, timing and counting, so the
// bodies that reach these interfaces are intact and have the size that `Method::layout` gave.

namespace cipherlane::he {

struct LoadedKey {
  std::shared_ptr<const Method> method;
  Fingerprint fingerprint{};
  std::optional<LatticeKey> lattice_key;  ///< Profile `none` has none.
  std::shared_ptr<Zeros> zeros;           ///< Likewise.
  mutable PadTotal pad_total;             ///< Of the sums that are made with this copy of the key.
};

/// Sizes are those of bodies, without the envelope or a sum's header.
struct Layout {
  std::size_t report_bytes = 0;
  std::size_t ciphertext_bytes = 0;  ///< The part of a report that is not a pad's id or offset.
  std::size_t sum_bytes = 0;
  unsigned word_bits = 0;
  std::size_t pad_bytes = 0;
  std::size_t reports_per_pad = 0;
};

/// No Reporter with a pad is larger.
inline constexpr std::size_t kReporterBytes = 320;

/// The vehicle's side of a link. The defaults suit a profile without pads.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual bool ready() const { return true; }
  virtual void prefetch() const {}
  virtual void encrypt(const Values& values) = 0;
  /// Appends what `encrypt` has just made.
  virtual void write(Bytes& out) = 0;

  virtual std::size_t reports_left() const { return SIZE_MAX; }
  virtual bool wants_pad() const { return false; }
  virtual PadId write_pad(Bytes& /*out*/) { throw std::logic_error("this profile has no pads"); }
  virtual void acknowledge(PadId /*id*/) {}
  virtual void discard(PadId /*id*/) {}
};

struct Refusal {
  DropReason reason;
  PadId pad = 0;  ///< For Drop::kUnknownPad.
};

/// The RSU's side of a round.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Parses a report, and leaves the sum alone.
  virtual std::optional<Refusal> read(ByteView body, const PadStore& pads) = 0;
  /// Adds what `read` has just accepted; its arguments are still alive.
  virtual void add() = 0;
  /// `noise` is empty, or has a value for each field.
  virtual void write_sum(std::uint32_t count, const Values& noise, Bytes& out) const = 0;
};

/// A parsed sum: values under profile `none`, else a ciphertext.
using OpenedSum = std::variant<Values, Ciphertext>;

/// One profile and scheme at one Spec. It never changes, and lives as long as the process.
class Method {
 public:
  Method(const Spec& spec, std::optional<Lattice> lattice)
      : spec_(spec), lattice_(std::move(lattice)) {}
  virtual ~Method() = default;

  const Spec& spec() const { return spec_; }
  /// Profile `none` has none.
  const std::optional<Lattice>& lattice() const { return lattice_; }

  /// Throws a ConfigError if sums of this many fields would not be exact.
  virtual Layout layout(std::size_t fields) const = 0;

  // `key` outlives what these return.
  virtual std::unique_ptr<Reporter> reporter(const LoadedKey& key, std::size_t fields,
                                             std::uint64_t stagger_seed) const = 0;
  virtual std::unique_ptr<Accumulator> accumulator(const LoadedKey& key,
                                                   std::size_t fields) const = 0;

  virtual std::optional<OpenedSum> read_sum(ByteView body, std::size_t fields) const = 0;
  virtual Values decrypt(const LoadedKey& key, const OpenedSum& sum, std::size_t fields,
                         std::uint32_t count) const = 0;

 private:
  Spec spec_;
  std::optional<Lattice> lattice_;
};

// These throw a ConfigError if the Spec's sums do not fit.
std::shared_ptr<const Method> make_plain_method(const Spec& spec);
std::shared_ptr<const Method> make_paper_method(const Spec& spec);
std::shared_ptr<const Method> make_compact_method(const Spec& spec);
std::shared_ptr<const Method> make_stream_method(const Spec& spec);

/// Noise passes this many sigmas with a chance of 10^-15.
inline constexpr std::uint64_t kNoiseSigmas = 8;

/// Throws a ConfigError if capacity * max_value, with `room` for noise, is over `limit`.
void require_sum_fits(const Spec& spec, std::uint64_t limit, std::uint64_t room);
/// Throws a ConfigError that says why the Spec's capacity is too large, and which would do.
[[noreturn]] void refuse_capacity(const Spec& spec, std::string_view why, std::uint64_t largest);

/// `method.layout(fields)`, with the number of fields checked and the sizes of whole messages.
Layout message_layout(const Method& method, std::size_t fields);

}  // namespace cipherlane::he
