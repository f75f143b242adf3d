// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <utility>

#include "cipherlane/he/context.hpp"
#include "cipherlane/roles/fleet.hpp"
#include "cipherlane/session/port.hpp"
#include "he_key.hpp"
#include "messages.hpp"

namespace cipherlane::roles {

/// The vehicles share one port, and all that are near an RSU put its beacon together at once.
inline session::Tuning tune_for_fleet(const Config& config) {
  session::Tuning tuning = tune(config, Hop::kAir);
  link::Config& open = tuning.open;
  open.max_reassemblies = tuning.max_links * config.sites.size();
  open.reassembly_bytes += open.max_reassemblies * tuning.beacon.bytes;
  return tuning;
}

/// What the vehicles of a fleet share: what each was given with its certificates, and the totals.
struct Garage {
  Garage(const Config& fleet_config, pq::Trust fleet_trust, FleetOutput& fleet_output,
         std::uint64_t seed)
      : config(fleet_config),
        trust(std::move(fleet_trust)),
        sizes(config.he_parameters()),
        slots(Slots::of(config)),
        output(fleet_output),
        port(tune_for_fleet(config), output, drops, seed) {}

  const Config config;
  pq::Trust trust;
  const he::Parameters sizes;
  const Slots slots;
  FleetOutput& output;
  Drops drops;
  session::Port port;
  HeKeys keys;

  std::uint64_t reports_sent = 0;
  std::uint64_t reports_repeated = 0;
  std::uint64_t pads_sent = 0;
};

}  // namespace cipherlane::roles
