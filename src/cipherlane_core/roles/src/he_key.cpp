// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "he_key.hpp"

#include <string>
#include <utility>
#include <variant>

#include "cipherlane/base/error.hpp"
#include "cipherlane/roles/tmc.hpp"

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

void HeKeys::add(const Config& config, const pq::Trust& trust, ByteView certified, Time now) {
  he::PublicKey key = open_he_key(config, trust, certified, now);
  by_holder_.emplace(pq::certificate_of_he_key(certified).value().subject, std::move(key));
}

const he::PublicKey* HeKeys::at(const Site& site) const {
  for (const std::string_view holder : {std::string_view(site.name), kTmcSubject}) {
    if (const auto found = by_holder_.find(holder); found != by_holder_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

}  // namespace cipherlane::roles
