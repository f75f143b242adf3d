// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/aead.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "openssl.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::size_t kAesKeyBytes = 32;
using Nonce = std::array<std::uint8_t, Aead::kKeyBytes - kAesKeyBytes>;

}  // namespace

struct Cipher {
  bool update(ByteView in, std::uint8_t* out) const {
    int written = 0;
    return in.empty() || EVP_CipherUpdate(context.get(), out, &written, in.data(),
                                          static_cast<int>(in.size())) == 1;
  }

  bool finish() const {
    std::uint8_t unused = 0;  // GCM holds nothing back.
    int written = 0;
    return EVP_CipherFinal_ex(context.get(), &unused, &written) == 1;
  }

  /// Gives the key to `context`, unless it has it: all that hear a broadcast have the same.
  bool start(const std::uint8_t* new_key, const Nonce& nonce, bool encrypt) {
    const bool same = holds(new_key);
    std::copy_n(new_key, key.size(), key.begin());
    keyed = EVP_CipherInit_ex2(context.get(), nullptr, same ? nullptr : new_key, nonce.data(),
                               encrypt ? 1 : 0, nullptr) == 1;
    return keyed;
  }

  bool holds(const std::uint8_t* other) const {
    return keyed && CRYPTO_memcmp(key.data(), other, key.size()) == 0;
  }

  Owned<EVP_CIPHER_CTX> context{EVP_CIPHER_CTX_new()};
  std::array<std::uint8_t, kAesKeyBytes> key{};
  bool keyed = false;
};

std::shared_ptr<Cipher> make_cipher() {
  static const EVP_CIPHER* const algorithm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  auto cipher = std::make_shared<Cipher>();
  require(cipher->context && EVP_CipherInit_ex2(cipher->context.get(), algorithm, nullptr, nullptr,
                                                1, nullptr) == 1,
          "AES-256-GCM");
  return cipher;
}

Aead::Aead(ByteView key, std::shared_ptr<Cipher> cipher) : cipher_(std::move(cipher)) {
  if (key.size() != kKeyBytes) {
    throw std::invalid_argument("an AEAD key has " + std::to_string(kKeyBytes) + " bytes, not " +
                                std::to_string(key.size()));
  }
  std::copy(key.begin(), key.end(), key_.begin());
}

Aead::~Aead() {
  const bool in_cipher = cipher_ && cipher_->holds(key_.data());
  OPENSSL_cleanse(key_.data(), key_.size());
  if (in_cipher) {
    cipher_->start(key_.data(), {}, true);
  }
}

/// Runs a packet through the cipher, all but its tag.
void Aead::crypt(bool encrypt, std::uint64_t number, ByteView header, ByteView in,
                 std::uint8_t* out) {
  Nonce nonce;
  std::copy(key_.begin() + kAesKeyBytes, key_.end(), nonce.begin());
  for (std::size_t i = 0; i < sizeof(number); ++i) {
    nonce[i] ^= static_cast<std::uint8_t>(number >> (8 * i));
  }
  require(cipher_->start(key_.data(), nonce, encrypt) && cipher_->update(header, nullptr) &&
              cipher_->update(in, out),
          "AES-256-GCM");
}

void Aead::seal(std::uint64_t number, ByteView header, ByteView plain, std::uint8_t* out) {
  crypt(true, number, header, plain, out);
  require(cipher_->finish() && EVP_CIPHER_CTX_ctrl(cipher_->context.get(), EVP_CTRL_AEAD_GET_TAG,
                                                   kTagBytes, out + plain.size()) == 1,
          "AES-256-GCM");
}

bool Aead::open(std::uint64_t number, ByteView header, ByteView sealed, std::uint8_t* out) {
  if (sealed.size() < kTagBytes) {
    return false;
  }
  const std::size_t size = sealed.size() - kTagBytes;
  crypt(false, number, header, sealed.subview(0, size), out);
  require(EVP_CIPHER_CTX_ctrl(cipher_->context.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes,
                              const_cast<std::uint8_t*>(sealed.data() + size)) == 1,
          "AES-256-GCM");
  if (!cipher_->finish()) {
    std::fill_n(out, size, 0);
    return false;
  }
  return true;
}

}  // namespace cipherlane::pq
