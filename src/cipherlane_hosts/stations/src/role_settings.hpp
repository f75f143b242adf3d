// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/stations/settings.hpp"

namespace cipherlane::stations {

struct RoleSettings {
  roles::Config config;

  // For making keys.
  pq::Validity validity;
  std::vector<std::size_t> pseudonyms;  ///< of the fleet, for each RSU
  std::vector<std::string> guests;
};

}  // namespace cipherlane::stations
