// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/he/context.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

/// Checks the certificate of the TMC's public key, and loads it. Throws a ConfigError.
he::PublicKey open_he_key(const Config& config, const pq::Trust& trust, ByteView certified,
                          Time now);

}  // namespace cipherlane::roles
