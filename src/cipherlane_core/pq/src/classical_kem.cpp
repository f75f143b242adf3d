// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <openssl/core_names.h>

#include <utility>

#include "kem.hpp"
#include "openssl.hpp"

namespace cipherlane::pq {
namespace {

Owned<EVP_PKEY_CTX> context_of(EVP_PKEY* key) {
  Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_pkey(nullptr, key, nullptr));
  require(context != nullptr, "setting up a key");
  return context;
}

/// For bytes from the network that OpenSSL would not take.
std::nullopt_t unusable() {
  ERR_clear_error();
  return std::nullopt;
}

/// Diffie-Hellman as a KEM: the ciphertext is a public key that is used once.
class DiffieHellman final : public Kem {
 public:
  DiffieHellman(const char* type, const char* group, std::size_t point_bytes)
      : Kem(point_bytes, point_bytes), type_(type), group_(group) {}

  KeyPair generate() const override {
    const Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_name(nullptr, type_, nullptr));
    EVP_PKEY* made = nullptr;
    require(context && EVP_PKEY_keygen_init(context.get()) == 1 &&
                EVP_PKEY_CTX_set_group_name(context.get(), group_) == 1 &&
                EVP_PKEY_generate(context.get(), &made) == 1,
            group_);
    auto key = std::make_unique<Key>(made);
    Bytes point(public_key_bytes);
    std::size_t size = 0;
    require(EVP_PKEY_get_octet_string_param(made, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, point.data(),
                                            point.size(), &size) == 1 &&
                size == point.size(),
            group_);
    return {std::move(point), std::move(key)};
  }

  std::optional<Encapsulation> encapsulate(ByteView public_key) const override {
    KeyPair once = generate();
    auto secret = once.secret_key->decapsulate(public_key);
    if (!secret) {
      return std::nullopt;
    }
    return Encapsulation{std::move(once.public_key), std::move(*secret)};
  }

 private:
  class Key final : public SecretKey {
   public:
    explicit Key(EVP_PKEY* key) : key_(key) {}

    /// OpenSSL refuses a point that is off the curve or of small order.
    std::optional<Secret> decapsulate(ByteView point) const override {
      const Owned<EVP_PKEY> peer(EVP_PKEY_new());
      const auto context = context_of(key_.get());
      Secret secret(kSecretBytes);
      std::size_t size = secret.size();
      if (!peer || EVP_PKEY_copy_parameters(peer.get(), key_.get()) != 1 ||
          EVP_PKEY_set1_encoded_public_key(peer.get(), point.data(), point.size()) != 1 ||
          EVP_PKEY_derive_init(context.get()) != 1 ||
          EVP_PKEY_derive_set_peer(context.get(), peer.get()) != 1 ||
          EVP_PKEY_derive(context.get(), secret.data(), &size) != 1) {
        return unusable();
      }
      return secret;
    }

   private:
    Owned<EVP_PKEY> key_;
  };

  static constexpr std::size_t kSecretBytes = 32;
  const char* type_;
  const char* group_;
};

/// RSASVE of NIST SP 800-56B: the secret is a random number below the modulus.
class Rsa final : public Kem {
 public:
  Rsa() : Kem(kDerBytes, kModulusBytes) {}

  KeyPair generate() const override {
    EVP_PKEY* made = EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", 8 * kModulusBytes);
    auto key = std::make_unique<Key>(made);
    Bytes der(kDerBytes);
    std::uint8_t* cursor = der.data();
    require(made != nullptr && i2d_PublicKey(made, nullptr) == kDerBytes &&
                i2d_PublicKey(made, &cursor) == kDerBytes,
            "RSA");
    return {std::move(der), std::move(key)};
  }

  std::optional<Encapsulation> encapsulate(ByteView public_key) const override {
    const std::uint8_t* cursor = public_key.data();
    const Owned<EVP_PKEY> key(d2i_PublicKey(EVP_PKEY_RSA, nullptr, &cursor, kDerBytes));
    if (!key || EVP_PKEY_get_bits(key.get()) != 8 * kModulusBytes) {
      return unusable();
    }
    const auto context = context_of(key.get());
    Encapsulation out{Bytes(kModulusBytes), Secret(kModulusBytes)};
    std::size_t ciphertext_size = kModulusBytes;
    std::size_t secret_size = kModulusBytes;
    if (EVP_PKEY_encapsulate_init(context.get(), nullptr) != 1 ||
        EVP_PKEY_CTX_set_kem_op(context.get(), "RSASVE") != 1 ||
        EVP_PKEY_encapsulate(context.get(), out.ciphertext.data(), &ciphertext_size,
                             out.secret.data(), &secret_size) != 1) {
      return unusable();
    }
    return out;
  }

 private:
  class Key final : public SecretKey {
   public:
    explicit Key(EVP_PKEY* key) : key_(key) {}

    std::optional<Secret> decapsulate(ByteView ciphertext) const override {
      const auto context = context_of(key_.get());
      Secret secret(kModulusBytes);
      std::size_t size = secret.size();
      if (EVP_PKEY_decapsulate_init(context.get(), nullptr) != 1 ||
          EVP_PKEY_CTX_set_kem_op(context.get(), "RSASVE") != 1 ||
          EVP_PKEY_decapsulate(context.get(), secret.data(), &size, ciphertext.data(),
                               ciphertext.size()) != 1) {
        return unusable();
      }
      return secret;
    }

   private:
    Owned<EVP_PKEY> key_;
  };

  static constexpr std::size_t kModulusBytes = 256;
  static constexpr int kDerBytes = 270;  // PKCS #1 RSAPublicKey with e = 65537
};

}  // namespace

std::unique_ptr<Kem> make_classical_kem(std::string_view name) {
  if (name == "X25519") {
    return std::make_unique<DiffieHellman>("X25519", "x25519", 32);
  }
  if (name == "P-256") {
    return std::make_unique<DiffieHellman>("EC", "P-256", 65);
  }
  if (name == "RSA-2048") {
    return std::make_unique<Rsa>();
  }
  return nullptr;
}

}  // namespace cipherlane::pq
