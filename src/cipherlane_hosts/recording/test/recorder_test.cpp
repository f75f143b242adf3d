// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/recorder.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "cipherlane/test_support/stations.hpp"

namespace cipherlane::recording {
namespace {

using records::ReportsSent;
using records::RoundMetrics;
using records::RsuRound;
using records::ZoneResults;
using test_support::MemoryBag;

constexpr std::uint32_t kMs = 1'000'000;
/// Too large for a double to hold to the nanosecond.
constexpr std::int64_t kStart = 1'800'000'000'000'000'001;

ReportsSent sent(std::uint32_t link, std::uint32_t sampled_ms, std::uint64_t round = 7) {
  return {"North St", round, 1,         {link}, {kStart + sampled_ms * kMs},
          {2 * kMs},  {kMs}, {kMs / 2}, {3},    {100}};
}

RsuRound closed(std::uint64_t round = 7) {
  RsuRound record{"North St", round};
  record.link = {20, 10};
  record.arrived_ns = {kStart + 15 * kMs, kStart + 9 * kMs};
  record.reassemble_ns = {kMs, 3 * kMs};
  record.deserialize_ns = {3 * kMs, 5 * kMs};
  record.add_ns = {0, kMs};
  return record;
}

ZoneResults results(std::uint64_t round = 7, std::uint32_t decrypted_ms = 30) {
  return {records::Header(), 0, "North St", round, 2, {}, kStart + decrypted_ms * kMs, 6 * kMs};
}

TEST(Meter, GivesTheSameMetricsOnceInEveryOrderOfArrival) {
  std::array<int, 4> order = {0, 1, 2, 3};
  do {
    Meter meter({"North St"}, 4);
    EXPECT_FALSE(meter.add(sent(15, 99)));  // a report that the RSU did not count
    std::optional<RoundMetrics> metrics;
    for (const int part : order) {
      EXPECT_FALSE(metrics);
      metrics = part == 0   ? meter.add(sent(10, 0))
                : part == 1 ? meter.add(sent(20, 4))
                : part == 2 ? meter.add(closed())
                            : meter.add(results());
    }
    ASSERT_TRUE(metrics);
    EXPECT_EQ(metrics->round, 7U);
    EXPECT_EQ(metrics->reports, 2U);
    EXPECT_EQ(metrics->fragments, 6U);
    EXPECT_EQ(metrics->bytes, 200U);
    EXPECT_DOUBLE_EQ(metrics->encrypt_ms, 2);
    EXPECT_DOUBLE_EQ(metrics->serialize_ms, 1);
    EXPECT_DOUBLE_EQ(metrics->fragment_ms, 0.5);
    EXPECT_DOUBLE_EQ(metrics->transit_ms, 7);
    EXPECT_DOUBLE_EQ(metrics->reassemble_ms, 2);
    EXPECT_DOUBLE_EQ(metrics->deserialize_ms, 4);
    EXPECT_DOUBLE_EQ(metrics->add_ms, 0.5);
    EXPECT_DOUBLE_EQ(metrics->decrypt_ms, 6);
    EXPECT_DOUBLE_EQ(metrics->latency_ms, 28);
    EXPECT_DOUBLE_EQ(metrics->latency_max_ms, 30);
    EXPECT_EQ(meter.incomplete_rounds(), 0U);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Meter, JitterFollowsRfc3550OverTheRoundsOfAnRsu) {
  Meter meter({"North St"}, 4);
  RoundMetrics last;
  for (const auto& [round, decrypted_ms] : {std::pair{1, 30}, {2, 46}, {3, 29}}) {
    meter.add(sent(10, 0, round));
    meter.add(sent(20, 0, round));
    meter.add(closed(round));
    last = meter.add(results(round, decrypted_ms)).value();
  }
  EXPECT_NEAR(last.jitter_ms, 2, 1e-9);  // 16/16, then 1 + (17 - 1)/16
  EXPECT_NEAR(last.latency_stddev_ms, std::sqrt((25 + 121 + 36) / 3.0), 1e-9);
}

TEST(Meter, LatencyIsCorrectedByTheRsusEstimateOfTheTmcsClock) {
  Meter meter({"North St"}, 4);
  meter.add(records::ClockReading{"North St", "North St", true, 1, 0, 0, 0, 400 * kMs});
  meter.add(records::ClockReading{"fleet", "North St", false, 10, 0, 0, 0, 7 * kMs});
  meter.add(sent(10, 0));
  meter.add(sent(20, 4));
  meter.add(closed());
  const RoundMetrics metrics = meter.add(results(7, 430)).value();
  EXPECT_DOUBLE_EQ(metrics.latency_ms, 28);
  EXPECT_DOUBLE_EQ(metrics.latency_max_ms, 30);
  EXPECT_DOUBLE_EQ(metrics.transit_ms, 7);
}

TEST(Meter, KeepsOnlyTheLatestIncompleteRoundsOfKnownRsus) {
  Meter meter({"North St"}, 4);
  for (std::uint64_t round = 0; round < 100; ++round) {
    meter.add(closed(round));
    meter.add(results(round));
    meter.add(sent(10, 0, round));
    meter.add(ZoneResults{records::Header(), 0, "stranger " + std::to_string(round)});
  }
  EXPECT_EQ(meter.incomplete_rounds(), 4U);
  EXPECT_FALSE(meter.add(sent(20, 0, 95)));
  EXPECT_TRUE(meter.add(sent(20, 0, 96)));
}

class RecorderTest : public testing::Test {
 protected:
  Recorder start() { return {settings, records::RunInfo{1, "sim"}, bag, time_from_ns(5)}; }

  template <typename Record>
  static std::vector<Bytes> give(Recorder& recorder, const Record& record) {
    return recorder.handle_record(Record::kTopic, time_from_ns(9), records::to_cdr(record));
  }

  stations::Settings settings = test_support::two_rsus();
  MemoryBag bag;
};

TEST_F(RecorderTest, WritesTheRunInfoItselfAndTakesNoOther) {
  Recorder recorder = start();
  give(recorder, records::RunInfo{1, "other"});
  ASSERT_EQ(bag[records::RunInfo::kTopic].size(), 1U);
  EXPECT_EQ(bag[records::RunInfo::kTopic][0].cdr, records::to_cdr(records::RunInfo{1, "sim"}));
}

TEST_F(RecorderTest, AppendsAndReturnsTheMetricsOfACompletedRound) {
  Recorder recorder = start();
  give(recorder, sent(10, 0));
  give(recorder, sent(20, 4));
  give(recorder, closed());
  const std::vector<Bytes> completed = give(recorder, results());
  ASSERT_EQ(completed.size(), 1U);
  EXPECT_EQ(bag[RoundMetrics::kTopic].at(0).cdr, completed[0]);
  EXPECT_EQ(bag[ReportsSent::kTopic].size(), 2U);
}

TEST_F(RecorderTest, GroundTruthStaysOutWithoutRecordTruth) {
  settings.record_truth = false;
  Recorder recorder = start();
  give(recorder, records::TrafficFrame{});
  give(recorder, records::TrafficClock{});
  EXPECT_EQ(bag.topics.count(std::string(records::TrafficFrame::kTopic)), 0U);
  EXPECT_EQ(bag[records::TrafficClock::kTopic].size(), 1U);
}

TEST_F(RecorderTest, FragmentsAreRecordedOnlyWhenAskedFor) {
  const std::string topic = "/cipherlane/rsu/south/downlink";
  start().handle_record(topic, Time(), records::to_cdr(records::Fragment{}));
  EXPECT_EQ(bag.topics.count(topic), 0U);
  settings.record_fragments = true;
  start().handle_record(topic, Time(), records::to_cdr(records::Fragment{}));
  EXPECT_EQ(bag[topic].size(), 1U);
}

TEST_F(RecorderTest, UnreadableRecordsAndUnevenArraysAreDroppedAndCounted) {
  Recorder recorder = start();
  recorder.handle_record(ZoneResults::kTopic, Time(), Bytes{0, 1, 0});
  ReportsSent uneven_sent = sent(10, 0);
  uneven_sent.bytes.clear();
  give(recorder, uneven_sent);
  RsuRound uneven_round = closed();
  uneven_round.add_ns.pop_back();
  give(recorder, uneven_round);
  EXPECT_EQ(recorder.drops()[RecordDrop::kMalformed], 3U);
  EXPECT_TRUE(bag[ReportsSent::kTopic].empty());
}

}  // namespace
}  // namespace cipherlane::recording
