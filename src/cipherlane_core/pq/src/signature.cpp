// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "signature.hpp"

#include <oqs/oqs.h>

#include <stdexcept>
#include <string>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"

namespace cipherlane::pq {
namespace {

/// Null if this build of liboqs lacks the scheme.
const OQS_SIG* implementation(const SignatureScheme& scheme) {
  static const auto all = [] {
    OQS_init();
    // What liboqs 0.11 calls ML-DSA is a draft, whose signatures the standard does not accept.
    const bool draft = liboqs_version().rfind("0.11.", 0) == 0;
    return std::array<const OQS_SIG*, kSignatureSchemes.size()>{
        OQS_SIG_new("Falcon-padded-512"), draft ? nullptr : OQS_SIG_new("ML-DSA-44"),
        draft ? nullptr : OQS_SIG_new("ML-DSA-65")};
  }();
  return all.at(scheme.id - 1U);
}

const OQS_SIG& required(const SignatureScheme& scheme) {
  if (!is_available(scheme)) {
    throw ConfigError("liboqs " + liboqs_version() + " here lacks the signature \"" +
                      std::string(scheme.name) + "\"");
  }
  return *implementation(scheme);
}

Bytes with_purpose(std::string_view purpose, ByteView message) {
  Bytes bytes;
  Writer(bytes).text(purpose).raw(message);
  return bytes;
}

}  // namespace

bool is_available(const SignatureScheme& scheme) {
  const OQS_SIG* oqs = implementation(scheme);
  return oqs != nullptr && oqs->length_public_key == scheme.public_key_bytes &&
         oqs->length_secret_key == scheme.secret_key_bytes &&
         oqs->length_signature == scheme.signature_bytes;
}

SigningKeys make_signing_keys(const SignatureScheme& scheme) {
  SigningKeys keys{Bytes(scheme.public_key_bytes), Secret(scheme.secret_key_bytes)};
  if (OQS_SIG_keypair(&required(scheme), keys.public_key.data(), keys.secret_key.data()) !=
      OQS_SUCCESS) {
    throw std::runtime_error("liboqs failed to make a " + std::string(scheme.name) + " key");
  }
  return keys;
}

Bytes sign(const SignatureScheme& scheme, ByteView secret_key, std::string_view purpose,
           ByteView message) {
  const Bytes bytes = with_purpose(purpose, message);
  Bytes signature(scheme.signature_bytes);
  std::size_t size = signature.size();
  if (secret_key.size() != scheme.secret_key_bytes ||
      OQS_SIG_sign(&required(scheme), signature.data(), &size, bytes.data(), bytes.size(),
                   secret_key.data()) != OQS_SUCCESS ||
      size != signature.size()) {
    throw ConfigError("the secret key is not a " + std::string(scheme.name) + " key");
  }
  return signature;
}

bool verify(const SignatureScheme& scheme, ByteView public_key, std::string_view purpose,
            ByteView message, ByteView signature) {
  if (public_key.size() != scheme.public_key_bytes || signature.size() != scheme.signature_bytes) {
    return false;
  }
  const Bytes bytes = with_purpose(purpose, message);
  return OQS_SIG_verify(&required(scheme), bytes.data(), bytes.size(), signature.data(),
                        signature.size(), public_key.data()) == OQS_SUCCESS;
}

}  // namespace cipherlane::pq
