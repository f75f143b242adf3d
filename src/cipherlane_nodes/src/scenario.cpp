// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scenario.hpp"

#include <yaml-cpp/yaml.h>

#include <array>
#include <cmath>
#include <limits>
#include <sstream>
#include <utility>

#include "cipherlane/records/records.hpp"

namespace cipherlane::nodes {
namespace {

constexpr std::array<std::pair<const char*, std::string_view>, 6> kApplications = {{
    {"congestion", records::Congestion::kTopic},
    {"queues", records::Queues::kTopic},
    {"heatmap", records::Heatmap::kTopic},
    {"regions", records::RegionResult::kTopic},
    {"green_light", records::GreenWindows::kTopic},
    {"hard_braking", records::HardBraking::kTopic},
}};

/// Null for a key that an older scenario does not have.
YAML::Node at(const YAML::Node& map, const char* key) {
  return map.IsMap() && map[key] ? map[key] : YAML::Node();
}

bool is_on(const YAML::Node& value) {
  if (value.IsMap()) {
    return at(value, "enabled").as<bool>(true);
  }
  return value.IsSequence() ? value.size() > 0 : value.as<bool>(false);
}

}  // namespace

std::vector<std::string_view> record_topics(std::string_view role, const std::string& scenario) {
  const YAML::Node root = YAML::Load(scenario);
  const YAML::Node applications = at(root, "applications");
  const bool round_trip = at(root, "workflow").Scalar() == "round_trip";
  const bool rsu_decrypts = at(root["encryption"], "key_holder").Scalar() == "rsu";
  const bool drives = role == "vehicle" || role == "fleet";
  const bool decrypts = role == "tmc" || (role == "rsu" && rsu_decrypts);

  std::vector<std::string_view> topics;
  const auto add = [&](bool wanted, std::string_view topic) {
    if (wanted) {
      topics.push_back(topic);
    }
  };
  add(role != "radio", records::LinkEvent::kTopic);
  add(drives, records::ReportsSent::kTopic);
  add(drives, records::ReportsTruth::kTopic);
  add(drives && is_on(at(applications, "green_light")), records::AdviceTruth::kTopic);
  add(role == "vehicle", records::Advisory::kTopic);
  add(role == "rsu", records::RsuRound::kTopic);
  add(decrypts, records::ZoneResults::kTopic);
  add(decrypts, records::SumTruth::kTopic);
  add(decrypts && is_on(at(root["reporting"], "fields")), records::FieldResults::kTopic);
  for (const auto& [application, topic] : kApplications) {
    add(decrypts && is_on(at(applications, application)), topic);
  }
  add(round_trip && role == "fleet", records::RoundTrip::kTopic);
  add(round_trip && role == "rsu", records::RoundTripWork::kTopic);
  add(round_trip && (role == "fleet" || role == "rsu"), records::RoundTripTruth::kTopic);
  return topics;
}

Duration stale_after(const std::string& scenario) {
  return from_seconds(YAML::Load(scenario)["reporting"]["stale_after_s"].as<double>());
}

std::string out_of_range(const std::string& scenario, Point position) {
  const YAML::Node root = YAML::Load(scenario);
  double least = std::numeric_limits<double>::infinity();
  std::string nearest;
  for (const YAML::Node& rsu : root["rsus"]) {
    const double distance = std::hypot(rsu["position"][0].as<double>() - position.x,
                                       rsu["position"][1].as<double>() - position.y);
    if (distance <= rsu["range_m"].as<double>()) {
      return "";
    }
    if (distance <= least) {
      least = distance;
      nearest = rsu["name"].Scalar();
    }
  }
  std::ostringstream text;
  text << "the nearest RSU, '" << nearest << "', is " << std::round(least) << " m away";
  return text.str();
}

}  // namespace cipherlane::nodes
