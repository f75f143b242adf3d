// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/key_file.hpp"

#include <utility>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"
#include "primitives.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::string_view kMagic = "CIPHLANE";
constexpr std::size_t kHeaderBytes = kMagic.size() + 2 + 1 + 8;

/// Every kind of file is a list of these.
using Fields = std::vector<ByteView>;

struct Contents {
  FileKind kind;
  Fields fields;
};

/// Allocates once, so that a secret among the fields is copied only into the result.
Bytes pack(FileKind kind, const Fields& fields) {
  std::size_t size = kHeaderBytes + kDigestBytes;
  for (const ByteView field : fields) {
    size += 4 + field.size();
  }
  Bytes file;
  file.reserve(size);
  Writer out(file);
  out.raw(bytes_of(kMagic)).u16(kKeyFileVersion).u8(static_cast<std::uint8_t>(kind)).u64(size);
  for (const ByteView field : fields) {
    out.blob(field);
  }
  out.raw(sha256(file));
  return file;
}

void expect_well_formed(bool condition) {
  if (!condition) {
    throw ConfigError("the key file is damaged: its contents do not fit its format");
  }
}

Contents unpack(ByteView file) {
  if (file.subview(0, kMagic.size()).to_text() != kMagic.substr(0, file.size())) {
    throw ConfigError("this is not a Cipherlane key file");
  }
  Reader header(file.subview(kMagic.size()));
  const std::uint16_t version = header.u16();
  if (header.ok() && version != kKeyFileVersion) {
    throw ConfigError("the key file has format version " + std::to_string(version) +
                      ", and this Cipherlane reads only version " +
                      std::to_string(kKeyFileVersion));
  }
  const auto kind = static_cast<FileKind>(header.u8());
  const std::uint64_t size = std::max<std::uint64_t>(header.u64(), kHeaderBytes + kDigestBytes);
  if (file.size() != size) {
    throw ConfigError(std::string("the key file is ") +
                      (file.size() < size ? "cut short" : "damaged") + ": it has " +
                      std::to_string(file.size()) + " bytes and should have " +
                      (header.ok() ? "" : "at least ") + std::to_string(size));
  }
  const ByteView covered = file.subview(0, size - kDigestBytes);
  if (!same_bytes(sha256(covered), file.subview(covered.size()))) {
    throw ConfigError("the key file is damaged: its checksum does not match");
  }
  Contents contents{kind, {}};
  Reader in(covered.subview(kHeaderBytes));
  while (in.remaining() > 0) {
    contents.fields.push_back(in.blob());
  }
  expect_well_formed(in.ok() && kind >= FileKind::kAuthority && kind <= FileKind::kHeKey);
  return contents;
}

Fields unpack(ByteView file, FileKind kind) {
  Contents contents = unpack(file);
  if (contents.kind != kind) {
    throw ConfigError("the key file is of kind \"" + std::string(name(contents.kind)) +
                      "\", and one of kind \"" + std::string(name(kind)) + "\" is needed");
  }
  return std::move(contents.fields);
}

Certificate certificate_in(ByteView field) {
  auto certificate = Certificate::decode(field);
  expect_well_formed(certificate.has_value());
  return std::move(*certificate);
}

std::string fingerprint(ByteView public_key) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const Digest digest = sha256(public_key);
  std::string hex;
  for (const std::uint8_t byte : ByteView(digest).subview(0, 16)) {
    hex += {kDigits[byte >> 4U], kDigits[byte & 15U]};
  }
  return hex;
}

}  // namespace

std::string_view name(FileKind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"authority", "trust", "role-key",
                                                      "he-public-key"};
  return kNames.at(static_cast<std::size_t>(kind) - 1);
}

Secret encode_authority(const Authority& authority) {
  return Secret(pack(FileKind::kAuthority, {bytes_of(authority.scheme().name),
                                            authority.public_key(), authority.secret_key()}));
}

