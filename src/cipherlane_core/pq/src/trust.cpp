// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/trust.hpp"

#include <algorithm>
#include <utility>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"
#include "primitives.hpp"
#include "signature.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::string_view kCertificatePurpose = "cipherlane 1 certificate";
constexpr std::string_view kRevocationPurpose = "cipherlane 1 revoked";

/// Everything before the signature.
Bytes signed_part(const Certificate& certificate) {
  Bytes bytes = certificate.encode();
  bytes.resize(bytes.size() - certificate.signature.size());
  return bytes;
}

Bytes signed_part(const std::vector<std::uint64_t>& revoked) {
  Bytes bytes;
  for (const std::uint64_t serial : revoked) {
    Writer(bytes).u64(serial);
  }
  return bytes;
}

}  // namespace

Trust::Trust(const SignatureScheme& scheme, Bytes public_key, std::vector<std::uint64_t> revoked,
             Bytes signature) {
  if (!std::is_sorted(revoked.begin(), revoked.end()) ||
      !verify(scheme, public_key, kRevocationPurpose, signed_part(revoked), signature)) {
    throw ConfigError("the revocation list is not signed by its authority");
  }
  state_ = std::make_shared<const State>(
      State{&scheme, std::move(public_key), std::move(revoked), std::move(signature)});
}

std::optional<Refusal> Trust::check(const Certificate& certificate, Kind kind,
                                    std::optional<std::string_view> subject, Time now,
                                    WorkTimes& times) const {
  // The signature comes first, so that every later reason is a fact about a real certificate.
  if (certificate.scheme == nullptr || certificate.scheme->id != scheme().id ||
      !times.measure(Work::kVerify, [&] {
        return verify(scheme(), public_key(), kCertificatePurpose, signed_part(certificate),
                      certificate.signature);
      })) {
    return Refusal::kWrongCertificate;
  }
  if (certificate.kind != kind) {
    return Refusal::kWrongKind;
  }
  if (subject && certificate.subject != *subject) {
    return Refusal::kWrongSubject;
  }
  if (revokes(certificate.serial)) {
    return Refusal::kRevokedCertificate;
  }
  if (now < certificate.validity.from || now >= certificate.validity.until) {
    return Refusal::kExpiredCertificate;
  }
  return std::nullopt;
}

bool Trust::revokes(std::uint64_t serial) const {
  return std::binary_search(revoked().begin(), revoked().end(), serial);
}

void Trust::check_successor(const Trust& next) const {
  if (next.scheme().id != scheme().id || next.public_key() != public_key()) {
    throw ConfigError("the revocation list belongs to another authority");
  }
  for (const std::uint64_t serial : revoked()) {
    if (!next.revokes(serial)) {
      throw ConfigError(
          "the revocation list is older than the one in use, as it lacks the serial " +
          std::to_string(serial));
    }
  }
}

std::variant<ByteView, Refusal> Trust::open_he_key(ByteView certified, Time now,
                                                   WorkTimes& times) const {
  Reader in(certified);
  const auto certificate = Certificate::decode(in.blob());
  const ByteView key = in.blob();
  if (!certificate || !in.done()) {
    return Refusal::kMalformed;
  }
  if (const auto refusal = check(*certificate, Kind::kHeKey, std::nullopt, now, times)) {
    return *refusal;
  }
  if (!same_bytes(sha256(key), certificate->public_key)) {
    return Refusal::kBadSignature;
  }
  return key;
}

std::optional<Certificate> certificate_of_he_key(ByteView certified) {
  return Certificate::decode(Reader(certified).blob());
}

Authority Authority::create(const SignatureScheme& scheme) {
  SigningKeys keys = make_signing_keys(scheme);
  return {scheme, std::move(keys.public_key), std::move(keys.secret_key)};
}

Authority::Authority(const SignatureScheme& scheme, Bytes public_key, Secret secret_key)
    : scheme_(&scheme), public_key_(std::move(public_key)), secret_key_(std::move(secret_key)) {}

Identity Authority::issue(Kind kind, std::string_view subject, Validity validity) const {
  if (kind == Kind::kHeKey) {
    throw std::invalid_argument("an HE key is certified, not issued");
  }
  SigningKeys keys = make_signing_keys(*scheme_);
  return {certify(kind, subject, validity, std::move(keys.public_key)), std::move(keys.secret_key)};
}

Identity Authority::reissue(Identity identity, std::string_view subject, Validity validity) const {
  Certificate& old = identity.certificate;
  return {certify(old.kind, subject, validity, std::move(old.public_key)),
          std::move(identity.secret_key)};
}

Bytes Authority::certify_he_key(ByteView key, std::string_view subject, Validity validity) const {
  const Certificate certificate =
      certify(Kind::kHeKey, subject, validity, ByteView(sha256(key)).to_bytes());
  Bytes certified;
  Writer(certified).blob(certificate.encode()).blob(key);
  return certified;
}

Trust Authority::trust() const { return sign_list({}); }

Trust Authority::revoke(const Trust& trust, std::uint64_t serial) const {
  if (trust.public_key() != public_key_) {
    throw ConfigError("the revocation list belongs to another authority");
  }
  std::vector<std::uint64_t> revoked = trust.revoked();
  const auto place = std::lower_bound(revoked.begin(), revoked.end(), serial);
  if (place == revoked.end() || *place != serial) {
    revoked.insert(place, serial);
  }
  return sign_list(std::move(revoked));
}

Certificate Authority::certify(Kind kind, std::string_view subject, Validity validity,
                               Bytes key) const {
  if (subject.size() > kMaxSubjectBytes) {
    throw ConfigError("a certificate's subject has " + std::to_string(subject.size()) +
                      " bytes; the limit is " + std::to_string(kMaxSubjectBytes));
  }
  if (validity.until <= validity.from) {
    throw ConfigError("a certificate would end (at " + std::to_string(to_ns(validity.until)) +
                      " ns) no later than it starts (at " + std::to_string(to_ns(validity.from)) +
                      " ns)");
  }
  Certificate certificate{scheme_,        kind, random_u64(), validity, std::string(subject),
                          std::move(key), {}};
  certificate.signature =
      sign(*scheme_, secret_key_, kCertificatePurpose, signed_part(certificate));
  return certificate;
}

Trust Authority::sign_list(std::vector<std::uint64_t> revoked) const {
  Bytes signature = sign(*scheme_, secret_key_, kRevocationPurpose, signed_part(revoked));
  return {*scheme_, public_key_, std::move(revoked), std::move(signature)};
}

}  // namespace cipherlane::pq
