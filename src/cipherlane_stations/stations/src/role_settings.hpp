// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "application.hpp"
#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/radio/model.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/stations/settings.hpp"

namespace cipherlane::stations {

struct RoleSettings {
  roles::Config config;
  std::map<std::string, StartApplication> applications;  ///< Those that are on.
  radio::Model radio;                                    ///< `Settings::start_radio` starts it.
  radio::Model backhaul;       ///< A queue with no bit rate, of which each RSU starts its own.
  std::size_t own_fields = 0;  ///< How many values a vehicle's input must bring.
  bool bare_frames = true;     ///< The fleet takes a TrafficFrame, and no record in its place.
  double equipped_share = 1;   ///< As the applications assume it.

  // For making keys.
  pq::Validity validity;
  std::vector<std::size_t> pseudonyms;  ///< of the fleet, for each RSU
  /// If the run has made its own keys, its vehicles issue more pseudonyms as they need them, and
  /// the fleet keeps this many keys ready for that.
  std::optional<std::size_t> spare_keys;
};

/// Takes whichever record the fleet reads. Nothing if it is malformed.
std::optional<records::TrafficFields> read_frame(const RoleSettings& roles, ByteView cdr);

/// For what is random around one RSU. The multiplier keeps the RSUs of one seed apart from those of
/// the next.
inline std::uint64_t site_seed(const Settings& settings, std::size_t rsu) {
  return settings.seed * 1'000'003 + rsu;
}

/// What a radio calls the vehicle of this name. It is in no packet and no record.
inline std::uint64_t vehicle_number(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

}  // namespace cipherlane::stations
