// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

namespace cipherlane::nodes {

/// The whole of the executable called `kind`. Returns its exit status: 2 for a bad configuration
/// and 1 for any other failure, each after one line on stderr.
///
/// `--dial ROUTE` and `--listen ROUTE`, each as often as needed, add a `udp_bridge` of that mode to
/// the process, and `--radio` adds an RSU's `radio`. Packets pass between these without DDS.
int run(std::string_view kind, int argc, char** argv);

}  // namespace cipherlane::nodes
