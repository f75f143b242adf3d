// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scenario.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <sstream>

#include "cipherlane/records/records.hpp"

namespace cipherlane::nodes {

std::vector<std::string_view> record_topics(std::string_view role,
                                            const stations::Settings& settings) {
  const YAML::Node root = YAML::Load(settings.text);
  const bool rsu_decrypts = root["encryption"]["key_holder"].as<std::string>("tmc") == "rsu";

  std::vector<std::string_view> topics;
  const auto add = [&](bool writes, std::initializer_list<std::string_view> names) {
    std::copy_if(
        names.begin(), names.end(), std::back_inserter(topics),
        [&](std::string_view name) { return writes && settings.idle_topics.count(name) == 0; });
  };
  add(role != "radio", {records::LinkEvent::kTopic});
  add(role != "radio" && role != "tmc", {records::ClockReading::kTopic});
  add(role == "vehicle" || role == "fleet",
      {records::ReportsSent::kTopic, records::ReportsTruth::kTopic, records::AdviceTruth::kTopic});
  add(role == "vehicle", {records::Advisory::kTopic});
  add(role == "fleet", {records::RoundTrip::kTopic, records::RoundTripTruth::kTopic});
  add(role == "rsu",
      {records::RsuRound::kTopic, records::RoundTripWork::kTopic, records::RoundTripTruth::kTopic});
  add(role == (rsu_decrypts ? "rsu" : "tmc"),
      {records::ZoneResults::kTopic, records::SumTruth::kTopic, records::FieldResults::kTopic,
       records::Congestion::kTopic, records::Queues::kTopic, records::Heatmap::kTopic,
       records::RegionResult::kTopic, records::GreenWindows::kTopic, records::HardBraking::kTopic});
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
