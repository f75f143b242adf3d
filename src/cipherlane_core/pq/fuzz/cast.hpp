// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <chrono>
#include <map>

#include "cipherlane/fuzzing/target.hpp"
#include "cipherlane/pq/trust.hpp"

namespace cipherlane::fuzzing {

inline constexpr Time kStart = time_from_ns(1'700'000'000'000'000'000);
inline constexpr pq::Validity kValid = {kStart - std::chrono::hours(1),
                                        kStart + std::chrono::hours(1)};
inline constexpr const char* kRsuName = "main_street";

/// An authority and what it has issued.
struct Cast {
  /// Of the signature scheme that `step` picks. Each is made once in a process.
  static const Cast& of(Step& step) {
    static const std::vector<std::string_view> kSchemes = pq::signature_names();
    static std::map<std::string_view, Cast> made;
    const std::string_view scheme = step.pick(kSchemes);
    return made.try_emplace(scheme, pq::find_signature(scheme)).first->second;
  }

  explicit Cast(const pq::SignatureScheme& scheme) : authority(pq::Authority::create(scheme)) {}

  pq::Authority authority;
  pq::Identity rsu = authority.issue(pq::Kind::kRsu, kRsuName, kValid);
  pq::Identity vehicle = authority.issue(pq::Kind::kPseudonym, kRsuName, kValid);
  pq::Identity revoked = authority.issue(pq::Kind::kPseudonym, kRsuName, kValid);
  pq::Identity visitor = authority.issue(pq::Kind::kPseudonym, "elsewhere", kValid);
  pq::Trust trust = authority.revoke(authority.trust(), revoked.certificate.serial);
};

}  // namespace cipherlane::fuzzing
