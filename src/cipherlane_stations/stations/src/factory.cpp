// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/stations/factory.hpp"

#include "makers.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

std::unique_ptr<Station> make_rsu_on_backhaul(const Settings& settings,
                                              const StationSettings& station, Host& host) {
  return settings.roles->config.backhaul.transparent
             ? make_rsu_station(settings, station, host)
             : make_behind_radio(Medium::kBackhaul, make_rsu_station, settings, station, host);
}

MakeListener* listener_for(Role role) {
  return role == Role::kTmc   ? make_tmc_station
         : role == Role::kRsu ? make_rsu_on_backhaul
                              : make_receiver;
}

bool has_radio(const Settings& settings, radio::Side side) {
  return settings.roles->radio.side == side && !settings.roles->radio.traits.transparent;
}

std::unique_ptr<FleetStation> make_dialer(const Settings& settings, const StationSettings& station,
                                          Host& host) {
  MakeFleet* const make = station.role == Role::kSender ? make_sender : make_vehicles;
  return has_radio(settings, radio::Side::kVehicles)
             ? make_with_radio(make, settings, station, host)
             : make(settings, station, host);
}

}  // namespace

std::unique_ptr<Station> make_station(const Settings& settings, const StationSettings& station,
                                      Host& host) {
  if (!station.listens) {
    return make_dialer(settings, station, host);
  }
  if (station.listens->medium == Medium::kAir && has_radio(settings, radio::Side::kRsu)) {
    return make_behind_radio(Medium::kAir, listener_for(station.role), settings, station, host);
  }
  return listener_for(station.role)(settings, station, host);
}

std::unique_ptr<Station> make_tmc(const Settings& settings, Host& host) {
  return make_station(settings, settings.station("tmc"), host);
}

std::unique_ptr<Station> make_rsu(const Settings& settings, std::size_t index, Host& host) {
  return make_station(settings, settings.station(settings.rsus.at(index).name), host);
}

std::unique_ptr<Station> make_bare_rsu(const Settings& settings, std::size_t index, Host& host) {
  const StationSettings& station = settings.station(settings.rsus.at(index).name);
  return listener_for(station.role)(settings, station, host);
}

std::unique_ptr<FleetStation> make_fleet(const Settings& settings, Host& host) {
  return make_dialer(settings, settings.station("fleet"), host);
}

std::unique_ptr<FleetStation> make_vehicle(const Settings& settings, std::string_view name,
                                           Host& host) {
  for (const StationSettings& station : settings.stations) {
    if (station.role == Role::kVehicle && station.name == name) {
      return make_dialer(settings, station, host);
    }
  }
  throw ConfigError("keys.guests does not list the vehicle '" + std::string(name) + "'");
}

}  // namespace cipherlane::stations
