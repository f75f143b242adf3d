// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "openfhe.hpp"
// The rest of OpenFHE comes after it.
#include <ciphertext-ser.h>
#include <scheme/bfvrns/bfvrns-ser.h>
#include <scheme/bgvrns/bgvrns-ser.h>
#include <scheme/ckksrns/ckksrns-scheme.h>

#include <istream>
#include <ostream>
#include <streambuf>

// What a ciphertext needs of cryptocontext-ser.h and ckksrns-ser.h. Those would also compile the
// code for evaluation keys, bootstrapping and scheme switching.
CEREAL_CLASS_VERSION(lbcrypto::CryptoContextImpl<lbcrypto::DCRTPoly>,
                     lbcrypto::CryptoContextImpl<lbcrypto::DCRTPoly>::SerializedVersion())
CEREAL_REGISTER_TYPE(lbcrypto::CryptoParametersCKKSRNS)
CEREAL_REGISTER_TYPE(lbcrypto::SchemeCKKSRNS)
CEREAL_REGISTER_POLYMORPHIC_RELATION(lbcrypto::CryptoParametersRNS,
                                     lbcrypto::CryptoParametersCKKSRNS)

namespace cipherlane::he {
namespace {

// A stringstream would copy each ciphertext once more, and flatter every profile but `paper`.

class AppendBuffer : public std::streambuf {
 public:
  explicit AppendBuffer(Bytes& out) : out_(out) {}

 protected:
  std::streamsize xsputn(const char* data, std::streamsize size) override {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(data);
    out_.insert(out_.end(), bytes, bytes + size);
    return size;
  }

 private:
  Bytes& out_;
};

class ViewBuffer : public std::streambuf {
 public:
  explicit ViewBuffer(ByteView bytes) {
    char* begin = const_cast<char*>(bytes.to_text().data());  // A get area is never written.
    setg(begin, begin, begin + bytes.size());
  }
};

}  // namespace

void Ciphertext::serialize(Bytes& out) const {
  const auto lock = lock_openfhe();
  AppendBuffer buffer(out);
  std::ostream stream(&buffer);
  lbcrypto::Serial::Serialize(impl_->value, stream, lbcrypto::SerType::BINARY);
}

Ciphertext Ciphertext::deserialize(ByteView bytes) {
  const auto lock = lock_openfhe();
  ViewBuffer buffer(bytes);
  std::istream stream(&buffer);
  auto impl = std::make_shared<Impl>();
  lbcrypto::Serial::Deserialize(impl->value, stream, lbcrypto::SerType::BINARY);
  return Ciphertext(std::move(impl));
}

}  // namespace cipherlane::he
