// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

#include "cipherlane/stations/settings.hpp"

namespace cipherlane::stations {

/// Whether a drop for this reason is what the scenario's radio or backhaul is there to cause. It is
/// then a result of the experiment, and no fault of the run.
bool is_modelled_loss(const Settings& settings, std::string_view reason);

}  // namespace cipherlane::stations
