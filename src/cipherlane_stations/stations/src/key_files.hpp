// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <vector>

#include "cipherlane/roles/fleet.hpp"
#include "cipherlane/stations/settings.hpp"

// These read from `settings.keys_dir`, and throw a ConfigError that names the file if it is
// missing, damaged, expired, or made for another station or by another authority.
namespace cipherlane::stations {

inline constexpr const char* kTrustFile = "trust.pub";

struct StationKeys {
  pq::Trust trust;
  std::vector<pq::Identity> identities;  ///< At least one.
  pq::Secret secret;                     ///< The HE secret key, of a TMC or RSU that decrypts.
};

StationKeys load_keys(const Settings& settings, const StationSettings& station, Host& host);
roles::FleetKeys load_fleet_keys(const Settings& settings, const StationSettings& station,
                                 Host& host);
/// Nothing if the station sends no signal phases. Nor if it lacks the file, and then it warns.
std::optional<pq::Identity> load_signals_key(const Settings& settings,
                                             const StationSettings& station, const pq::Trust& trust,
                                             Host& host);
/// The certified HE public key of the reports to this RSU.
Bytes load_he_key(const Settings& settings, const StationSettings& rsu, Host& host);

}  // namespace cipherlane::stations
