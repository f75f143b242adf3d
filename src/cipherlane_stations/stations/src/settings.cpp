// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/stations/settings.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <utility>

#include "cipherlane/base/error.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/stations/radio_keys.hpp"
#include "files.hpp"
#include "role_settings.hpp"
#include "upgrade.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;

/// Several times what the largest scenario resolves to.
constexpr std::uintmax_t kLargestScenario = std::uintmax_t{64} << 20U;
/// In 2223. The keys then end before a Time does.
constexpr Duration kLatestKeys = 8'000'000'000s;

/// Aliases let a small file stand for an endless one. A run writes none.
void check_expansion(const YAML::Node& root, std::size_t file_bytes) {
  const std::size_t limit = 2 * file_bytes;
  std::size_t bytes = 0;
  for (std::vector<YAML::Node> left = {root}; !left.empty();) {
    const YAML::Node node = left.back();
    left.pop_back();
    for (const auto& entry : node) {
      left.push_back(node.IsMap() ? entry.second : entry);
      bytes += 1 + left.back().Scalar().size();
    }
    if (bytes > limit) {
      throw ConfigError("its aliases expand it past " + std::to_string(limit) +
                        " bytes, which is twice its size");
    }
  }
}

roles::Site read_site(const Field& rsu) {
  roles::Site site{rsu["name"].text(), rsu["position"].point(), rsu["range_m"].positive(), {}};
  for (const Field& item : rsu["zones"].items()) {
    roles::Zone& zone = site.zones.emplace_back();
    zone.name = item["name"].text();
    for (const Field& corner : item["polygon"].items()) {
      zone.polygon.push_back(corner.point());
    }
    if (const auto stop_line = item.find("stop_line")) {
      zone.stop_line = stop_line->point();
    }
    zone.lanes = item["lanes"].count_or_null();
  }
  return site;
}

void read_link(const Field& link, RoleSettings& roles, Settings& settings) {
  roles::Config& config = roles.config;
  config.radio.recovery = link["recovery"].look_up(link::parse_recovery);
  config.radio.pace_mbps = link["pace_mbps"].number();
  config.radio.repair_after = link["repair_after_ms"].span(1ms);
  config.radio.reassembly_timeout = link["reassembly_timeout_s"].span(1s);

  roles.radio = read_radio(link.as<YAML::Node>());
  config.radio.channel = roles.radio.traits;
  settings.mtu = roles.radio.traits.mtu;
}

/// A report is of no use after the deadline. But a join may take longer, and the end of a large
/// message must be able to wait for its beginning.
Duration packet_lifetime(const roles::Config& config) {
  constexpr Duration kLeast = 100ms;
  const session::Tuning tuning = roles::tune(config, session::Hop::kAir);
  const link::Transmission largest = tuning.plan(tuning.sealed.largest_message);
  return std::max({kLeast, config.reporting.deadline,
                   config.radio.channel.airtime(largest.bytes, largest.packets)});
}

auto radio_starter(const Settings& settings) {
  std::vector<radio::Site> sites;
  for (const roles::Site& site : settings.roles->config.sites) {
    sites.push_back(
        {{site.position.x, site.position.y}, site.range_m, site_seed(settings, sites.size())});
  }
  return [roles = settings.roles, sites]() mutable {
    const Duration lifetime = packet_lifetime(roles->config);
    for (radio::Site& site : sites) {
      site.lifetime = lifetime;
    }
    return roles->radio.start(sites);
  };
}

radio::Model read_backhaul(const Field& keys, std::size_t mtu) {
  return radio::read_model({{{"radio", "queue"},
                             {"delay_ms", keys["delay_ms"].number()},
                             {"jitter_ms", keys["jitter_ms"].number()},
                             {"loss", keys["loss"].number()},
                             {"mtu", static_cast<double>(mtu)},
                             {"burst_length", 1.0},
                             {"reorder", 0.0},
                             {"bit_rate_mbps", 0.0},
                             {"overhead_us", 0.0},
                             {"queue_packets", 1.0}}});
}

void read_fields(const Field& section, roles::Reporting& reporting) {
  for (const Field& field : section["fields"].items()) {
    const double steps = std::round(field["max"].positive() / field["step"].positive());
    if (steps > UINT32_MAX) {
      field["max"].refuse("is more than " + std::to_string(UINT32_MAX) + " steps");
    }
    reporting.fields.push_back({field["name"].text(), static_cast<std::uint32_t>(steps)});
  }
  reporting.stopped_below_mps = section["stopped_below_mps"].positive();
  reporting.hard_braking_mps2 = section["hard_braking_mps2"].positive();
  if (const auto abrupt = section.find("abrupt_mps2")) {
    reporting.abrupt_mps2 = abrupt->positive();
  }
}

