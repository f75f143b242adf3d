// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "../applications/congestion/rule.hpp"
#include "../applications/green_light/green_light.hpp"
#include "../applications/green_light/nearest_light.hpp"
#include "../applications/regions/region_rounds.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using namespace green_light;

TEST(Congestion, NeedsTheCountAndWhereItIsPublishedTheSpeed) {
  const CongestionRule rule{8, 5.0};
  EXPECT_EQ(rule.level({8, 5.0}), 1);
  EXPECT_LT(rule.level({7, 0.0}), 1);
  EXPECT_LT(rule.level({80, 5.1}), 1);
  EXPECT_EQ(rule.level({8, std::nullopt}), 1);
  EXPECT_EQ(rule.level({4, 5.0}, 0.5), 1);
  EXPECT_LT(rule.level({2, std::nullopt}, 0.1), 1);
  EXPECT_DOUBLE_EQ(rule.level({4, 10.0}), 0.25);
  EXPECT_DOUBLE_EQ(rule.level({0, std::nullopt}), 0);
}

TEST(Congestion, AMeanThatIsTheThresholdInStepsIsSlow) {
  EXPECT_EQ((CongestionRule{1, 2.8}.level({1, 28 * 0.1})), 1);
}

TEST(Warning, IsHeldAfterItsLastCause) {
  Warning warning(2);
  std::vector<bool> shown;
  shown.reserve(8);
  for (std::uint64_t round = 0; round < 8; ++round) {
    shown.push_back(warning.update(round, round == 1 || round == 3));
  }
  EXPECT_EQ(shown, (std::vector<bool>{false, true, true, true, true, true, false, false}));
}

TEST(Warning, IsNotRaisedForARoundThatComesLate) {
  Warning warning(0);
  EXPECT_TRUE(warning.update(5, true));
  EXPECT_FALSE(warning.update(4, false));
}

TEST(MovingSpeed, LeavesOutTheQueueAndNeedsACohort) {
  EXPECT_EQ(moving_speed_mps(6, 5, 3, 3), 10.0);
  EXPECT_EQ(moving_speed_mps(6, 5, 4, 3), std::nullopt);
  EXPECT_EQ(moving_speed_mps(6, 0, 6, 0), std::nullopt);
}

TEST(RegionMean, IsWithheldWhereSubtractionWouldShowASmallZone) {
  const auto published = [](std::vector<std::uint32_t> zone_counts) {
    RegionRounds::Gathered round;
    round.zone_counts = std::move(zone_counts);
    return round.may_publish_mean(3);
  };
  EXPECT_TRUE(published({5, 0, 3}));
  EXPECT_FALSE(published({5, 1, 3}));
  EXPECT_TRUE(published({5, 1, 2}));
  EXPECT_FALSE(published({0, 0}));
}

class Gathering : public ::testing::Test {
 protected:
  std::optional<DropReason> add(std::size_t site, roles::Round round, std::uint32_t reporters,
                                bool refused = false) {
    return rounds.add(
        {site, round, reporters, std::vector<roles::ZoneResult>(refused ? 0 : 1), {}, {}}, kStart);
  }

  static constexpr Time kStart{1'000'000s};
  const roles::Region region{"town", {0, 1}, 10};
  RegionRounds rounds{region, 100ms};
};

TEST_F(Gathering, ClosesAtOnceWhenAllAreHeardAndLeavesOutARefusedSum) {
  add(1, 7, 4);
  EXPECT_FALSE(rounds.take_closed(kStart));
  add(0, 7, 4, /*refused=*/true);
  EXPECT_EQ(rounds.take_closed(kStart).value().sites, std::vector<std::size_t>{1});
  EXPECT_EQ(rounds.next_deadline(), kNever);
}

TEST_F(Gathering, ALateSumNeverMakesASecondResult) {
  add(0, 7, 4);
  ASSERT_EQ(rounds.next_deadline(), kStart + 100ms);
  EXPECT_TRUE(rounds.take_closed(kStart + 100ms));
  EXPECT_EQ(add(1, 7, 4), RegionDrop::kLate);
  EXPECT_FALSE(rounds.take_closed(kStart + 1h));
}

TEST_F(Gathering, LeavesOutASumPastTheCapacity) {
  add(0, 7, 6);
  EXPECT_EQ(add(1, 7, 5), RegionDrop::kFull);
  EXPECT_EQ(rounds.take_closed(kStart).value().reporters, 6U);
}

TEST_F(Gathering, KeepsABoundedNumberOfRoundsOpen) {
  for (roles::Round round = 1; round <= roles::SeenRounds::kRemembered + 1; ++round) {
    add(0, round, 1);
  }
  EXPECT_EQ(rounds.take_closed(kStart).value().round, 1U);
  EXPECT_FALSE(rounds.take_closed(kStart));
}

