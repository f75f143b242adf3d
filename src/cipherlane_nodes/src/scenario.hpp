// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/time.hpp"
#include "cipherlane/stations/settings.hpp"
#include "motion.hpp"

// What the nodes need of a resolved scenario beyond `stations::Settings`. `scenario` is the text of
// one that `load_settings` has accepted.
namespace cipherlane::nodes {

/// The topics that a role's station records on, other than its status.
///
/// A node advertises these before it starts, so that discovery loses no record, and no others,
/// since every endpoint slows the start of every process in the domain.
std::vector<std::string_view> record_topics(std::string_view role,
                                            const stations::Settings& settings);

/// `reporting.stale_after_s`.
Duration stale_after(const std::string& scenario);

/// For the log: empty if an RSU has `position` in range, and otherwise which is nearest.
std::string out_of_range(const std::string& scenario, Point position);

}  // namespace cipherlane::nodes
