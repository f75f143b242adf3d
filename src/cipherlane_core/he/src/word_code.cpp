// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "word_code.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "bits.hpp"
#include "method.hpp"

namespace cipherlane::he {
namespace {

__extension__ using Uint128 = unsigned __int128;

/// OpenFHE's BFV wants q above t * (t + 13,934), so a larger t would need a second prime.
constexpr std::uint64_t kLargestSum = 33'000'000;

/// The deviations that an error exceeds with a chance of 2^-40. The error in a CKKS slot has a
/// heavier tail than a Gaussian, because its variance depends on the key.
constexpr double kIntegerDeviations = 7.15;
constexpr double kCkksDeviations = 11;

/// More than q has.
constexpr unsigned kGuessBits = 52;

constexpr double kScale = 1U << kSmallScaleBits;

/// Eight times what noise takes on both sides, so that garbage seldom looks like a noisy sum.
std::uint64_t noise_room(const Spec& spec) { return 16 * kNoiseSigmas * spec.noise_sigma; }

std::uint64_t multiply_mod(std::uint64_t a, std::uint64_t b, std::uint64_t modulus) {
  return static_cast<std::uint64_t>(Uint128{a} * b % modulus);
}

/// By Fermat's little theorem.
std::uint64_t inverse_mod(std::uint64_t value, std::uint64_t prime) {
  std::uint64_t result = 1;
  for (std::uint64_t exponent = prime - 2; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) != 0) {
      result = multiply_mod(result, value, prime);
    }
    value = multiply_mod(value, value, prime);
  }
  return result;
}

/// CKKS holds two values in a complex slot.
std::size_t slots_for(Scheme scheme, std::size_t fields) {
  if (!is_ckks(scheme)) {
    return fields;
  }
  std::size_t slots = 2;
  while (2 * slots < fields) {
    slots *= 2;
  }
  return slots;
}

/// The distance, modulo q, between the plaintexts of two neighbouring values.
double step_size(const Spec& spec, const Ring& ring) {
  const auto q = static_cast<double>(ring.moduli[0]);
  if (!is_ckks(spec.scheme)) {
    return q / static_cast<double>(ring.plaintext_modulus);
  }
  // No coefficient exceeds the largest slot, which must stay within q/2 of zero with its error.
  // Values are centred. The mean's factor is round(2^20 / count), for a sum of `count` of them.
  const double growth =
      spec.scheme == Scheme::kCkksMean ? kScale + spec.capacity / 2.0 : spec.capacity;
  return q /
         (std::sqrt(2.0) * (spec.max_value + 1.0) * growth + static_cast<double>(noise_room(spec)));
}

/// The fewest bits that keep the error of a full sum under half a step, if any do.
std::optional<unsigned> word_width(const Spec& spec, const Ring& ring, std::size_t slots) {
  if (spec.scheme == Scheme::kCkksMean && spec.capacity > kScale) {
    return std::nullopt;  // 1/count could round to zero.
  }
  const bool ckks = is_ckks(spec.scheme);
  // Beside the reports there is the RSU's zero, and a mean is rounded once more.
  const double terms = spec.capacity + (spec.scheme == Scheme::kCkksMean ? 2.0 : 1.0);
  const double coefficients = ckks ? static_cast<double>(slots) : 1;
  const double deviation =
      step_size(spec, ring) / 2 / (ckks ? kCkksDeviations : kIntegerDeviations);
  const double allowed = deviation * deviation / (terms * coefficients);

  // Variances in one coefficient of one term. Two thirds of a ternary polynomial are not zero.
  const double weight = 2.0 * ring.dimension / 3;
  const double fresh = ring.error_deviation * ring.error_deviation * (2 * weight + 1);
  for (unsigned width = 1; width <= kMaxWordBits; ++width) {
    const double unit = std::ldexp(static_cast<double>(ring.moduli[0]), -static_cast<int>(width));
    // Rounding to words is off by up to half a unit, and lifting back by up to a half.
    if (fresh + (weight + 1) * (unit * unit + 1) / 12 <= allowed) {
      return width;
    }
  }
  return std::nullopt;
}

std::uint32_t largest_exact_capacity(Spec spec, const Ring& ring, std::size_t slots) {
  std::uint32_t fits = 0;
  for (std::uint32_t too_large = spec.capacity; fits + 1 < too_large;) {
    spec.capacity = fits + (too_large - fits) / 2;
    (word_width(spec, ring, slots) ? fits : too_large) = spec.capacity;
  }
  return fits;
}

}  // namespace

Lattice small_lattice(const Spec& spec) {
  require_sum_fits(spec, kLargestSum, noise_room(spec));
  // OpenFHE encodes no single value above t/2.
  return Lattice::small(spec.scheme, std::uint64_t{std::max(spec.capacity, 2U)} * spec.max_value +
                                         noise_room(spec) + 1);
}

