// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cipherlane/apps/green_light.hpp"
#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

/// The light at one zone's stop line.
struct Signal {
  std::size_t site = 0;
  std::size_t zone = 0;
  apps::Phase phase;
};

struct ZoneWindows {
  std::size_t zone = 0;
  std::optional<double> traffic_mps;  ///< The mean speed of the vehicles that are moving.
  std::vector<apps::Window> windows;
};

/// When the stop lines of one site can be crossed, in seconds from the start of `round`.
struct GreenWindows {
  Round round = 0;
  std::vector<ZoneWindows> zones;
};

}  // namespace cipherlane::roles
