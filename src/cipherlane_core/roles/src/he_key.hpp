// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <map>
#include <string>

#include "cipherlane/he/context.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

/// Checks the certificate of a public key, and loads it. Throws a ConfigError.
he::PublicKey open_he_key(const Config& config, const pq::Trust& trust, ByteView certified,
                          Time now);

/// HE public keys, by the key holder that each is certified for. The TMC's serves at every RSU, and
/// an RSU's own only there.
class HeKeys {
 public:
  /// Throws a ConfigError, as `open_he_key` does.
  void add(const Config& config, const pq::Trust& trust, ByteView certified, Time now);
  /// Null if it has none for that RSU.
  const he::PublicKey* at(const Site& site) const;

 private:
  std::map<std::string, he::PublicKey, std::less<>> by_holder_;
};

}  // namespace cipherlane::roles
