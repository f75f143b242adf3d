// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// One row of the congestion study. It takes the row as YAML, and prints what happened as JSON.

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "air.hpp"
#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/stations/radio_keys.hpp"
#include "line.hpp"
#include "program.hpp"

namespace cipherlane::studies {
namespace {

constexpr std::size_t kLargestMessage = std::size_t{1} << 20;

/// Its limits are wide enough that only the radio loses messages.
link::Config link_of(const YAML::Node& row) {
  link::Config config;
  config.mtu = row["link"]["mtu"].as<std::size_t>();
  config.recovery = link::parse_recovery(row["recovery"].as<std::string>());
  config.expected_loss = row["expected_loss"].as<double>();
  config.pace_mbps = row["link"]["pace_mbps"].as<double>();
  config.round_trip = std::chrono::milliseconds(10);  // a broadcast asks for no repairs
  config.reassembly_timeout = std::chrono::hours(1);
  config.largest_message = kLargestMessage;
  config.max_reassemblies = 8;
  config.reassembly_bytes = 1024 * kLargestMessage;
  config.queue_bytes = 2 * kLargestMessage;
  return config;
}

radio::Position position_of(const YAML::Node& pair) {
  return {pair[0].as<double>(), pair[1].as<double>()};
}

Bursts bursts_of(const YAML::Node& row) {
  Bursts bursts;
  for (const YAML::Node& sender : row["senders"]) {
    bursts.senders.push_back({sender["node"].as<std::size_t>(), position_of(sender["position"]),
                              time_from_ns(sender["start_ns"].as<std::int64_t>()),
                              sender["heard_by"].as<std::vector<std::size_t>>()});
  }
  for (const YAML::Node& listener : row["listeners"]) {
    bursts.listeners.push_back(position_of(listener));
  }
  bursts.range_m = row["range_m"].as<double>();
  bursts.messages = row["messages"].as<std::size_t>();
  bursts.interval = Duration(row["interval_ns"].as<std::int64_t>());
  bursts.payload_bytes = row["payload_bytes"].as<std::size_t>();
  bursts.seed = row["seed"].as<std::uint64_t>();
  bursts.link = link_of(row);
  bursts.radio = stations::read_radio(row["link"]);
  return bursts;
}

/// The longest message that the link sends in as many packets as the paper's, at the paper's MTU.
std::size_t published_message_bytes(const YAML::Node& published, link::Config config) {
  config.mtu = published["mtu"].as<std::size_t>();
  config.recovery = link::Recovery::kNone;
  const auto packets = published["fragments"].as<std::size_t>();
  std::size_t size = packets * config.mtu;
  while (link::plan_transmission(config, size, link::kChecksumSize).packets > packets) {
    --size;
  }
  return size;
}

std::unique_ptr<Cipher> cipher_of(const YAML::Node& row, const Bursts& bursts) {
  const auto scheme = row["scheme"].as<std::string>();
  if (scheme == "he") {
    return make_general_he(published_message_bytes(row["published"], bursts.link));
  }
  if (scheme == "compact") {
    return make_compact(bursts.payload_bytes, row["nodes"].as<std::size_t>());
  }
  const std::map<std::string, std::unique_ptr<Cipher> (*)()> makers = {
      {"none", make_plain}, {"aes", make_aes}, {"ecc", make_ecc}, {"rsa", make_rsa}};
  return makers.at(scheme)();
}

std::vector<double> nanoseconds(const std::vector<Duration>& times) {
  std::vector<double> counts(times.size());
  std::transform(times.begin(), times.end(), counts.begin(),
                 [](Duration time) { return time.count(); });
  return counts;
}

void print(const Outcome& outcome) {
  std::vector<std::vector<double>> arrivals;
  arrivals.reserve(outcome.arrivals.size());
  for (const Arrival& each : outcome.arrivals) {
    arrivals.push_back({static_cast<double>(each.listener), static_cast<double>(each.node),
                        static_cast<double>(each.message),
                        static_cast<double>(each.latency.count()),
                        static_cast<double>(each.age.count())});
  }
  Line()
      .set("wrong", outcome.wrong)
      .set("message_bytes", outcome.message_bytes)
      .set("fragments", outcome.transmission.packets)
      .set("air_bytes", outcome.transmission.bytes)
      .set("packets_lost", outcome.lost)
      .set("packets_overflowed", outcome.overflowed)
      .set("packets_stale", outcome.stale)
      .set("encrypt_ns", nanoseconds(outcome.encrypt))
      .set("decrypt_ns", nanoseconds(outcome.decrypt))
      .set("arrivals", arrivals)
      .print();
}

}  // namespace
}  // namespace cipherlane::studies

int main(int argc, char** argv) {
  using namespace cipherlane;
  std::string text;
  const auto declare = [&](CLI::App& app) { app.add_option("row", text)->required(); };
  return studies::run_program(argc, argv, declare, [&] {
    const YAML::Node row = YAML::Load(text);
    const studies::Bursts bursts = studies::bursts_of(row);
    studies::print(studies::broadcast(bursts, *studies::cipher_of(row, bursts)));
  });
}
