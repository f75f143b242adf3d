// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/he/context.hpp"

namespace cipherlane::he {

/// One RSU's sum, as a term of a larger one.
struct Subtotal {
  Bytes sum;
  std::uint32_t reporters = 0;
};

/// The capacity that keeps a total of `sums` sums (1 or more) of `reports` reports in all exact.
/// Each sum brings its RSU's encryption of zero, and a capacity allows for the error of one.
constexpr std::uint64_t capacity_for_total(std::uint64_t reports, std::size_t sums) {
  return reports + sums - 1;
}

/// The TMC's secret key, loaded. One serves every RSU of a run.
class Decryptor {
 public:
  /// Throws a ConfigError as PublicKey does.
  Decryptor(const Context& context, ByteView secret_key);

  /// The same as that of the public key.
  const Fingerprint& fingerprint() const;

  /// The `fields` integer sums of `reporters` reports (under `ckks-mean`, the means scaled back to
  /// sums), each in 0..reporters * max_value. Otherwise it counts the reason in `drops` and gives
  /// nothing. Neither the encryption's error nor any other coefficient comes out.
  ///
  /// If the Spec has noise, the sums have the RSU's in them, and may be of any size. The caller
  /// judges them, once it has added its own.
  std::optional<Values> decrypt(ByteView sum, std::size_t fields, std::uint32_t reporters,
                                WorkTimes& times, Drops& drops) const;

  /// Adds one or more sums under encryption, and decrypts their total in the same way. They must
  /// fit `capacity_for_total`. Throws std::logic_error under `ckks-mean`, whose means do not add.
  std::optional<Values> decrypt_total(const std::vector<Subtotal>& subtotals, std::size_t fields,
                                      WorkTimes& times, Drops& drops) const;

 private:
  std::shared_ptr<const LoadedKey> key_;
};

}  // namespace cipherlane::he
