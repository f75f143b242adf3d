// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "desk.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>

#include "cipherlane/base/codec.hpp"

namespace cipherlane::studies::mobility {
namespace {

constexpr std::size_t kFigures = 3;
constexpr std::size_t kPlainBytes = kFigures * sizeof(double);

template <typename Key>
Key held(const Key& key) {
  if (!key) {
    throw std::logic_error("a party lacks the key for its step");
  }
  return key;
}

template <typename Operation>
Figures combine(const Figures& a, const Figures& b, Operation operation) {
  Figures result = a;
  std::transform(a.plain.begin(), a.plain.end(), b.plain.begin(), result.plain.begin(), operation);
  return result;
}

std::uint32_t id_of(ByteView public_key) {
  return Reader(public_key.subview(public_key.size() - sizeof(std::uint32_t))).u32();
}

}  // namespace

void Desk::hand_out_keys(Party multiplier) {
  if (context_ == nullptr) {
    return;
  }
  const fhe::KeyPair pair = timed(ms_.keygen, [&] { return context_->generate_keys(); });
  public_key_ = pair.public_key;
  secret_key_ = pair.secret_key;
  Bytes bytes = timed(ms_.serialize, [&] { return context_->write(public_key_); });
  key_id_ = id_of(bytes);
  send_bytes(Party::kProviderA, bytes);
  send_bytes(Party::kProviderB, bytes);

  relinearization_key_ =
      timed(ms_.relinearization_key, [&] { return context_->relinearization_key(secret_key_); });
  bytes = timed(ms_.serialize, [&] { return context_->write(relinearization_key_); });
  send_bytes(multiplier, bytes);
}

void Desk::receive_public_key(Party from) {
  if (context_ != nullptr) {
    const Bytes bytes = receive_bytes(from);
    public_key_ = timed(ms_.serialize, [&] { return context_->read_public_key(bytes); });
    key_id_ = id_of(bytes);
  }
}

void Desk::receive_relinearization_key(Party from) {
  if (context_ != nullptr) {
    const Bytes bytes = receive_bytes(from);
    relinearization_key_ =
        timed(ms_.serialize, [&] { return context_->read_relinearization_key(bytes); });
  }
}

Figures Desk::encrypt(const fhe::Values& values) {
  if (context_ == nullptr) {
    return {nullptr, values};
  }
  ++encryptions_;
  return timed(ms_.encrypt, [&] {
    const fhe::PublicKey key = held(public_key_);
    return Figures{uses(fhe::Scheme::kBfv) ? context_->encrypt_by_adding(key, values)
                                           : context_->encrypt(key, values),
                   {}};
  });
}

Figures Desk::add(const Figures& a, const Figures& b) {
  return timed(ms_.calculate, [&] {
    return context_ == nullptr ? combine(a, b, std::plus<>())
                               : Figures{context_->add(a.encrypted, b.encrypted), {}};
  });
}

Figures Desk::multiply(const Figures& a, const Figures& b) {
  if (context_ == nullptr) {
    return timed(ms_.calculate, [&] { return combine(a, b, std::multiplies<>()); });
  }
  auto product = timed(ms_.calculate, [&] { return context_->multiply(a.encrypted, b.encrypted); });
  product = timed(ms_.relinearize,
                  [&] { return context_->relinearize(held(relinearization_key_), product); });
  return timed(ms_.calculate, [&] {
    product = context_->rescale(product);
    return Figures{uses(fhe::Scheme::kCkks) ? context_->drop_spare_primes(product) : product, {}};
  });
}

fhe::Values Desk::decrypt(const Figures& figures) {
  if (context_ == nullptr) {
    return figures.plain;
  }
  return timed(ms_.decrypt,
               [&] { return context_->decrypt(held(secret_key_), figures.encrypted, kFigures); });
}

void Desk::send(Party to, const Figures& figures) {
  if (context_ == nullptr) {
    send_bytes(to, {reinterpret_cast<const std::uint8_t*>(figures.plain.data()), kPlainBytes});
  } else {
    send_bytes(to, timed(ms_.serialize, [&] { return context_->write(figures.encrypted); }));
  }
}

Figures Desk::receive(Party from) {
  const Bytes bytes = receive_bytes(from);
  if (context_ != nullptr) {
    return {timed(ms_.serialize, [&] { return context_->read_ciphertext(bytes); }), {}};
  }
  fhe::Values values(kFigures);
  std::memcpy(values.data(), bytes.data(), std::min(bytes.size(), kPlainBytes));
  return {nullptr, values};
}

void Desk::forward(Party from, Party to) { send_bytes(to, receive_bytes(from)); }

void Desk::send_bytes(Party to, ByteView bytes) {
  timed(ms_.link, [&] { mesh_.send(to, bytes); });
}

Bytes Desk::receive_bytes(Party from) {
  return timed(ms_.link, [&] { return mesh_.receive(from); });
}

void Desk::describe(Line& line) const {
  std::string keys;
  keys += secret_key_ ? " secret" : "";
  keys += public_key_ ? " public" : "";
  keys += relinearization_key_ ? " relinearization" : "";
  line.set("keys", keys.erase(0, 1))
      .set("encryptions", encryptions_)
      .set("keygen_ms", ms_.keygen)
      .set("relinearization_key_ms", ms_.relinearization_key)
      .set("encrypt_ms", ms_.encrypt)
      .set("calculate_ms", ms_.calculate)
      .set("relinearize_ms", ms_.relinearize)
      .set("decrypt_ms", ms_.decrypt)
      .set("serialize_ms", ms_.serialize)
      .set("link_ms", ms_.link);
  if (key_id_) {
    line.set("key_id", *key_id_);
  }
}

}  // namespace cipherlane::studies::mobility
