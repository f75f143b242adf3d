// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <stdexcept>

#include "cipher.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/he/sum.hpp"

namespace cipherlane::studies {
namespace {

class Compact final : public Cipher {
 public:
  Compact(const he::Context& context, const he::KeyPair& keys, std::size_t fields)
      : key_(context, keys.public_key),
        decryptor_(context, keys.secret_key),
        encryptor_(key_, fields, 0) {}

  Bytes encrypt(ByteView payload) override {
    std::optional<Bytes> message = encryptor_.encrypt({payload.begin(), payload.end()}, times_);
    if (!message) {
      throw std::logic_error("a compact encryptor is always ready");
    }
    return std::move(*message);
  }

  /// The core decrypts only sums, so this makes a sum of one.
  Bytes decrypt(ByteView message, std::size_t size) override {
    he::Sum sum(key_, size);
    sum.add(message, he::PadStore(key_), times_, drops_);
    const he::Values values =
        decryptor_.decrypt(sum.finish(times_), size, 1, times_, drops_).value_or(he::Values());
    return {values.begin(), values.end()};
  }

 private:
  he::PublicKey key_;
  he::Decryptor decryptor_;
  he::Encryptor encryptor_;
  Stopwatch untimed_;
  WorkTimes times_{untimed_};
  Drops drops_;
};

}  // namespace

std::unique_ptr<Cipher> make_compact(std::size_t payload_bytes, std::size_t capacity) {
  const he::Context context(
      {he::Profile::kCompact, he::Scheme::kBfv, static_cast<std::uint32_t>(capacity), UINT8_MAX});
  return std::make_unique<Compact>(context, context.generate_keys(), payload_bytes);
}

}  // namespace cipherlane::studies
