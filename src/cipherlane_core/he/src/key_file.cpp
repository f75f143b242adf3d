// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "key_file.hpp"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <string>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"

namespace cipherlane::he {
namespace {

constexpr std::string_view kMagic = "CLHE";
constexpr std::uint8_t kVersion = 1;
/// The magic, the version and the kind. The fingerprint covers what follows, up to the secret.
constexpr std::size_t kPrefixBytes = kMagic.size() + 2;

using Digest = std::array<std::uint8_t, SHA256_DIGEST_LENGTH>;

Digest sha256(ByteView bytes) {
  Digest digest;
  SHA256(bytes.data(), bytes.size(), digest.data());
  return digest;
}

struct WipedKeys : RawKeys {
  ~WipedKeys() { OPENSSL_cleanse(secret_key.data(), secret_key.size() * sizeof secret_key[0]); }
};

std::string describe(const Spec& spec) {
  return std::string(name(spec.profile)) + " " + std::string(name(spec.scheme)) + ", capacity " +
         std::to_string(spec.capacity) + ", values up to " + std::to_string(spec.max_value) +
         (spec.noise_sigma > 0 ? " and privacy noise of " + std::to_string(spec.noise_sigma) : "");
}

Ring ring_of(const Method& method) { return method.lattice() ? method.lattice()->ring() : Ring{}; }

std::string describe(const Ring& ring) {
  std::string text = "n " + std::to_string(ring.dimension) + ", t " +
                     std::to_string(ring.plaintext_modulus) + ", q";
  for (const std::uint64_t modulus : ring.moduli) {
    text += " " + std::to_string(modulus);
  }
  return text;
}

std::size_t poly_bytes(const Ring& ring) {
  return ring.moduli.size() * ring.dimension * sizeof(std::uint64_t);
}

Bytes header(const Method& method, KeyKind kind) {
  Bytes bytes;
  Writer writer(bytes);
  writer.raw(bytes_of(kMagic)).u8(kVersion).u8(static_cast<std::uint8_t>(kind));
  writer.text(openfhe_version()).text(describe(method.spec())).text(describe(ring_of(method)));
  return bytes;
}

Bytes write_key(const Method& method, KeyKind kind, const RawKeys& keys) {
  Bytes bytes = header(method, kind);
  // Growing would leave copies of the secret behind.
  bytes.reserve(bytes.size() + 3 * poly_bytes(ring_of(method)) + sizeof(Digest));
  Writer writer(bytes);
  for (const std::uint64_t residue : keys.public_key) {
    writer.u64(residue);
  }
  if (kind == KeyKind::kSecret) {
    for (const std::uint64_t residue : keys.secret_key) {
      writer.u64(residue);
    }
  }
  writer.raw(sha256(bytes));
  return bytes;
}

/// Text from a key, made fit for a one-line message.
std::string printable(std::string text) {
  constexpr std::size_t kLongest = 120;
  text.resize(std::min(text.size(), kLongest));
  std::replace_if(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

class KeyParser {
 public:
  KeyParser(KeyKind kind, ByteView bytes) : kind_(kind), reader_(bytes) {
    if (reader_.raw(kMagic.size()).to_text() != kMagic) {
      refuse("is not a Cipherlane key");
    }
    if (const unsigned version = reader_.u8(); reader_.ok() && version != kVersion) {
      refuse("has format " + std::to_string(version) + ", but this build reads format " +
             std::to_string(kVersion));
    }
    const std::size_t covered = bytes.size() - std::min(bytes.size(), sizeof(Digest));
    if (!same_bytes(sha256(bytes.subview(0, covered)), bytes.subview(covered))) {
      refuse("is damaged or cut short");
    }
    if (reader_.u8() != static_cast<std::uint8_t>(kind)) {
      refuse(kind == KeyKind::kPublic ? "is a secret key" : "is a public key");
    }
  }

  void expect(const std::string& label, const std::string& ours, const std::string& or_else = "") {
    if (const std::string theirs = reader_.text(); theirs != ours) {
      refuse("was made for " + label + printable(theirs) + ", but this run has " + label + ours +
             "; make new keys" + or_else);
    }
  }

  void read_polys(const Ring& ring, std::size_t count, Residues& residues) {
    residues.reserve(count * ring.moduli.size() * ring.dimension);
    for (std::size_t run = 0; run < count * ring.moduli.size(); ++run) {
      for (std::size_t i = 0; i < ring.dimension; ++i) {
        residues.push_back(reader_.u64());
        if (residues.back() >= ring.moduli[run % ring.moduli.size()]) {
          refuse("holds a number that is not below its modulus");
        }
      }
    }
  }

  void finish() {
    reader_.raw(sizeof(Digest));
    if (!reader_.done()) {
      refuse("has the wrong length for its parameters");
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw ConfigError((kind_ == KeyKind::kPublic ? "the HE public key " : "the HE secret key ") +
                      why);
  }

  KeyKind kind_;
  Reader reader_;
};

}  // namespace

KeyPair generate_key_pair(const Method& method) {
  const WipedKeys keys{method.lattice() ? method.lattice()->generate_keys() : RawKeys{}};
  return {write_key(method, KeyKind::kPublic, keys), write_key(method, KeyKind::kSecret, keys)};
}

std::size_t public_key_size(const Method& method) {
  return header(method, KeyKind::kPublic).size() + 2 * poly_bytes(ring_of(method)) + sizeof(Digest);
}

std::shared_ptr<const LoadedKey> load_key(const std::shared_ptr<const Method>& method, KeyKind kind,
                                          ByteView bytes) {
  const Ring ring = ring_of(*method);
  KeyParser parser(kind, bytes);
  parser.expect("OpenFHE ", openfhe_version());
  parser.expect("", describe(method->spec()),
                method->spec().noise_sigma > 0
                    ? ", or keep keys that were made without noise by saying `privacy: exact`"
                    : "");
  parser.expect("the ring ", describe(ring));
  WipedKeys keys;
  parser.read_polys(ring, 2, keys.public_key);
  parser.read_polys(ring, kind == KeyKind::kSecret ? 1 : 0, keys.secret_key);
  parser.finish();

  auto key = std::make_shared<LoadedKey>();
  key->method = method;
  const Digest digest =
      sha256(bytes.subview(kPrefixBytes, public_key_size(*method) - kPrefixBytes - sizeof(Digest)));
  std::copy_n(digest.begin(), key->fingerprint.size(), key->fingerprint.begin());
  if (method->lattice()) {
    key->lattice_key.emplace(*method->lattice(), keys);
    key->zeros = zeros_under(*key->lattice_key, key->fingerprint);
  }
  return key;
}

}  // namespace cipherlane::he
