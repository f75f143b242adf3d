// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Key files of every kind, certificates and the certified HE key.

#include <algorithm>

#include "cast.hpp"
#include "cipherlane/base/error.hpp"
#include "cipherlane/pq/key_file.hpp"
#include "primitives.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace pq;

enum Source : std::uint8_t { kAuthority, kTrust, kRoleKey, kHeKey, kCertificate, kCount };

constexpr std::size_t kSizeAt = 11;

const Bytes& certified_key(const Cast& cast) {
  static std::map<const Cast*, Bytes> made;
  if (made.count(&cast) == 0) {
    made[&cast] = cast.authority.certify_he_key(bytes_of("a key"), "tmc", kValid);
  }
  return made[&cast];
}

Bytes bytes_from(Source source, const Cast& cast) {
  switch (source) {
    case kAuthority:
      return ByteView(encode_authority(cast.authority)).to_bytes();
    case kTrust:
      return encode_trust(cast.trust);
    case kRoleKey:
      return ByteView(encode_role_key({{cast.rsu, cast.vehicle}, Secret(8)})).to_bytes();
    case kHeKey:
      return encode_he_keys({certified_key(cast)});
    default:
      return cast.rsu.certificate.encode();
  }
}

/// Gives a file the size and the checksum that go with its contents.
void reseal(Bytes& file) {
  Bytes size;
  Writer(size).u64(file.size());
  if (file.size() >= kSizeAt + size.size() + kDigestBytes) {
    std::copy(size.begin(), size.end(), file.begin() + kSizeAt);
    file.resize(file.size() - kDigestBytes);
    Writer(file).raw(sha256(file));
  }
}

template <typename Decode, typename Encode>
bool reads(ByteView file, Decode decode, Encode encode) {
  try {
    require(same_bytes(encode(decode(file)), file), "a key file is written back the same");
    return true;
  } catch (const ConfigError&) {
    return false;
  }
}

bool reads_file(ByteView file, const Cast& cast) {
  const auto open_he_key = [&](ByteView bytes) {
    std::vector<Bytes> all = decode_he_keys(bytes);
    Stopwatch untimed;
    WorkTimes times(untimed);
    for (const Bytes& certified : all) {
      const auto key = cast.trust.open_he_key(certified, kStart, times);
      require(std::holds_alternative<ByteView>(key) == (certified == certified_key(cast)),
              "only the HE key that was certified opens");
    }
    return all;
  };
  const auto describe = [&](ByteView bytes) {
    const KeyFileInfo info = describe_key_file(bytes);
    require(!name(info.kind).empty(), "a file's kind has a name");
    return bytes;
  };
  const bool read =
      reads(file, decode_authority, encode_authority) || reads(file, decode_trust, encode_trust) ||
      reads(file, decode_role_key, encode_role_key) || reads(file, open_he_key, encode_he_keys);
  return reads(file, describe, [](ByteView bytes) { return bytes; }) && read;
}

bool reads_certificate(ByteView bytes, const Cast& cast) {
  const std::optional<Certificate> certificate = Certificate::decode(bytes);
  if (!certificate) {
    return false;
  }
  require(same_bytes(certificate->encode(), bytes), "a certificate is written back the same");
  require(!name(certificate->kind).empty(), "a certificate's kind has a name");
  Stopwatch untimed;
  WorkTimes times(untimed);
  const bool trusted = !cast.trust.check(*certificate, Kind::kRsu, kRsuName, kStart, times);
  require(trusted == same_bytes(bytes, cast.rsu.certificate.encode()),
          "only the certificate that was issued is trusted");
  return trusted;
}

}  // namespace

std::vector<Bytes> seeds() {
  std::vector<Bytes> all;
  all.reserve(kCount);
  for (std::uint8_t source = 0; source < kCount; ++source) {
    all.push_back(script({{source, source, 1}}));
  }
  return all;
}

bool run(ByteView input) {
  Step step = steps_of(input, 1).front();
  const auto source = step.choose<Source>();
  const Cast& cast = Cast::of(step);
  const bool sealed = step.flag();
  Bytes bytes = step.edit(bytes_from(source, cast));
  if (source == kCertificate) {
    return reads_certificate(bytes, cast);
  }
  if (sealed) {
    reseal(bytes);
  }
  return reads_file(bytes, cast);
}

}  // namespace cipherlane::fuzzing
