// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cipherlane/link/packet.hpp"
#include "cipherlane/pq/aead.hpp"

namespace cipherlane::session {

/// Seals a link's packets, with a key of `pq::Aead::kKeyBytes` for each direction.
class AeadProtection final : public link::Protection {
 public:
  AeadProtection(ByteView send_key, ByteView receive_key,
                 const std::shared_ptr<pq::Cipher>& cipher = pq::make_cipher())
      : send_(send_key, cipher), receive_(receive_key, cipher) {}

  std::size_t tag_size() const override { return pq::Aead::kTagBytes; }
  void seal(std::uint64_t number, ByteView header, ByteView plaintext, std::uint8_t* out) override {
    send_.seal(number, header, plaintext, out);
  }
  bool open(std::uint64_t number, ByteView header, ByteView sealed, std::uint8_t* out) override {
    return receive_.open(number, header, sealed, out);
  }

 private:
  pq::Aead send_;
  pq::Aead receive_;
};

}  // namespace cipherlane::session
