// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/roles/fleet.hpp"
#include "cipherlane/roles/rsu.hpp"
#include "cipherlane/roles/tmc.hpp"

namespace cipherlane::roles {

struct CertifiedHeKeys {
  Bytes public_key;  ///< certified
  pq::Secret secret_key;
};

/// A fresh authority and HE key pair, and the keys that it issues to each role.
class KeyMaker {
 public:
  KeyMaker(const Config& config, pq::Validity validity);

  const pq::Authority& authority() const { return authority_; }
  const pq::Trust& trust() const { return trust_; }
  /// The TMC's public key, certified.
  const Bytes& he_key() const { return tmc_he_keys_.public_key; }

  // Each call issues new certificates. Several threads may call these at once.
  /// A fresh pair for the key holder of this name.
  CertifiedHeKeys he_keys(std::string_view holder) const;
  TmcKeys tmc() const;
  RsuKeys rsu(std::size_t site) const;
  /// With `pseudonyms[i]` pseudonyms for site i.
  FleetKeys fleet(const std::vector<std::size_t>& pseudonyms) const;

 private:
  std::vector<Site> sites_;
  he::Spec spec_;
  pq::Validity validity_;
  pq::Authority authority_;
  pq::Trust trust_;
  CertifiedHeKeys tmc_he_keys_;
};

}  // namespace cipherlane::roles
