// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/key_maker.hpp"

#include <utility>

#include "cipherlane/he/context.hpp"

namespace cipherlane::roles {

KeyMaker::KeyMaker(const Config& config, pq::Validity validity)
    : sites_(config.sites),
      spec_(config.he_spec()),
      validity_(validity),
      authority_(pq::Authority::create(*config.handshake.signature)),
      trust_(authority_.trust()),
      tmc_he_keys_(he_keys(kTmcSubject)) {}

CertifiedHeKeys KeyMaker::he_keys(std::string_view holder) const {
  he::KeyPair pair = he::Context(spec_).generate_keys();
  return {authority_.certify_he_key(pair.public_key, holder, validity_),
          pq::Secret(std::move(pair.secret_key))};
}

TmcKeys KeyMaker::tmc() const {
  return {trust_, authority_.issue(pq::Kind::kTmc, kTmcSubject, validity_),
          tmc_he_keys_.secret_key};
}

RsuKeys KeyMaker::rsu(std::size_t site) const {
  return {trust_, authority_.issue(pq::Kind::kRsu, sites_.at(site).name, validity_), he_key()};
}

FleetKeys KeyMaker::fleet(const std::vector<std::size_t>& pseudonyms) const {
  FleetKeys keys{trust_, {}, {he_key()}};
  for (std::size_t site = 0; site < pseudonyms.size(); ++site) {
    for (std::size_t i = 0; i < pseudonyms[site]; ++i) {
      keys.pseudonyms.push_back(
          authority_.issue(pq::Kind::kPseudonym, sites_.at(site).name, validity_));
    }
  }
  return keys;
}

}  // namespace cipherlane::roles
