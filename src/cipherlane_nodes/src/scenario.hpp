// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>
#include <vector>

#include "cipherlane/stations/settings.hpp"

// What the nodes need of a resolved scenario beyond `stations::Settings`.
namespace cipherlane::nodes {

/// The topics that a role's station records on, other than its status.
///
/// A node advertises these before it starts, so that discovery loses no record, and no others,
/// since every endpoint slows the start of every process in the domain.
std::vector<std::string_view> record_topics(std::string_view role,
                                            const stations::Settings& settings);

}  // namespace cipherlane::nodes