constexpr Rule kRule{4, 14, 2, 1, 2, 3};

std::vector<double> times(const Phase& phase, std::uint64_t stopped, std::uint32_t lanes = 1,
                          double before_s = 0) {
  std::vector<double> all;
  for (const Window& window :
       green_windows(kRule, phase, green_length_s(phase, before_s), stopped, lanes)) {
    all.insert(all.end(), {window.open_s, window.close_s});
  }
  return all;
}

TEST(GreenWindows, OpenWhenTheQueueHasLeft) {
  EXPECT_EQ(times({10, 30, 60}, 3), (std::vector<double>{17, 29, 71, 89, 131, 149}));
  EXPECT_EQ(times({10, 30, NAN}, 3, 2), (std::vector<double>{14, 29}));
  EXPECT_EQ(times({0, 8, NAN}, 0), (std::vector<double>{0, 7}));
}

TEST(GreenWindows, TheGreensAfterOneThatIsEndingAreAsLongAsItWas) {
  EXPECT_EQ(times({0, 0.5, 60}, 0, 1, 20), (std::vector<double>{41.5, 59.5, 101.5, 119.5}));
  EXPECT_EQ(times({0, 8, 60}, 0), (std::vector<double>{0, 7, 61, 67, 121, 127}));
}

TEST(GreenWindows, AQueueThatOutlastsAGreenDelaysTheNext) {
  EXPECT_EQ(times({10, 30, 60}, 12), (std::vector<double>{75, 89, 131, 149}));
}

TEST(GreenWindows, AnUnknownOrImpossiblePhaseHasNone) {
  for (const Phase phase :
       {Phase{NAN, NAN, 60}, {0, NAN, 60}, {9, 3, 60}, {-1, 3, 60}, {0, INFINITY, 60}}) {
    EXPECT_TRUE(times(phase, 0).empty());
  }
}

TEST(GreenSpeed, IsTheLimitWhereThatMeetsTheGreen) {
  EXPECT_EQ(green_speed_mps(kRule, {{0, 20}}, 100, 9), 14.0);
  EXPECT_EQ(green_speed_mps(kRule, {{-9, -5}, {6.5, 20}}, 45, 0), 14.0);  // It needs 6.7 s.
}

TEST(GreenSpeed, LeavesTimeToSpeedUpBeforeTheGreen) {
  // 16 s at 6 m/s, and then 4 s in which it comes to 14 m/s, make 136 m.
  EXPECT_EQ(green_speed_mps(kRule, {{20, 30}}, 136, 12), 6.0);
  EXPECT_EQ(green_speed_mps(kRule, {{0, 2}, {20, 30}}, 136, 12), 6.0);
  EXPECT_EQ(green_speed_mps(kRule, {{2, 30}}, 14, 12), 5.0);
  EXPECT_EQ(green_speed_mps(kRule, {{20, 30}}, 80, 12), 4.0);
}

TEST(GreenSpeed, IsNoneForAVehicleThatHasToStop) {
  EXPECT_EQ(green_speed_mps(kRule, {{0, 2}, {26, 40}}, 100, 9), std::nullopt);
  EXPECT_EQ(green_speed_mps(kRule, {}, 100, 9), std::nullopt);
}

TEST(GreenSpeed, IsNoneForAVehicleThatWouldComeOnYellow) {
  EXPECT_EQ(green_speed_mps(kRule, {{0, 10}, {20, 30}}, 140, 14), 14.0);
  EXPECT_EQ(green_speed_mps(kRule, {{0, 9.9}, {20, 30}}, 140, 14), std::nullopt);
  EXPECT_EQ(green_speed_mps(kRule, {{0, 6}, {20, 30}}, 140, 14), std::nullopt);
  EXPECT_LT(green_speed_mps(kRule, {{0, 5.9}, {20, 30}}, 140, 14).value(), 7);
}

TEST(GreenNotice, ThatIsCutShortOrOfNoZoneIsMalformed) {
  const Bytes body = encode({{1, {{1.25, 3}}}});
  EXPECT_EQ(decode(body, 2).value().at(0).windows.at(0).open_s, 1.25);
  EXPECT_FALSE(decode(body, 1));
  EXPECT_FALSE(decode(ByteView(body).subview(0, body.size() - 1), 2));
}

TEST(NearestLight, HoldsToTheNearerStopLineWhileThatGivesAdvice) {
  NearestLight light;
  EXPECT_TRUE(light.take(1, 10, 20));
  EXPECT_FALSE(light.take(0, 11, 150));
  EXPECT_TRUE(light.take(1, 11, 19));
  EXPECT_TRUE(light.take(0, 13, 148));
  EXPECT_TRUE(light.take(1, 13, 17));
}

}  // namespace
}  // namespace cipherlane::stations
