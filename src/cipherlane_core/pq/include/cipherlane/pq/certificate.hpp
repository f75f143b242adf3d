// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/pq/secret.hpp"
#include "cipherlane/pq/suite.hpp"

namespace cipherlane::pq {

enum class Kind : std::uint8_t { kRsu = 1, kTmc = 2, kPseudonym = 3, kHeKey = 4, kSignals = 5 };

/// "rsu", "tmc", "pseudonym", "he-key" or "signals".
std::string_view name(Kind kind);

inline constexpr std::size_t kMaxSubjectBytes = 1024;

struct Validity {
  Time from;
  Time until;  ///< the first moment at which it is no longer valid
};

/// What an authority vouches for. It holds no secret, and means nothing until `Trust` has checked
/// it.
struct Certificate {
  const SignatureScheme* scheme = nullptr;
  Kind kind = Kind::kPseudonym;
  std::uint64_t serial = 0;
  Validity validity;
  /// The station's name. For a pseudonym, the name of the one RSU that it may be shown to.
  std::string subject;
  /// A signature key. For `kHeKey`, the SHA-256 of the HE public key.
  Bytes public_key;
  Bytes signature;

  Bytes encode() const;
  static std::optional<Certificate> decode(ByteView bytes);
};

/// A certificate with its secret key.
struct Identity {
  Certificate certificate;
  Secret secret_key;
};

}  // namespace cipherlane::pq
