// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/stations/factory.hpp"

#include "reporting.hpp"

namespace cipherlane::stations {

std::unique_ptr<FleetStation> make_fleet(const Settings& settings, Host& host) {
  return make_reporting_fleet(settings, host);
}

std::unique_ptr<Station> make_bare_rsu(const Settings& settings, std::size_t index, Host& host) {
  return make_adding_rsu(settings, index, host);
}

std::unique_ptr<Station> make_tmc(const Settings& settings, Host& host) {
  return make_decrypting_tmc(settings, host);
}

}  // namespace cipherlane::stations
