// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/secret.hpp"

namespace cipherlane::pq {

/// One end's keys, each for an `Aead`. Both are empty under the suite `none`.
struct SessionKeys {
  Secret send;
  Secret receive;

  bool encrypted() const { return !send.empty(); }
};

/// The other end, from its certificate. Under the suite `none` this is only what it claims.
struct Peer {
  std::uint64_t serial = 0;
  std::string subject;
  std::optional<Kind> kind{};  ///< Nothing under the suite `none`.
  /// When its certificate or our own expires, and with that any link between us.
  Time until = kNever;
};

}  // namespace cipherlane::pq
