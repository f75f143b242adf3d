// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The paper gives the size of its ciphertext and no parameters. These are the largest with a single
// modulus whose ciphertext is no longer.

#include <ciphertext-ser.h>
#include <cryptocontext-ser.h>
#include <globals.h>
#include <openfhe.h>
#include <scheme/bfvrns/bfvrns-ser.h>

#include <sstream>
#include <string>

#include "cipher.hpp"
#include "cipherlane/base/error.hpp"

namespace cipherlane::studies {
namespace {

namespace fhe = lbcrypto;

fhe::CryptoContext<fhe::DCRTPoly> make_context() {
  fhe::CCParams<fhe::CryptoContextBFVRNS> settings;
  settings.SetSecurityLevel(fhe::HEStd_128_quantum);
  settings.SetRingDim(4096);
  settings.SetPlaintextModulus(65537);
  settings.SetMultiplicativeDepth(0);
  settings.SetEvalAddCount(200);
  settings.SetScalingModSize(60);
  auto context = fhe::GenCryptoContext(settings);
  context->Enable(fhe::PKE);
  fhe::DisablePrecomputeCRTTablesAfterDeserializaton();
  return context;
}

class GeneralHe final : public Cipher {
 public:
  explicit GeneralHe(std::size_t message_bytes) : message_bytes_(message_bytes) {}

  Bytes encrypt(ByteView payload) override {
    const auto plain = context_->MakeCoefPackedPlaintext({payload.begin(), payload.end()});
    std::ostringstream stream;
    fhe::Serial::Serialize(context_->Encrypt(keys_.publicKey, plain), stream, fhe::SerType::BINARY);
    const std::string text = stream.str();
    if (text.size() > message_bytes_) {
      throw ConfigError("a ciphertext of " + std::to_string(text.size()) + " bytes does not fit " +
                        std::to_string(message_bytes_));
    }
    Bytes message(text.begin(), text.end());
    message.resize(message_bytes_);
    return message;
  }

  Bytes decrypt(ByteView message, std::size_t size) override {
    std::istringstream stream(std::string(message.begin(), message.end()));
    fhe::Ciphertext<fhe::DCRTPoly> ciphertext;
    fhe::Serial::Deserialize(ciphertext, stream, fhe::SerType::BINARY);
    fhe::Plaintext plain;
    context_->Decrypt(keys_.secretKey, ciphertext, &plain);
    plain->SetLength(size);
    const auto& values = plain->GetCoefPackedValue();
    return {values.begin(), values.end()};
  }

 private:
  std::size_t message_bytes_;
  fhe::CryptoContext<fhe::DCRTPoly> context_ = make_context();
  fhe::KeyPair<fhe::DCRTPoly> keys_ = context_->KeyGen();
};

}  // namespace

std::unique_ptr<Cipher> make_general_he(std::size_t message_bytes) {
  return std::make_unique<GeneralHe>(message_bytes);
}

}  // namespace cipherlane::studies
