// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/refusal.hpp"

namespace cipherlane::pq {

/// An authority's public key and its signed revocation list. It never changes, and a copy is cheap.
class Trust {
 public:
  /// Throws a ConfigError unless `signature` is this authority's over the ascending `revoked`.
  Trust(const SignatureScheme& scheme, Bytes public_key, std::vector<std::uint64_t> revoked,
        Bytes signature);

  /// Why `certificate` is not to be trusted now; nothing if it is. No `subject` means any.
  [[nodiscard]] std::optional<Refusal> check(const Certificate& certificate, Kind kind,
                                             std::optional<std::string_view> subject, Time now,
                                             WorkTimes& times) const;

  /// The key inside what `Authority::certify_he_key` made, as a view into `certified`, which may
  /// come from the network.
  std::variant<ByteView, Refusal> open_he_key(ByteView certified, Time now, WorkTimes& times) const;

  bool revokes(std::uint64_t serial) const;
  /// Throws a ConfigError unless `next` may take its place. A list only grows, so one that lacks a
  /// serial of this one is not newer.
  void check_successor(const Trust& next) const;

  const SignatureScheme& scheme() const { return *state_->scheme; }
  const Bytes& public_key() const { return state_->public_key; }
  const std::vector<std::uint64_t>& revoked() const { return state_->revoked; }
  const Bytes& signature() const { return state_->signature; }

 private:
  struct State {
    const SignatureScheme* scheme;
    Bytes public_key;
    std::vector<std::uint64_t> revoked;
    Bytes signature;
  };
  std::shared_ptr<const State> state_;
};

/// The certificate in what `Authority::certify_he_key` made, if it has one. Nothing is checked.
std::optional<Certificate> certificate_of_he_key(ByteView certified);

/// The certificate authority.
class Authority {
 public:
  /// With a fresh key.
  static Authority create(const SignatureScheme& scheme);
  Authority(const SignatureScheme& scheme, Bytes public_key, Secret secret_key);

  /// A fresh key under a random serial. Throws a ConfigError for a subject that is too long or a
  /// validity that is empty. Several threads may call it at once.
  Identity issue(Kind kind, std::string_view subject, Validity validity) const;
  /// The same key under a new certificate. Making a key is the slow part of `issue`, so it can be
  /// done before the subject is known.
  Identity reissue(Identity identity, std::string_view subject, Validity validity) const;

  /// `key` together with a certificate for it, to be stored or sent as it is.
  Bytes certify_he_key(ByteView key, std::string_view subject, Validity validity) const;

  /// With nothing revoked.
  Trust trust() const;
  /// `trust` with `serial` revoked too. Throws a ConfigError if it is another authority's.
  Trust revoke(const Trust& trust, std::uint64_t serial) const;

  const SignatureScheme& scheme() const { return *scheme_; }
  const Bytes& public_key() const { return public_key_; }
  const Secret& secret_key() const { return secret_key_; }

 private:
  Certificate certify(Kind kind, std::string_view subject, Validity validity, Bytes key) const;
  Trust sign_list(std::vector<std::uint64_t> revoked) const;

  const SignatureScheme* scheme_;
  Bytes public_key_;
  Secret secret_key_;
};

}  // namespace cipherlane::pq