std::size_t count_own_fields(const Field& reporting) {
  const std::vector<Field> items = reporting["fields"].items();
  return std::count_if(items.begin(), items.end(), [](const Field& f) { return f.find("from"); });
}

roles::Noise read_noise(const Field& keys) {
  const roles::Noise noise{keys["sigma"].count(),          keys["scale"].count(),
                           keys["field_scale"].count(),    keys["zones"].count(),
                           keys["braking_rounds"].count(), keys["smoothing_s"].positive_span(1s)};
  if (noise.scale % 5 != 0 || noise.scale < noise.field_scale || noise.scale > UINT16_MAX) {
    keys["scale"].refuse("must be a multiple of 5, from field_scale to " +
                         std::to_string(UINT16_MAX));
  }
  return noise;
}

roles::Config read_config(const Field& root) {
  roles::Config config;
  for (const Field& rsu : root["rsus"].items()) {
    config.sites.push_back(read_site(rsu));
  }
  const Field reporting = root["reporting"];
  config.reporting.period = root["derived"]["period_ns"].positive_span(1ns);
  config.reporting.deadline = reporting["deadline_ms"].positive_span(1ms);
  config.reporting.min_cohort = reporting["min_cohort"].as<std::uint32_t>();
  config.reporting.capacity = reporting["capacity"].as<std::uint32_t>();
  config.reporting.speed_step_mps = reporting["speed_step_mps"].positive();
  config.reporting.max_speed_mps = reporting["max_speed_mps"].positive();
  config.reporting.stale_after = reporting["stale_after_s"].positive_span(1s);
  config.reporting.join_ahead = reporting["join_ahead_s"].span(1s);
  read_fields(reporting, config.reporting);
  if (const auto noise = root["derived"].find("noise")) {
    config.reporting.noise = read_noise(*noise);
  }
  config.profile = root["encryption"]["profile"].look_up(he::parse_profile);
  config.scheme = root["encryption"]["scheme"].look_up(he::parse_scheme);
  const Field handshake = root["handshake"];
  config.handshake.suite = &handshake["suite"].look_up(pq::find_suite);
  config.handshake.signature = &handshake["signature"].look_up(pq::find_signature);
  config.handshake.freshness = handshake["freshness_s"].positive_span(1s);
  config.handshake.rotation = handshake["rotate_s"].positive_span(1s);
  return config;
}

template <typename Value>
Value one_of(const Field& field, const std::map<std::string, Value>& values) {
  const auto found = values.find(field.text());
  if (found == values.end()) {
    field.refuse("cannot be '" + field.text() + "'");
  }
  return found->second;
}

/// A station comes after those that it dials.
StationSettings read_station(const Field& entry, const Settings& settings) {
  StationSettings station{entry["name"].text(),
                          one_of<Role>(entry["role"], {{"tmc", Role::kTmc},
                                                       {"rsu", Role::kRsu},
                                                       {"fleet", Role::kFleet},
                                                       {"vehicle", Role::kVehicle},
                                                       {"sender", Role::kSender},
                                                       {"receiver", Role::kReceiver}}),
                          entry["node"].text()};
  if (const auto listens = entry.find("listens")) {
    const Field& at = *listens;
    station.listens = {
        one_of<Medium>(at["medium"], {{"air", Medium::kAir}, {"backhaul", Medium::kBackhaul}}),
        at["route"].text(),
        {at["host"].text(), at["port"].as<std::uint16_t>()}};
  }
  for (const Field& name : entry["dials"].items()) {
    const auto& dialed =
        name.look_up([&](const auto& text) -> auto& { return settings.station(text); });
    if (!dialed.listens) {
      name.refuse("does not listen");
    }
    station.dials.push_back(&dialed - settings.stations.data());
  }
  station.reads = entry["reads"].as<std::vector<std::string>>();
  station.writes = entry["writes"].as<std::vector<std::string>>();
  station.applications = entry["applications"].as<std::vector<std::string>>();
  station.key_file = entry["key_file"].text();
  station.decrypts = entry["decrypts"].as<bool>();
  station.sends_signals = station.role == Role::kFleet && !station.dials.empty() &&
                          settings.stations[station.dials.back()].role == Role::kTmc;
  const std::size_t needed = !station.listens
                                 ? settings.rsus.size() + (station.sends_signals ? 1 : 0)
                             : station.role == Role::kRsu && !station.decrypts ? 1
                                                                               : 0;
  if (station.dials.size() != needed) {
    entry["dials"].refuse("must name " + std::to_string(needed) + " stations");
  }
  return station;
}