WordCode::WordCode(const Spec& spec, const Ring& ring, std::size_t fields)
    : spec_(spec),
      dimension_(ring.dimension),
      q_(ring.moduli[0]),
      t_(ring.plaintext_modulus),
      fields_(fields),
      slots_(slots_for(spec.scheme, fields)) {
  const std::optional<unsigned> width = word_width(spec, ring, slots_);
  if (!width) {
    refuse_capacity(spec, "in " + std::to_string(fields) + " fields would not give exact sums",
                    largest_exact_capacity(spec, ring, slots_));
  }
  width_ = *width;
  reciprocal_ = static_cast<std::uint64_t>((Uint128{1} << (width_ + kGuessBits)) / q_);
  if (spec.scheme == Scheme::kBgv) {
    t_inverse_ = inverse_mod(t_, q_);
  } else if (is_ckks(spec.scheme)) {
    gain_ = step_size(spec, ring) / kScale;
  }
}

std::size_t WordCode::packed_bytes() const { return packed_size(dimension_ + c0_words(), width_); }

Slots WordCode::encode(const Values& values, double centre) const {
  Slots slots(slots_);
  for (std::size_t i = 0; i < fields_; ++i) {
    const auto value = static_cast<double>(values[i]);
    if (is_ckks(spec_.scheme)) {
      const double part = (value - centre) * gain_;
      slots[i / 2] += i % 2 == 0 ? Slots::value_type(part, 0) : Slots::value_type(0, part);
    } else {
      slots[i] = value;
    }
  }
  return slots;
}

Values WordCode::decode(const Slots& slots, std::uint32_t count) const {
  // The integer that OpenFHE multiplied by for 1/count. Dividing by it undoes its rounding too.
  const double factor =
      spec_.scheme == Scheme::kCkksMean ? std::floor(kScale / std::max(count, 1U) + 0.5) : 1;
  Values sums(fields_);
  for (std::size_t i = 0; i < fields_; ++i) {
    if (is_ckks(spec_.scheme)) {
      const double part = i % 2 == 0 ? slots[i / 2].real() : slots[i / 2].imag();
      sums[i] = std::llround(part / (gain_ * factor) + count * (spec_.max_value / 2.0));
    } else {
      sums[i] = std::llround(slots[i].real());
    }
  }
  return sums;
}

std::uint64_t WordCode::add_value(std::uint64_t coefficient, std::int64_t value) const {
  const std::uint64_t residue = static_cast<std::uint64_t>(value) + (value < 0 ? t_ : 0);
  const Uint128 scaled = (Uint128{q_} * residue + t_ / 2) / t_;
  return (coefficient + static_cast<std::uint64_t>(scaled)) % q_;
}

std::uint64_t WordCode::to_word(std::uint64_t coefficient) const {
  if (spec_.scheme == Scheme::kBgv) {
    // BGV decrypts to m + t*e. Over t that is m/t + e, whose low bits can bear rounding.
    coefficient = multiply_mod(coefficient, t_inverse_, q_);
  }
  // The nearest whole number to coefficient * 2^width / q. The guess is at most 2 too low.
  const auto guess = static_cast<std::uint64_t>(Uint128{coefficient} * reciprocal_ >> kGuessBits);
  const std::uint64_t rest = (coefficient << width_) + q_ / 2 - guess * q_;
  return (guess + (rest >= q_ ? 1 : 0) + (rest >= 2 * q_ ? 1 : 0)) & low_bits(width_);
}

std::uint64_t WordCode::from_word(std::uint64_t word) const {
  const Uint128 nearest = (Uint128{word} * q_ + (Uint128{1} << (width_ - 1))) >> width_;
  const std::uint64_t coefficient = nearest == q_ ? 0 : static_cast<std::uint64_t>(nearest);
  return spec_.scheme == Scheme::kBgv ? multiply_mod(coefficient, t_, q_) : coefficient;
}

/// CKKS with few slots spreads its coefficients evenly.
std::size_t WordCode::c0_position(std::size_t word) const {
  return is_ckks(spec_.scheme) ? word * (dimension_ / c0_words()) : word;
}

void WordCode::round(const Coefficients& ciphertext, Bytes& out) const {
  pack(dimension_ + c0_words(), width_, out, [&](std::size_t i) {
    return to_word(i < dimension_ ? ciphertext.c1[i] : ciphertext.c0[c0_position(i - dimension_)]);
  });
}

Coefficients WordCode::lift(ByteView packed) const {
  Coefficients ciphertext{Residues(dimension_), Residues(dimension_)};
  for (std::size_t i = 0; i < dimension_; ++i) {
    ciphertext.c1[i] = from_word(packed_word(packed, i, width_));
  }
  for (std::size_t i = 0; i < c0_words(); ++i) {
    ciphertext.c0[c0_position(i)] = from_word(packed_word(packed, dimension_ + i, width_));
  }
  return ciphertext;
}

}  // namespace cipherlane::he
