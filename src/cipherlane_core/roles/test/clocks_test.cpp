// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scene.hpp"

namespace cipherlane::roles {
namespace {

class Clocks : public Scene {
 protected:
  void start_ahead(Duration fleet_ahead) {
    start_roadside();
    bed.start_fleet(config, keys().fleet({3}), fleet_ahead);
  }

  void drive_live(Duration span) {
    for (const Time end = bed.now() + span; bed.now() < end; bed.run_for(100ms)) {
      bed.fleet().handle_sample("a", west(1), bed.fleet_now());
    }
  }

  std::vector<ClockReading> readings(Hop hop) const {
    std::vector<ClockReading> found;
    std::copy_if(bed.log.clocks.begin(), bed.log.clocks.end(), std::back_inserter(found),
                 [&](const ClockReading& each) { return each.hop == hop; });
    return found;
  }

  /// How long after its round's start the last report came in.
  Duration last_transit() const {
    const ClosedRound& last = bed.log.closed.back();
    return last.reports.at(0).arrived_at - config.reporting.start_of(last.round);
  }
};

TEST_F(Clocks, BothHopsAreReadWhenALinkIsNewAndThenEveryTenSeconds) {
  start_ahead(300ms);
  drive_live(25s);
  for (const auto& [hop, offset] : {std::pair{Hop::kAir, -300ms}, {Hop::kBackhaul, 0ms}}) {
    ASSERT_EQ(readings(hop).size(), 3U);
    for (const ClockReading& each : readings(hop)) {
      EXPECT_EQ(each.remote - each.received, offset - Testbed::kFlight);
      EXPECT_EQ(each.remote - each.sent, offset + Testbed::kFlight);
      EXPECT_EQ(each.applied, offset);
    }
  }
}

TEST_F(Clocks, AStepEitherWayIsMeasuredAndFollowedWithinTwoHeartbeats) {
  start_ahead(0s);
  drive_live(1s);
  Duration ahead{};
  for (const Duration step : {400ms, -250ms}) {
    bed.step_fleet_clock(step);
    ahead += step;
    drive_live(2s);
    const ClockReading last = readings(Hop::kAir).back();
    const Duration error = last.applied + ahead;
    EXPECT_LE(std::chrono::abs(error), (last.received - last.sent) / 2);
    EXPECT_LT(last.received - last.sent, 10ms);
    drive_live(1s);
    EXPECT_EQ(last_transit(), Testbed::kFlight - error);
  }
}

TEST_F(Clocks, ALiveVehicleReportsOnTimeFromMinutesAwayIfTheWindowAllowsIt) {
  config.handshake.freshness = 1h;
  start_ahead(-50min);
  drive_live(2s);
  EXPECT_EQ(bed.log.closed.back().round, config.reporting.round_at(bed.now()) - 1);
  EXPECT_EQ(last_transit(), Testbed::kFlight);
}

TEST_F(Clocks, AVehicleWhoseClockIsAheadDoesNotWaitForTheRsuToCatchUp) {
  config.handshake.freshness = 1h;
  start_ahead(50min);
  drive_live(2s);
  ASSERT_FALSE(bed.log.closed.empty());
  EXPECT_EQ(last_transit(), Testbed::kFlight);
}

TEST_F(Clocks, AVehicleThatIsRefusedAfterALostLinkBacksOff) {
  start_ahead(0s);
  drive_live(1s);
  bed.step_fleet_clock(30min);
  drive_live(20s);

  // An attempt lasts 5.24 s, and the longest wait is 0.8 s.
  const std::vector<LinkEvent> failed = events(Step::kFailed);
  ASSERT_GE(failed.size(), 3U);
  EXPECT_LE(failed.back().retries, 6U);
}

TEST_F(Clocks, AFleetWhoseFramesComeAfterTheRsusRoundsSaysWhy) {
  config.handshake.freshness = 10s;
  start_ahead(-3s);
  for (int i = 0; i < 5; ++i, bed.run_for(100ms)) {
    const Round round = config.reporting.round_at(bed.fleet_now() + 1s);
    bed.fleet().handle_frame(round, {"a"}, {west(1)}, bed.fleet_now());
  }
  EXPECT_TRUE(warned("too late for RSU crossing, whose clock is 3 s ahead"));
}

}  // namespace
}  // namespace cipherlane::roles
