// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "cipherlane/records/records.hpp"
#include "cipherlane/stations/settings.hpp"
#include "cipherlane/stations/station.hpp"

namespace cipherlane::stations {

// Each of these reads only its own role's files in `settings.keys_dir`, and throws ConfigError if
// one is missing or does not fit the scenario. `host` must outlive the station.

/// Any entry of `settings.stations`.
std::unique_ptr<Station> make_station(const Settings& settings, const StationSettings& station,
                                      Host& host);
std::unique_ptr<FleetStation> make_fleet(const Settings& settings, Host& host);
/// One of the scenario's `keys.guests`: a vehicle that is not part of its traffic.
std::unique_ptr<FleetStation> make_vehicle(const Settings& settings, std::string_view name,
                                           Host& host);
/// An RSU, behind the scenario's radio if that is on the RSUs' side.
std::unique_ptr<Station> make_rsu(const Settings& settings, std::size_t index, Host& host);
std::unique_ptr<Station> make_tmc(const Settings& settings, Host& host);

// The two halves of `make_rsu`, for a host that runs them apart. `make_radio` refuses a radio that
// is on the vehicles' side.
std::unique_ptr<Station> make_radio(const Settings& settings, std::size_t index, Host& host);
std::unique_ptr<Station> make_bare_rsu(const Settings& settings, std::size_t index, Host& host);

/// Takes the share of some work that is done.
using Progress = std::function<void(double share)>;

/// Makes a certificate authority and every role's key file in `settings.keys_dir`.
/// Never overwrites a file.
void make_keys(const Settings& settings, const Progress& progress = {});

/// Makes the key for signal phases in a folder that has the authority's key, and lacks that one.
void add_signals_key(const std::filesystem::path& keys_dir);

/// Says what a key file holds, as YAML. Shows no secret.
std::string inspect_key_file(const std::filesystem::path& file);

/// Adds a certificate to the revocation list in `keys_dir`, which must hold the authority's key.
void revoke_certificate(const std::filesystem::path& keys_dir, std::uint64_t serial);

/// The first message of a bag. `rmw` is empty outside ROS.
records::RunInfo make_run_info(const Settings& settings, std::string_view runtime,
                               std::string_view rmw);

/// The encryption parameters and packet counts that follow from a scenario, as YAML.
std::string describe(const Settings& settings);

/// Times each kind of work under these settings, and gives the table that `sim` takes, as YAML.
std::string measure_costs(const Settings& settings, Stopwatch& stopwatch);

}  // namespace cipherlane::stations
