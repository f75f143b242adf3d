// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/stations/settings.hpp"

#include <yaml-cpp/yaml.h>

#include <fstream>
#include <sstream>
#include <utility>

#include "cipherlane/base/error.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

constexpr int kScenarioFormat = 1;

/// A value of the file, which knows its key.
class Field {
 public:
  Field(const YAML::Node& node, std::string key) : node_(node), key_(std::move(key)) {}

  Field operator[](const std::string& name) const {
    const std::string key = key_.empty() ? name : key_ + "." + name;
    if (!node_.IsMap() || !node_[name]) {
      throw ConfigError(key +
                        " is missing. Give the scenario.yaml that a run writes, in which "
                        "every default is filled in");
    }
    return {node_[name], key};
  }

  /// Empty for null.
  std::vector<Field> items() const {
    std::vector<Field> items;
    if (!node_.IsSequence() && !node_.IsNull()) {
      refuse("is not a list");
    }
    for (const YAML::Node& item : node_) {
      items.emplace_back(item, key_ + "." + std::to_string(items.size()));
    }
    return items;
  }

  template <typename T>
  T as() const {
    try {
      return node_.as<T>();
    } catch (const YAML::Exception&) {
      refuse("has a value of the wrong type");
    }
  }

  std::string text() const { return as<std::string>(); }
  double number() const { return as<double>(); }
  double positive() const {
    if (!(number() > 0)) {
      refuse("is " + text() + ", and must be above 0");
    }
    return number();
  }

  roles::Point point() const {
    const std::vector<Field> xy = items();
    if (xy.size() != 2) {
      refuse("is not a point [x, y]");
    }
    return {xy[0].number(), xy[1].number()};
  }

