// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scenario.hpp"

#include <gtest/gtest.h>

#include <set>

namespace cipherlane::nodes {
namespace {

using Names = std::set<std::string_view>;

Names topics(std::string_view role, const std::string& scenario) {
  Names names;
  for (const std::string_view topic : record_topics(role, scenario)) {
    names.insert(topic.substr(std::string_view("/cipherlane/").size()));
  }
  return names;
}

TEST(RecordTopics, AScenarioWithNoNewerKeyAdvertisesOnlyWhatReportsNeed) {
  const std::string scenario = "{encryption: {}, reporting: {}}";
  EXPECT_EQ(topics("fleet", scenario), (Names{"links", "reports", "truth/reports"}));
  EXPECT_EQ(topics("rsu", scenario), (Names{"links", "rounds"}));
  EXPECT_EQ(topics("tmc", scenario), (Names{"links", "results", "truth/sums"}));
  EXPECT_EQ(topics("radio", scenario), Names{});
}

TEST(RecordTopics, AnRsuThatHoldsTheKeyAdvertisesResultsAndTheApplicationsThatAreOn) {
  const std::string scenario =
      "{encryption: {key_holder: rsu}, reporting: {fields: [{name: stopped, max: 1}]},"
      " applications: {queues: {}, congestion: null, regions: []}}";
  EXPECT_EQ(topics("rsu", scenario),
            (Names{"links", "rounds", "results", "truth/sums", "fields", "queues"}));
}

TEST(OutOfRange, NamesTheNearestRsuUnlessOneIsInRange) {
  const std::string scenario =
      "rsus: [{name: a, position: [0, 0], range_m: 10}, {name: b, position: [100, 0], range_m: "
      "20}]";
  EXPECT_EQ(out_of_range(scenario, {85, 0}), "");
  EXPECT_EQ(out_of_range(scenario, {130, 40}), "the nearest RSU, 'b', is 50 m away");
}

}  // namespace
}  // namespace cipherlane::nodes
