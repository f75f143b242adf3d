// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

#include "cipherlane/stations/station.hpp"

namespace cipherlane::process {

// Each of these writes one whole line at once, with '?' for every control character, so that a name
// from a scenario can neither steer the terminal nor forge a line.

/// Information goes to stdout, and warnings to stderr.
void log(stations::Level level, std::string_view text);
void log_error(std::string_view text);

}  // namespace cipherlane::process
