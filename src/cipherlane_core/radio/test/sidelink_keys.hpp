// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <string>

#include "cipherlane/radio/model.hpp"

namespace cipherlane::radio {

/// The set-up of the published curves at 23 dBm, with some keys changed.
inline Keys sidelink_keys(const std::map<std::string, double>& changes = {}) {
  Keys keys{{{"radio", "sidelink"},
             {"mtu", 1400.0},
             {"queue_packets", 4096.0},
             {"sidelink.subchannels", 4.0},
             {"sidelink.power_dbm", 23.0},
             {"sidelink.rsu_height_m", 1.5},
             {"sidelink.resources", "sensed"},
             {"sidelink.sensitivity_dbm", -90.5},
             {"sidelink.shadowing_db", 3.0},
             {"sidelink.header_bytes", 0.0},
             {"sidelink.window_ms", 100.0},
             {"sidelink.period_ms", 100.0},
             {"sidelink.keep_probability", 0.0},
             {"sidelink.lifetime_ms", 100.0},
             {"sidelink.expected_loss", 0.1}}};
  for (const auto& [key, value] : changes) {
    keys.values[key] = value;
  }
  return keys;
}

}  // namespace cipherlane::radio
