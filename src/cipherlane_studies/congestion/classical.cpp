// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The ciphers that are not homomorphic, on OpenSSL.

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <stdexcept>

#include "cipher.hpp"
#include "cipherlane/base/codec.hpp"
#include "cipherlane/pq/aead.hpp"

namespace cipherlane::studies {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Operation = std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)>;

void require(bool succeeded) {
  if (!succeeded) {
    throw std::runtime_error("OpenSSL refused a key or a message");
  }
}

Key own(EVP_PKEY* key) {
  require(key != nullptr);
  return {key, EVP_PKEY_free};
}

Operation begin(EVP_PKEY_CTX* context, int (*init)(EVP_PKEY_CTX*)) {
  Operation operation(context, EVP_PKEY_CTX_free);
  require(operation != nullptr && init(context) > 0);
  return operation;
}

Operation begin(const Key& key, int (*init)(EVP_PKEY_CTX*)) {
  return begin(EVP_PKEY_CTX_new(key.get(), nullptr), init);
}

/// Appends the sealed payload to `message`, whose bytes so far are authenticated with it.
Bytes seal(pq::Aead& aead, std::uint64_t number, Bytes message, ByteView payload) {
  const std::size_t header = message.size();
  message.resize(header + payload.size() + pq::Aead::kTagBytes);
  aead.seal(number, {message.data(), header}, payload, message.data() + header);
  return message;
}

Bytes open(pq::Aead& aead, std::uint64_t number, ByteView message, std::size_t size) {
  require(message.size() >= size + pq::Aead::kTagBytes);
  const std::size_t header = message.size() - size - pq::Aead::kTagBytes;
  Bytes payload(size);
  require(aead.open(number, {message.data(), header},
                    {message.data() + header, message.size() - header}, payload.data()));
  return payload;
}

class Plain final : public Cipher {
 public:
  Bytes encrypt(ByteView payload) override { return {payload.begin(), payload.end()}; }
  Bytes decrypt(ByteView message, std::size_t /*size*/) override { return encrypt(message); }
};

class Aes final : public Cipher {
 public:
  Bytes encrypt(ByteView payload) override {
    Bytes header;
    Writer(header).u64(++number_);
    return seal(aead_, number_, std::move(header), payload);
  }

  Bytes decrypt(ByteView message, std::size_t size) override {
    return open(aead_, Reader(message).u64(), message, size);
  }

 private:
  static Bytes random_key() {
    Bytes key(pq::Aead::kKeyBytes);
    require(RAND_priv_bytes(key.data(), static_cast<int>(key.size())) > 0);
    return key;
  }

  pq::Aead aead_{random_key()};
  std::uint64_t number_ = 0;
};

class Ecc final : public Cipher {
 public:
  Bytes encrypt(ByteView payload) override {
    const Key ephemeral = generate();
    Bytes point(kPointBytes);
    require(EVP_PKEY_get_octet_string_param(ephemeral.get(), OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY,
                                            point.data(), point.size(), nullptr) > 0);
    pq::Aead aead = agree(ephemeral, key_);
    return seal(aead, 0, std::move(point), payload);
  }

  Bytes decrypt(ByteView message, std::size_t size) override {
    const Key ephemeral = own(EVP_PKEY_new());
    require(message.size() >= kPointBytes &&
            EVP_PKEY_copy_parameters(ephemeral.get(), key_.get()) > 0 &&
            EVP_PKEY_set1_encoded_public_key(ephemeral.get(), message.data(), kPointBytes) > 0);
    pq::Aead aead = agree(key_, ephemeral);
    return open(aead, 0, message, size);
  }

 private:
  static constexpr std::size_t kPointBytes = 65;

  static Key generate() { return own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); }

  static pq::Aead agree(const Key& ours, const Key& theirs) {
    Bytes secret(32);
    std::size_t size = secret.size();
    const Operation exchange = begin(ours, EVP_PKEY_derive_init);
    require(EVP_PKEY_derive_set_peer(exchange.get(), theirs.get()) > 0 &&
            EVP_PKEY_derive(exchange.get(), secret.data(), &size) > 0);

    Bytes key(pq::Aead::kKeyBytes);
    size = key.size();
    const Operation hkdf = begin(EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr), EVP_PKEY_derive_init);
    require(EVP_PKEY_CTX_set_hkdf_md(hkdf.get(), EVP_sha256()) > 0 &&
            EVP_PKEY_CTX_set1_hkdf_key(hkdf.get(), secret.data(), static_cast<int>(secret.size())) >
                0 &&
            EVP_PKEY_derive(hkdf.get(), key.data(), &size) > 0);
    return pq::Aead(key);
  }

  Key key_ = generate();
};

class Rsa final : public Cipher {
 public:
  Bytes encrypt(ByteView payload) override {
    return by_blocks(EVP_PKEY_encrypt, encryption_, payload, kPlainBlockBytes);
  }

  Bytes decrypt(ByteView message, std::size_t /*size*/) override {
    return by_blocks(EVP_PKEY_decrypt, decryption_, message, kBlockBytes);
  }

 private:
  static constexpr std::size_t kBlockBytes = 256;
  static constexpr std::size_t kPlainBlockBytes = kBlockBytes - 66;  // OAEP with SHA-256

  Operation with_oaep(int (*init)(EVP_PKEY_CTX*)) const {
    Operation operation = begin(key_, init);
    require(EVP_PKEY_CTX_set_rsa_padding(operation.get(), RSA_PKCS1_OAEP_PADDING) > 0 &&
            EVP_PKEY_CTX_set_rsa_oaep_md(operation.get(), EVP_sha256()) > 0);
    return operation;
  }

  static Bytes by_blocks(decltype(&EVP_PKEY_encrypt) apply, const Operation& operation,
                         ByteView input, std::size_t block) {
    Bytes output;
    for (std::size_t from = 0; from < input.size(); from += block) {
      const std::size_t end = output.size();
      std::size_t size = kBlockBytes;
      output.resize(end + size);
      require(apply(operation.get(), output.data() + end, &size, input.data() + from,
                    std::min(block, input.size() - from)) > 0);
      output.resize(end + size);
    }
    return output;
  }

  Key key_ = own(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", 8 * kBlockBytes));
  Operation encryption_ = with_oaep(EVP_PKEY_encrypt_init);
  Operation decryption_ = with_oaep(EVP_PKEY_decrypt_init);
};

}  // namespace

std::unique_ptr<Cipher> make_plain() { return std::make_unique<Plain>(); }
std::unique_ptr<Cipher> make_aes() { return std::make_unique<Aes>(); }
std::unique_ptr<Cipher> make_ecc() { return std::make_unique<Ecc>(); }
std::unique_ptr<Cipher> make_rsa() { return std::make_unique<Rsa>(); }

}  // namespace cipherlane::studies
