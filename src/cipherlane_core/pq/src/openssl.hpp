// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace cipherlane::pq {

struct OpensslFree {
  void operator()(EVP_CIPHER_CTX* context) const { EVP_CIPHER_CTX_free(context); }
  void operator()(EVP_KDF_CTX* context) const { EVP_KDF_CTX_free(context); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(EVP_PKEY_CTX* context) const { EVP_PKEY_CTX_free(context); }
};

template <typename T>
using Owned = std::unique_ptr<T, OpensslFree>;

/// For calls that no input can make fail: only a broken OpenSSL, or a lack of memory.
inline void require(bool succeeded, const char* what) {
  if (!succeeded) {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    throw std::runtime_error(std::string("OpenSSL failed in ") + what + ": " +
                             (reason != nullptr ? reason : "no reason given"));
  }
}

}  // namespace cipherlane::pq
