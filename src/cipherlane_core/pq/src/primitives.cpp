// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "primitives.hpp"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/pq/suite.hpp"
#include "openssl.hpp"

namespace cipherlane::pq {
namespace {

// Algorithms are fetched once: with EVP_sha256() and the like, OpenSSL 3 searches on every use.
const EVP_MD* sha256_algorithm() {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return algorithm;
}

OSSL_PARAM bytes_parameter(const char* name, ByteView bytes) {
  return OSSL_PARAM_construct_octet_string(name, const_cast<std::uint8_t*>(bytes.data()),
                                           bytes.size());
}

Secret hkdf(int mode, ByteView key, const OSSL_PARAM& salt_or_info, std::size_t size) {
  static EVP_KDF* const algorithm = EVP_KDF_fetch(nullptr, "HKDF", nullptr);
  const Owned<EVP_KDF_CTX> context(EVP_KDF_CTX_new(algorithm));
  char digest[] = "SHA256";
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest, 0),
      OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
      bytes_parameter(OSSL_KDF_PARAM_KEY, key), salt_or_info, OSSL_PARAM_construct_end()};
  Secret out(size);
  require(context && EVP_KDF_derive(context.get(), out.data(), size, parameters) == 1, "HKDF");
  return out;
}

}  // namespace

Secret::~Secret() {
  if (!bytes_.empty()) {
    OPENSSL_cleanse(bytes_.data(), bytes_.size());
  }
}

Bytes random_bytes(std::size_t count) {
  Bytes bytes(count);
  require(RAND_bytes_ex(nullptr, bytes.data(), count, 0) == 1, "its random generator");
  return bytes;
}

std::uint64_t random_u64() { return Reader(random_bytes(8)).u64(); }

std::string openssl_version() { return OpenSSL_version(OPENSSL_VERSION_STRING); }

Digest sha256(ByteView bytes) {
  Digest digest{};
  require(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, sha256_algorithm(),
                     nullptr) == 1,
          "SHA-256");
  return digest;
}

Digest hash_fields(std::initializer_list<ByteView> fields) {
  Bytes joined;
  for (const ByteView field : fields) {
    Writer(joined).blob(field);
  }
  return sha256(joined);
}

Digest hmac_sha256(ByteView key, ByteView message) {
  Digest mac{};
  require(HMAC(sha256_algorithm(), key.data(), static_cast<int>(key.size()), message.data(),
               message.size(), mac.data(), nullptr) != nullptr,
          "HMAC");
  return mac;
}

Secret hkdf_extract(ByteView salt, ByteView material) {
  return hkdf(EVP_KDF_HKDF_MODE_EXTRACT_ONLY, material, bytes_parameter(OSSL_KDF_PARAM_SALT, salt),
              kDigestBytes);
}

Secret hkdf_expand(ByteView key, ByteView info, std::size_t size) {
  return hkdf(EVP_KDF_HKDF_MODE_EXPAND_ONLY, key, bytes_parameter(OSSL_KDF_PARAM_INFO, info), size);
}

bool equal_in_constant_time(ByteView a, ByteView b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace cipherlane::pq
