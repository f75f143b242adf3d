// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cryptocontext.h>

#include <mutex>
#include <shared_mutex>

#include "lattice.hpp"

// For lattice.cpp and lattice_serial.cpp only.

namespace cipherlane::he {

struct Ciphertext::Impl {
  lbcrypto::Ciphertext<lbcrypto::DCRTPoly> value;
};

/// Hold this during a call into OpenFHE. It fills process-wide tables on first use, and the pinned
/// build has one unguarded random generator for all threads: two encryptions that raced could draw
/// the same randomness.
std::unique_lock<std::shared_mutex> lock_openfhe();

}  // namespace cipherlane::he
