// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <memory>

#include "cipherlane/base/stock.hpp"
#include "cipherlane/he/context.hpp"
#include "lattice.hpp"

namespace cipherlane::he {

/// Fresh encryptions of zero under one public key. A pad is one, and each sum gets one.
using Zeros = Stock<Coefficients>;

/// If they are made ahead, all that load the same key share them.
std::shared_ptr<Zeros> zeros_under(const LatticeKey& key, const Fingerprint& fingerprint);

}  // namespace cipherlane::he
