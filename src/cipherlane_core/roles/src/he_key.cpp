// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "he_key.hpp"

#include <string>
#include <variant>

#include "cipherlane/base/error.hpp"

namespace cipherlane::roles {

he::PublicKey open_he_key(const Config& config, const pq::Trust& trust, ByteView certified,
                          Time now) {
  Stopwatch untimed;
  WorkTimes times(untimed);
  const auto key = trust.open_he_key(certified, now, times);
  if (const auto* refusal = std::get_if<pq::Refusal>(&key)) {
    throw ConfigError("the certificate of the HE public key is refused: " +
                      std::string(name(*refusal)));
  }
  return {he::Context(config.he_spec()), std::get<ByteView>(key)};
}

}  // namespace cipherlane::roles
