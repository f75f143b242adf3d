// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/aead.hpp"

#include <algorithm>
#include <array>

#include "openssl.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::size_t kAesKeyBytes = 32;
using Nonce = std::array<std::uint8_t, Aead::kKeyBytes - kAesKeyBytes>;

}  // namespace

struct Aead::State {
  ~State() { OPENSSL_cleanse(iv.data(), iv.size()); }

  /// Runs a packet through the cipher, all but its tag.
  void crypt(bool encrypt, std::uint64_t number, ByteView header, ByteView in, std::uint8_t* out) {
    Nonce nonce = iv;
    for (std::size_t i = 0; i < sizeof(number); ++i) {
      nonce[i] ^= static_cast<std::uint8_t>(number >> (8 * i));
    }
    require(EVP_CipherInit_ex2(cipher.get(), nullptr, nullptr, nonce.data(), encrypt ? 1 : 0,
                               nullptr) == 1 &&
                update(header, nullptr) && update(in, out),
            "AES-256-GCM");
  }

  bool update(ByteView in, std::uint8_t* out) {
    int written = 0;
    return in.empty() || EVP_CipherUpdate(cipher.get(), out, &written, in.data(),
                                          static_cast<int>(in.size())) == 1;
  }

  bool finish() {
    std::uint8_t unused = 0;  // GCM holds nothing back.
    int written = 0;
    return EVP_CipherFinal_ex(cipher.get(), &unused, &written) == 1;
  }

  Owned<EVP_CIPHER_CTX> cipher{EVP_CIPHER_CTX_new()};
  Nonce iv{};
};

Aead::Aead(ByteView key) : state_(std::make_unique<State>()) {
  if (key.size() != kKeyBytes) {
    throw std::invalid_argument("an AEAD key has " + std::to_string(kKeyBytes) + " bytes, not " +
                                std::to_string(key.size()));
  }
  static const EVP_CIPHER* const algorithm = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  require(state_->cipher && EVP_CipherInit_ex2(state_->cipher.get(), algorithm, key.data(), nullptr,
                                               1, nullptr) == 1,
          "AES-256-GCM");
  std::copy(key.begin() + kAesKeyBytes, key.end(), state_->iv.begin());
}

Aead::Aead(Aead&&) noexcept = default;
Aead& Aead::operator=(Aead&&) noexcept = default;
Aead::~Aead() = default;

void Aead::seal(std::uint64_t number, ByteView header, ByteView plain, std::uint8_t* out) {
  state_->crypt(true, number, header, plain, out);
  require(state_->finish() && EVP_CIPHER_CTX_ctrl(state_->cipher.get(), EVP_CTRL_AEAD_GET_TAG,
                                                  kTagBytes, out + plain.size()) == 1,
          "AES-256-GCM");
}

bool Aead::open(std::uint64_t number, ByteView header, ByteView sealed, std::uint8_t* out) {
  if (sealed.size() < kTagBytes) {
    return false;
  }
  const std::size_t size = sealed.size() - kTagBytes;
  state_->crypt(false, number, header, sealed.subview(0, size), out);
  require(EVP_CIPHER_CTX_ctrl(state_->cipher.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes,
                              const_cast<std::uint8_t*>(sealed.data() + size)) == 1,
          "AES-256-GCM");
  if (!state_->finish()) {
    std::fill_n(out, size, 0);
    return false;
  }
  return true;
}

}  // namespace cipherlane::pq
