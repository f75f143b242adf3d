// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <fstream>
#include <map>
#include <string>

#include "cipherlane/stations/settings.hpp"

namespace cipherlane::test_support {

/// A resolved scenario that uses every application, with one value on each line. The inputs that
/// `host_fuzz` has found name lines by their number, so add new ones at the end.
inline std::string resolved_scenario(const std::string& workflow) {
  std::string text = R"(format: 2
seed: 1
transport: udp
ros_topics: loopback
rsus:
- name: crossing
  position:
  - 0.0
  - 0.0
  range_m: 100.0
  zones:
  - name: west
    polygon: [[-90, -10], [0, -10], [0, 10], [-90, 10]]
    stop_line: [0, 0]
    lanes: null
reporting:
  deadline_ms: 80.0
  min_cohort: 1
  assumed_equipped: 1.0
  speed_step_mps: 0.1
  max_speed_mps: 70.0
  capacity: 4
  join_ahead_s: 1.0
  stale_after_s: 1.0
  stopped_below_mps: 1.0
  hard_braking_mps2: 3.0
  fields:
  - {name: stopped, max: 1, step: 1, from: null}
  - {name: hard_braking, max: 1, step: 1, from: null}
  abrupt_mps2: null
encryption:
  profile: none
  scheme: bfv
handshake:
  suite: none
  signature: ml-dsa-44
  freshness_s: 1.0
  rotate_s: 60.0
link:
  radio: queue
  loss: 0.0
  burst_length: 1.0
  delay_ms: 0.0
  jitter_ms: 0.0
  reorder: 0.0
  bit_rate_mbps: 0.0
  overhead_us: 0.0
  queue_packets: 4096
  mtu: 1400
  recovery: fec+nack
  repair_after_ms: 20.0
  pace_mbps: 200.0
  reassembly_timeout_s: 5.0
record:
  truth: true
  fragments: false
keys:
  valid_days: 30.0
applications:
  congestion:
    min_vehicles: 1
    below_mps: 5.0
    hold_s: 1.0
  heatmap:
    interval_s: 0.2
  queues:
    spacing_m: 7.5
    lanes: 1
  hard_braking: true
  regions:
  - name: town
    rsus:
    - crossing
    capacity: 4
    wait_ms: 50.0
  green_light:
    min_speed_mps: 3.0
    max_speed_mps: 14.0
    accel_mps2: 2.0
    yellow_s: 3.0
    headway_s: 2.0
    margin_s: 1.0
    lanes: 1
    interval_s: 0.1
derived:
  period_ns: 100000000
  pseudonyms: [2]
  topics: []
  bus: null
  keys_dir: keys
  keys_from_s: 1000000
  spare_keys: 0
  burst_packets: 2000
  burst_bytes: 100000
  costs_us:
)";
  for (const std::string_view work : kWorkNames) {
    text.append("    ").append(work).append(": 10.0\n");
  }
  const std::string backhaul = "  noise: null\nbackhaul: {delay_ms: 0, jitter_ms: 0, loss: 0}\n";
  if (workflow == "round_trip") {
    return text + R"(  stations:
  - {name: crossing, role: receiver, node: rsu, slug: crossing, decrypts: false,
     key_file: rsu-crossing.key, dials: [], reads: [], writes: [], applications: [],
     listens: {medium: air, route: rsu/crossing, host: 127.0.0.1, port: 0}}
  - {name: fleet, role: sender, node: fleet, decrypts: true, key_file: fleet.key, listens: null,
     dials: [crossing], reads: [/cipherlane/truth/traffic], writes: [], applications: []}
)" + backhaul;
  }
  return text + R"(  stations:
  - {name: tmc, role: tmc, node: tmc, decrypts: true, key_file: tmc.key, dials: [],
     reads: [], writes: [],
     applications: [congestion, queues, heatmap, regions, green_light, hard_braking],
     listens: {medium: backhaul, route: tmc, host: 127.0.0.1, port: 0}}
  - {name: crossing, role: rsu, node: rsu, slug: crossing, decrypts: false,
     key_file: rsu-crossing.key, dials: [tmc], reads: [], writes: [], applications: [],
     listens: {medium: air, route: rsu/crossing, host: 127.0.0.1, port: 0}}
  - {name: fleet, role: fleet, node: fleet, decrypts: false, key_file: fleet.key, listens: null,
     dials: [crossing, tmc], reads: [/cipherlane/truth/traffic, /cipherlane/signals], writes: [],
     applications: [green_light]}
)" + backhaul;
}

/// Loads the scenario of reports through `file`. The first value of each key in `changes` is
/// another.
inline stations::Settings load_scenario(const std::filesystem::path& file,
                                        const std::map<std::string, std::string>& changes) {
  std::string text = resolved_scenario("reports");
  for (const auto& [key, value] : changes) {
    const std::size_t start = text.find(key + ": ") + key.size() + 2;
    text.replace(start, text.find('\n', start) - start, value);
  }
  std::ofstream(file) << text;
  return stations::load_settings(file);
}

}  // namespace cipherlane::test_support
