// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>
#include "cipherlane/base/drops.hpp"

namespace cipherlane::he {

enum class Profile { kNone, kPaper, kCompact, kStream };
enum class Scheme { kBfv, kBgv, kCkks, kCkksMean };

std::string_view name(Profile profile);
std::string_view name(Scheme scheme);

/// These throw a ConfigError that lists the names there are.
Profile parse_profile(std::string_view text);
Scheme parse_scheme(std::string_view text);

/// The values of one report, or their sums: one for each field.
using Values = std::vector<std::int64_t>;

inline constexpr std::size_t kMaxFields = 128;

/// Of the noise in a sum.
inline constexpr std::uint32_t kLargestSigma = 1U << 22U;

/// Numbers the pads of one link, from 1 upwards.
using PadId = std::uint32_t;

/// What a key pair is made for. The number of fields is no part of it: RSUs with different numbers
/// of zones share one key pair.
struct Spec {
  Profile profile = Profile::kNone;
  Scheme scheme = Scheme::kBfv;  ///< Profile `none` ignores it.
  std::uint32_t capacity = 0;    ///< The most reports in one sum.
  std::uint32_t max_value = 0;   ///< Every value lies in 0..max_value.
  /// Of the noise that the RSU adds to each value of a sum. Sums without any are never negative.
  std::uint32_t noise_sigma = 0;
};

/// What follows from a Spec and a number of fields. EncryptionInfo.msg describes the first group.
struct Parameters {
  std::string profile;
  std::string scheme;
  std::uint32_t ring_dimension = 0;
  double log2_q = 0;
  std::uint64_t plaintext_modulus = 0;
  std::uint32_t word_bits = 0;
  std::string security_level;
  std::uint32_t capacity = 0;
  std::uint32_t ciphertext_bytes = 0;
  std::uint32_t pad_bytes = 0;  ///< A whole pad, as `Encryptor::make_pad` returns it.
  std::uint32_t reports_per_pad = 0;
  std::uint32_t tolerance = 0;

  // Exact sizes, headers included. They never shrink as the number of fields grows.
  std::uint32_t report_bytes = 0;
  std::uint32_t sum_bytes = 0;
  std::uint32_t public_key_bytes = 0;
};

/// Why bytes from the network were refused.
struct Drop {
  static constexpr DropReason kMalformedPad = "malformed_pad";
  /// A known id with other bytes, or an id older than every pad kept.
  static constexpr DropReason kPadConflict = "pad_conflict";
  static constexpr DropReason kMalformedReport = "malformed_report";
  static constexpr DropReason kUnknownPad = "unknown_pad";
  static constexpr DropReason kOverCapacity = "over_capacity";
  static constexpr DropReason kMalformedSum = "malformed_sum";
  /// Made under another key, other parameters or another OpenFHE version.
  static constexpr DropReason kWrongKey = "wrong_key";
  /// It decrypts to something that no honest cohort could give.
  static constexpr DropReason kImplausibleSum = "implausible_sum";
  static constexpr DropReason kOpenFheError = "openfhe_error";
};

}  // namespace cipherlane::he
