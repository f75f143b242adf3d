// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "envelope.hpp"

#include "bits.hpp"
#include "cipherlane/base/codec.hpp"

namespace cipherlane::he {
namespace {

/// Fletcher's two sums over 64-bit words, which keeps up with memory on a megabyte of ciphertext.
std::uint32_t checksum(const Fingerprint& fingerprint, ByteView bytes) {
  std::uint64_t sum = load_u64(fingerprint, 0);
  std::uint64_t sum_of_sums = 0;
  for (std::size_t offset = 0; offset < bytes.size(); offset += 8) {
    sum += load_u64(bytes, offset);
    sum_of_sums += sum;
  }
  return static_cast<std::uint32_t>(scatter(sum ^ scatter(sum_of_sums)));
}

}  // namespace

Bytes begin_message(Kind kind, std::size_t size) {
  Bytes message;
  message.reserve(size);
  message.push_back(static_cast<std::uint8_t>(kind));
  return message;
}

void seal(const Fingerprint& fingerprint, Bytes& message) {
  Writer(message).u32(checksum(fingerprint, message));
}

std::optional<ByteView> unseal(Kind kind, const Fingerprint& fingerprint, ByteView message,
                               std::size_t size) {
  if (message.size() != size || size < kEnvelopeBytes ||
      message[0] != static_cast<std::uint8_t>(kind)) {
    return std::nullopt;
  }
  const ByteView covered = message.subview(0, size - kChecksumBytes);
  if (Reader(message.subview(covered.size())).u32() != checksum(fingerprint, covered)) {
    return std::nullopt;
  }
  return covered.subview(1);
}

}  // namespace cipherlane::he
