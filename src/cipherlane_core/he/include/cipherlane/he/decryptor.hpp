// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/he/context.hpp"

namespace cipherlane::he {

/// The TMC's secret key, loaded. One serves every RSU of a run.
class Decryptor {
 public:
  /// Throws a ConfigError as PublicKey does.
  Decryptor(const Context& context, ByteView secret_key);

  /// The same as that of the public key.
  const Fingerprint& fingerprint() const;

  /// The `fields` integer sums of `reporters` reports (under `ckks-mean`, the means scaled back to
  /// sums), each in 0..reporters * max_value. Otherwise it counts the reason in `drops` and gives
  /// nothing. Neither noise nor any other coefficient comes out.
  std::optional<Values> decrypt(ByteView sum, std::size_t fields, std::uint32_t reporters,
                                WorkTimes& times, Drops& drops) const;

 private:
  std::shared_ptr<const LoadedKey> key_;
};

}  // namespace cipherlane::he
