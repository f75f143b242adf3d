// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "cipherlane/radio/model.hpp"
#include "grants.hpp"

namespace cipherlane::radio::sidelink {

struct Background {
  Duration interval{};
  std::size_t bytes = 0;
  Schedule schedule;
};

struct Config {
  Traits traits;
  double power_dbm = 0;
  double rsu_height_m = 0;
  bool assigned = false;  ///< Reports go in their slots, and not on resources that they choose.
  double shadowing_db = 0;
  double sensitivity_dbm = 0;
  std::size_t header_bytes = 0;
  std::size_t queue_packets = 0;
  Subframe lifetime = 0;
  Schedule schedule;
  std::optional<Background> background;
};

/// Throws ConfigError.
Config read_config(const Keys& keys);

}  // namespace cipherlane::radio::sidelink
