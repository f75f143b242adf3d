// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scenario.hpp"

#include <gtest/gtest.h>

#include <set>

namespace cipherlane::nodes {
namespace {

using Names = std::set<std::string_view>;

/// The topics of a role, in a scenario that uses only `used` of those that can be idle.
Names topics(std::string_view role, const std::string& encryption, const Names& used = {}) {
  const std::string prefix = "/cipherlane/";
  stations::Settings settings;
  settings.text = "encryption: " + encryption;
  for (const char* name :
       {"fields", "congestion", "queues", "heatmap", "regions", "hard_braking", "green_windows",
        "truth/advice", "round_trips", "round_trip_work", "truth/round_trips"}) {
    if (used.count(name) == 0) {
      settings.idle_topics.insert(prefix + name);
    }
  }
  Names names;
  for (const std::string_view topic : record_topics(role, settings)) {
    names.insert(topic.substr(prefix.size()));
  }
  return names;
}

TEST(RecordTopics, AScenarioWithNoNewerKeyAdvertisesOnlyWhatReportsNeed) {
  EXPECT_EQ(topics("fleet", "{}"), (Names{"links", "clocks", "reports", "truth/reports"}));
  EXPECT_EQ(topics("rsu", "{}"), (Names{"links", "clocks", "rounds"}));
  EXPECT_EQ(topics("tmc", "{}"), (Names{"links", "results", "truth/sums"}));
  EXPECT_EQ(topics("radio", "{}"), Names{});
}

TEST(RecordTopics, AnRsuThatHoldsTheKeyAdvertisesResultsAndTheApplicationsThatAreOn) {
  EXPECT_EQ(topics("rsu", "{key_holder: rsu}", {"fields", "queues"}),
            (Names{"links", "clocks", "rounds", "results", "truth/sums", "fields", "queues"}));
  EXPECT_EQ(topics("tmc", "{key_holder: rsu}", {"fields", "queues"}), Names{"links"});
}

}  // namespace
}  // namespace cipherlane::nodes