Authority decode_authority(ByteView file) {
  const Fields fields = unpack(file, FileKind::kAuthority);
  expect_well_formed(fields.size() == 3);
  const SignatureScheme& scheme = find_signature(fields[0].to_text());
  expect_well_formed(fields[1].size() == scheme.public_key_bytes &&
                     fields[2].size() == scheme.secret_key_bytes);
  return {scheme, fields[1].to_bytes(), to_secret(fields[2])};
}

Bytes encode_trust(const Trust& trust) {
  Bytes serials;
  for (const std::uint64_t serial : trust.revoked()) {
    Writer(serials).u64(serial);
  }
  return pack(FileKind::kTrust,
              {bytes_of(trust.scheme().name), trust.public_key(), serials, trust.signature()});
}

Trust decode_trust(ByteView file) {
  const Fields fields = unpack(file, FileKind::kTrust);
  expect_well_formed(fields.size() == 4 && fields[2].size() % 8 == 0);
  std::vector<std::uint64_t> revoked;
  for (Reader in(fields[2]); in.remaining() > 0;) {
    revoked.push_back(in.u64());
  }
  return {find_signature(fields[0].to_text()), fields[1].to_bytes(), std::move(revoked),
          fields[3].to_bytes()};
}

Secret encode_role_key(const RoleKey& key) {
  std::vector<Bytes> certificates;
  certificates.reserve(key.identities.size());
  Fields fields = {key.secret};
  for (const Identity& identity : key.identities) {
    fields.emplace_back(certificates.emplace_back(identity.certificate.encode()));
    fields.push_back(identity.secret_key);
  }
  return Secret(pack(FileKind::kRoleKey, fields));
}

RoleKey decode_role_key(ByteView file) {
  const Fields fields = unpack(file, FileKind::kRoleKey);
  expect_well_formed(fields.size() % 2 == 1);
  RoleKey key{{}, to_secret(fields[0])};
  key.identities.reserve(fields.size() / 2);
  for (std::size_t i = 1; i < fields.size(); i += 2) {
    Identity identity{certificate_in(fields[i]), to_secret(fields[i + 1])};
    expect_well_formed(identity.secret_key.size() == identity.certificate.scheme->secret_key_bytes);
    key.identities.push_back(std::move(identity));
  }
  return key;
}

Bytes encode_he_keys(const std::vector<Bytes>& certified) {
  return pack(FileKind::kHeKey, Fields(certified.begin(), certified.end()));
}

std::vector<Bytes> decode_he_keys(ByteView file) {
  std::vector<Bytes> certified;
  for (const ByteView field : unpack(file, FileKind::kHeKey)) {
    certified.push_back(field.to_bytes());
  }
  expect_well_formed(!certified.empty());
  return certified;
}

KeyFileInfo describe_key_file(ByteView file) {
  KeyFileInfo info;
  info.kind = unpack(file).kind;
  switch (info.kind) {
    case FileKind::kAuthority: {
      const Authority authority = decode_authority(file);
      info.signature = authority.scheme().name;
      info.fingerprint = fingerprint(authority.public_key());
      break;
    }
    case FileKind::kTrust: {
      const Trust trust = decode_trust(file);
      info.signature = trust.scheme().name;
      info.fingerprint = fingerprint(trust.public_key());
      info.revoked = trust.revoked();
      break;
    }
    case FileKind::kRoleKey: {
      RoleKey key = decode_role_key(file);
      info.has_secret = !key.secret.empty();
      for (Identity& identity : key.identities) {
        info.certificates.push_back(std::move(identity.certificate));
      }
      break;
    }
    case FileKind::kHeKey:
      for (const Bytes& certified : decode_he_keys(file)) {
        info.certificates.push_back(certificate_in(Reader(certified).blob()));
      }
      break;
  }
  if (!info.certificates.empty()) {
    info.signature = info.certificates.front().scheme->name;
  }
  return info;
}

}  // namespace cipherlane::pq