void read_topology(const Field& root, RoleSettings& roles, Settings& settings) {
  const Field derived = root["derived"];
  for (const Field& entry : derived["stations"].items()) {
    const StationSettings& station = settings.stations.emplace_back(read_station(entry, settings));
    if (station.listens && station.listens->medium == Medium::kAir) {
      settings.rsus.push_back({station.name, entry["slug"].text()});
    }
  }
  roles.pseudonyms = derived["pseudonyms"].as<std::vector<std::size_t>>();
  const std::vector<roles::Site>& sites = roles.config.sites;
  const auto same_name = [](const auto& a, const auto& b) { return a.name == b.name; };
  if (roles.pseudonyms.size() != sites.size() ||
      !std::equal(sites.begin(), sites.end(), settings.rsus.begin(), settings.rsus.end(),
                  same_name)) {
    derived.refuse("must have a station and a number of pseudonyms for each RSU, in their order");
  }
  for (const StationSettings& station : settings.stations) {
    for (const std::string& name : station.applications) {
      if (roles.applications.count(name) == 0) {
        roles.applications[name] = read_application(name, root["applications"], roles.config);
      }
    }
  }
  settings.topics = derived["topics"].as<std::vector<std::string>>();
}

void read(const Field& root, Settings& settings) {
  if (root["format"].as<int>() != kScenarioFormat) {
    root["format"].refuse("is " + root["format"].text() + ", and this version reads " +
                          std::to_string(kScenarioFormat));
  }
  const Field derived = root["derived"];
  settings.seed = root["seed"].as<std::uint64_t>();
  auto roles = std::make_shared<RoleSettings>();
  roles->config = read_config(root);
  read_link(root["link"], *roles, settings);
  roles->backhaul = read_backhaul(root["backhaul"], settings.mtu);
  roles->config.backhaul = roles->backhaul.traits;
  read_topology(root, *roles, settings);
  roles->own_fields = count_own_fields(root["reporting"]);
  roles->bare_frames =
      roles->own_fields == 0 && std::count(settings.topics.begin(), settings.topics.end(),
                                           records::EquippedFrame::kTopic) == 0;
  if (const auto share = root["reporting"].find("assumed_equipped")) {
    roles->equipped_share = share->positive();
  }
  if (const auto spare_keys = derived.find("spare_keys")) {
    roles->spare_keys = spare_keys->as<std::uint16_t>();
  }
  roles->validity.from = Time(derived["keys_from_s"].span(1s, kLatestKeys));
  roles->validity.until = roles->validity.from + root["keys"]["valid_days"].positive_span(24h);

  settings.period = roles->config.reporting.period;
  settings.deadline = roles->config.reporting.deadline;
  settings.join_ahead = roles->config.reporting.join_ahead;
  settings.transport = root["transport"].text();
  settings.public_topics = root["ros_topics"].text() == "public";
  settings.record_truth = root["record"]["truth"].as<bool>();
  settings.record_fragments = root["record"]["fragments"].as<bool>();
  settings.burst_packets = derived["burst_packets"].as<std::size_t>();
  settings.burst_bytes = derived["burst_bytes"].as<std::size_t>();
  settings.keys_dir = derived["keys_dir"].text();
  if (const auto bus = derived.find("bus")) {
    settings.bus = bus->text();
  }
  for (const std::string_view work : kWorkNames) {
    const std::string name(work);
    settings.costs[name] = derived["costs_us"][name].span(1us);
  }
  settings.roles = std::move(roles);
  settings.start_radio = radio_starter(settings);
}

}  // namespace

const StationSettings& Settings::station(std::string_view name) const {
  std::string known;
  for (const StationSettings& each : stations) {
    if (each.name == name) {
      return each;
    }
    known += (known.empty() ? "" : ", ") + each.name;
  }
  throw ConfigError("the scenario has no station named '" + std::string(name) + "'; it has " +
                    known);
}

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
  check_size(file, kLargestScenario);
  std::ifstream stream(file, std::ios::binary);
  std::ostringstream text;
  if (!stream || !(text << stream.rdbuf())) {
    throw ConfigError("cannot read the scenario '" + file.string() + "'");
  }
  Settings settings;
  settings.text = text.str();
  try {
    YAML::Node root = YAML::Load(settings.text);
    if (Field(root, "")["format"].as<int>() < kScenarioFormat) {
      settings.text = upgraded_scenario(file);
      root = YAML::Load(settings.text);
    }
    check_expansion(root, settings.text.size());
    read(Field(root, ""), settings);
  } catch (const YAML::Exception& error) {
    throw ConfigError(file.string() + ": " + error.what());
  } catch (const ConfigError& error) {
    throw ConfigError(file.string() + ": " + error.what());
  }
  return settings;
}

}  // namespace cipherlane::stations