  /// What `find` makes of the text. Its errors get this key in front, unless they have it.
  template <typename Find>
  decltype(auto) look_up(Find find) const {
    try {
      return find(text());
    } catch (const ConfigError& error) {
      const std::string cause = error.what();
      throw ConfigError(cause.rfind(key_, 0) == 0 ? cause : key_ + ": " + cause);
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw ConfigError(key_ + " " + cause);
  }

 private:
  YAML::Node node_;
  std::string key_;
};

roles::Site read_site(const Field& rsu) {
  roles::Site site{rsu["name"].text(), rsu["position"].point(), rsu["range_m"].positive(), {}};
  for (const Field& item : rsu["zones"].items()) {
    roles::Zone& zone = site.zones.emplace_back();
    zone.name = item["name"].text();
    for (const Field& corner : item["polygon"].items()) {
      zone.polygon.push_back(corner.point());
    }
  }
  return site;
}

roles::Radio read_radio(const Field& link) {
  roles::Radio radio;
  radio.channel.loss = link["loss"].number();
  radio.channel.burst_length = link["burst_length"].number();
  radio.channel.delay_ms = link["delay_ms"].number();
  radio.channel.jitter_ms = link["jitter_ms"].number();
  radio.channel.reorder = link["reorder"].number();
  radio.channel.bit_rate_mbps = link["bit_rate_mbps"].number();
  radio.channel.overhead_us = link["overhead_us"].number();
  radio.channel.queue_packets = link["queue_packets"].as<std::size_t>();
  radio.channel.mtu = static_cast<std::size_t>(link["mtu"].positive());
  radio.recovery = link["recovery"].look_up(link::parse_recovery);
  radio.pace_mbps = link["pace_mbps"].number();
  radio.repair_after = from_seconds(link["repair_after_ms"].number() / 1e3);
  radio.reassembly_timeout = from_seconds(link["reassembly_timeout_s"].number());
  return radio;
}

roles::Config read_config(const Field& root) {
  roles::Config config;
  for (const Field& rsu : root["rsus"].items()) {
    config.sites.push_back(read_site(rsu));
  }
  const Field reporting = root["reporting"];
  const Field period_ns = root["derived"]["period_ns"];
  period_ns.positive();
  config.reporting.period = Duration(period_ns.as<std::int64_t>());
  config.reporting.deadline = from_seconds(reporting["deadline_ms"].positive() / 1e3);
  config.reporting.min_cohort = reporting["min_cohort"].as<std::uint32_t>();
  config.reporting.capacity = reporting["capacity"].as<std::uint32_t>();
  config.reporting.speed_step_mps = reporting["speed_step_mps"].positive();
  config.reporting.max_speed_mps = reporting["max_speed_mps"].positive();
  config.reporting.stale_after = from_seconds(reporting["stale_after_s"].positive());
  config.profile = root["encryption"]["profile"].look_up(he::parse_profile);
  config.scheme = root["encryption"]["scheme"].look_up(he::parse_scheme);
  const Field handshake = root["handshake"];
  config.handshake.suite = &handshake["suite"].look_up(pq::find_suite);
  config.handshake.signature = &handshake["signature"].look_up(pq::find_signature);
  config.handshake.freshness = from_seconds(handshake["freshness_s"].positive());
  config.handshake.rotation = from_seconds(handshake["rotate_s"].positive());
  config.radio = read_radio(root["link"]);
  return config;
}

Address read_address(const Field& role) {
  return {role["host"].text(), role["port"].as<std::uint16_t>()};
}

void read(const Field& root, Settings& settings) {
  if (root["format"].as<int>() != kScenarioFormat) {
    root["format"].refuse("is " + root["format"].text() + ", and this version reads " +
                          std::to_string(kScenarioFormat));
  }
  const Field derived = root["derived"];
  auto roles = std::make_shared<RoleSettings>();
  roles->config = read_config(root);
  roles->validity.from = Time(std::chrono::seconds(derived["keys_from_s"].as<std::int64_t>()));
  roles->validity.until =
      roles->validity.from + from_seconds(root["keys"]["valid_days"].positive() * 24 * 3600);
  for (const Field& guest : root["keys"]["guests"].items()) {
    roles->guests.push_back(guest.text());
  }

  const std::vector<Field> rsus = derived["rsus"].items();
  if (rsus.size() != roles->config.sites.size()) {
    derived["rsus"].refuse("does not have one entry for each RSU");
  }
  for (std::size_t i = 0; i < rsus.size(); ++i) {
    settings.rsus.push_back(
        {roles->config.sites[i].name, rsus[i]["slug"].text(), read_address(rsus[i])});
    roles->pseudonyms.push_back(rsus[i]["pseudonyms"].as<std::size_t>());
  }
  settings.seed = root["seed"].as<std::uint64_t>();
  settings.period = roles->config.reporting.period;
  settings.deadline = roles->config.reporting.deadline;
  settings.join_ahead = from_seconds(root["reporting"]["join_ahead_s"].number());
  settings.transport = root["transport"].text();
  settings.tmc = read_address(derived["tmc"]);
  settings.record_truth = root["record"]["truth"].as<bool>();
  settings.record_fragments = root["record"]["fragments"].as<bool>();
  settings.mtu = roles->config.radio.channel.mtu;
  settings.burst_packets = derived["burst_packets"].as<std::size_t>();
  settings.burst_bytes = derived["burst_bytes"].as<std::size_t>();
  settings.keys_dir = derived["keys_dir"].text();
  for (const std::string_view work : kWorkNames) {
    const std::string name(work);
    settings.costs[name] = from_seconds(derived["costs_us"][name].number() / 1e6);
  }
  settings.roles = std::move(roles);
}

}  // namespace

std::size_t Settings::rsu_index(std::string_view name) const {
  std::string known;
  for (std::size_t i = 0; i < rsus.size(); ++i) {
    if (rsus[i].name == name) {
      return i;
    }
    known += (i > 0 ? ", " : "") + rsus[i].name;
  }
  throw ConfigError("the scenario has no RSU named '" + std::string(name) + "'; it has " + known);
}

Settings load_settings(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::ostringstream text;
  if (!stream || !(text << stream.rdbuf())) {
    throw ConfigError("cannot read the scenario '" + file.string() + "'");
  }
  Settings settings;
  settings.text = text.str();
  try {
    read(Field(YAML::Load(settings.text), ""), settings);
  } catch (const YAML::Exception& error) {
    throw ConfigError(file.string() + ": " + error.what());
  } catch (const ConfigError& error) {
    throw ConfigError(file.string() + ": " + error.what());
  }
  return settings;
}

}  // namespace cipherlane::stations
