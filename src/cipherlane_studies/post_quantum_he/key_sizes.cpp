// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Prints, as a line of JSON, the size of a public key of the `paper` profile in OpenFHE's own
// serialization. Cipherlane sends less: it leaves out the moduli that only key switching uses.

#include <cryptocontext-ser.h>
#include <key/key-ser.h>

#include <iostream>
#include <sstream>

#include "../src/exit_status.hpp"
#include "cipherlane/he/context.hpp"

int main(int argc, char** argv) {
  namespace fhe = lbcrypto;
  namespace he = cipherlane::he;
  return cipherlane::studies::exit_status_of([&] {
    // This leaves the profile's context as the only one in OpenFHE's table.
    const he::Context ours({he::Profile::kPaper, he::parse_scheme(argc == 2 ? argv[1] : ""), 1, 1});
    const auto context = fhe::CryptoContextFactory<fhe::DCRTPoly>::GetAllContexts().at(0);
    const auto key = context->KeyGen().publicKey;
    std::ostringstream bytes;
    fhe::Serial::Serialize(key, bytes, fhe::SerType::BINARY);
    std::cout << "{\"bytes\": " << bytes.tellp()
              << ", \"moduli\": " << key->GetPublicElements().at(0).GetNumOfElements()
              << ", \"ciphertext_moduli\": " << context->GetElementParams()->GetParams().size()
              << "}\n";
  });
}
