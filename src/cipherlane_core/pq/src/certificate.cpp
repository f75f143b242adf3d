// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/certificate.hpp"

#include "cipherlane/base/codec.hpp"
#include "primitives.hpp"
#include "signature.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::uint8_t kCertificateVersion = 1;

}  // namespace

std::string_view name(Kind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"rsu", "tmc", "pseudonym", "he-key",
                                                      "signals"};
  return kNames.at(static_cast<std::size_t>(kind) - 1);
}

Bytes Certificate::encode() const {
  Bytes bytes;
  Writer out(bytes);
  out.u8(kCertificateVersion).u8(scheme->id).u8(static_cast<std::uint8_t>(kind)).u64(serial);
  out.i64(to_ns(validity.from)).i64(to_ns(validity.until));
  out.text(subject).raw(public_key).raw(signature);
  return bytes;
}

std::optional<Certificate> Certificate::decode(ByteView bytes) {
  Reader in(bytes);
  const std::uint8_t version = in.u8();
  const std::uint8_t scheme_id = in.u8();
  Certificate out;
  out.kind = static_cast<Kind>(in.u8());
  if (version != kCertificateVersion || scheme_id < 1 || scheme_id > kSignatureSchemes.size() ||
      out.kind < Kind::kRsu || out.kind > Kind::kSignals) {
    return std::nullopt;
  }
  out.scheme = &kSignatureSchemes[scheme_id - 1U];
  out.serial = in.u64();
  out.validity = {time_from_ns(in.i64()), time_from_ns(in.i64())};
  out.subject = in.text();
  out.public_key =
      in.raw(out.kind == Kind::kHeKey ? kDigestBytes : out.scheme->public_key_bytes).to_bytes();
  out.signature = in.raw(out.scheme->signature_bytes).to_bytes();
  if (!in.done() || out.subject.size() > kMaxSubjectBytes) {
    return std::nullopt;
  }
  return out;
}

}  // namespace cipherlane::pq
