// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <string_view>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/pq/secret.hpp"
#include "cipherlane/pq/suite.hpp"

namespace cipherlane::pq {

/// By id, from the smallest to the largest. Falcon is in its padded form, so that every signature
/// of a scheme has the same size.
inline constexpr std::array<SignatureScheme, 3> kSignatureSchemes = {{
    {"falcon-512", 1, 897, 1281, 666},
    {"ml-dsa-44", 2, 1312, 2560, 2420},
    {"ml-dsa-65", 3, 1952, 4032, 3309},
}};

bool is_available(const SignatureScheme& scheme);

struct SigningKeys {
  Bytes public_key;
  Secret secret_key;
};

SigningKeys make_signing_keys(const SignatureScheme& scheme);

/// `purpose` is signed with the message, so a signature serves nothing else.
Bytes sign(const SignatureScheme& scheme, ByteView secret_key, std::string_view purpose,
           ByteView message);
bool verify(const SignatureScheme& scheme, ByteView public_key, std::string_view purpose,
            ByteView message, ByteView signature);

}  // namespace cipherlane::pq
