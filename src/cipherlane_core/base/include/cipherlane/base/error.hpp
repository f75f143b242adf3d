// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <stdexcept>

namespace cipherlane {

/// A setting or file that cannot be used. The message is for the user: it quotes the value and the
/// limit. Bytes from the network never throw; they are dropped and counted.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cipherlane
