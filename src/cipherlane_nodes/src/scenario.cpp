// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scenario.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <iterator>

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

}  // namespace cipherlane::nodes
