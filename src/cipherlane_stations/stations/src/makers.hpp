// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <functional>
#include <memory>

#include "cipherlane/stations/settings.hpp"

// One for each role. `make_station` chooses among them.
namespace cipherlane::stations {

using MakeListener = std::unique_ptr<Station>(const Settings& settings,
                                              const StationSettings& station, Host& host);
using MakeFleet = std::unique_ptr<FleetStation>(const Settings& settings,
                                                const StationSettings& station, Host& host);

MakeListener make_tmc_station, make_rsu_station, make_receiver;
MakeFleet make_vehicles, make_sender;

/// What `make` gives, behind the model of its air or of its backhaul.
std::unique_ptr<Station> make_behind_radio(Medium medium, MakeListener* make,
                                           const Settings& settings, const StationSettings& station,
                                           Host& host);

/// What `make` gives, with a radio of its own between its vehicles and all RSUs.
std::unique_ptr<FleetStation> make_with_radio(const std::function<MakeFleet>& make,
                                              const Settings& settings,
                                              const StationSettings& station, Host& host);

}  // namespace cipherlane::stations
