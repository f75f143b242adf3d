// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <exception>
#include <iostream>

#include "cipherlane/base/error.hpp"

namespace cipherlane::studies {

/// The body of a study's `main`. Prints what `program` throws, and gives 2 for a ConfigError and 1
/// for any other.
template <typename Program>
int exit_status_of(const Program& program) {
  try {
    program();
    return 0;
  } catch (const ConfigError& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}

}  // namespace cipherlane::studies
