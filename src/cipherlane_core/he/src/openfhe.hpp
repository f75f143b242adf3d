// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cereal/archives/portable_binary.hpp>

// No archive is registered after that one. OpenFHE's headers would also make the code to read and
// write each of its types as JSON, which is slow to compile and never called.
#undef CEREAL_REGISTER_ARCHIVE
#define CEREAL_REGISTER_ARCHIVE(Archive)

#include <cryptocontext.h>

#include <mutex>
#include <shared_mutex>

#include "lattice.hpp"

// For lattice.cpp and lattice_serial.cpp only, which include it before any header of OpenFHE.

namespace cipherlane::he {

struct Ciphertext::Impl {
  lbcrypto::Ciphertext<lbcrypto::DCRTPoly> value;
};

/// Hold this during a call into OpenFHE. It fills process-wide tables on first use, and the pinned
/// build has one unguarded random generator for all threads: two encryptions that raced could draw
/// the same randomness.
std::unique_lock<std::shared_mutex> lock_openfhe();

}  // namespace cipherlane::he
