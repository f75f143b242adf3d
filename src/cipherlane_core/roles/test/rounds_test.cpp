// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <cmath>
#include <random>
#include <set>

#include "cipherlane/base/error.hpp"
#include "scene.hpp"

namespace cipherlane::roles {
namespace {

TEST(Site, TheRangeIncludesItsEdge) {
  const Site site = crossing().sites[0];
  EXPECT_TRUE(site.in_range({60, -80}));
  EXPECT_FALSE(site.in_range({60, -80.001}));
}

TEST(Site, AReportHasZerosForTheOtherZones) {
  const Site site = crossing().sites[0];
  EXPECT_EQ(site.report_values({50, 0}, 123), (he::Values{0, 0, 1, 123}));
  EXPECT_EQ(site.report_values({0, 50}, 123), (he::Values{0, 0, 0, 0}));
}

TEST(Site, APointOnTheBorderOfTwoZonesIsInOneOfThem) {
  EXPECT_EQ(crossing().sites[0].report_values({0, 0}, 7), (he::Values{0, 0, 1, 7}));
}

TEST(Site, AConcaveZoneLeavesOutItsNotch) {
  const Zone zone{"u", {{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}};
  EXPECT_TRUE(zone.holds({0.5, 2}));
  EXPECT_FALSE(zone.holds({1.5, 2}));
}

class Rounds : public Scene {};

TEST_F(Rounds, GiveCountsAndMeansFromTheFirstFrame) {
  start();
  drive(5, three);
  drain();
  ASSERT_EQ(bed.log.results.size(), 5U);
  const Result& first = *result_of(0);
  EXPECT_EQ(first.zones[0].count, 2U);
  EXPECT_DOUBLE_EQ(*first.zones[0].mean_speed_mps, 15);
  EXPECT_EQ(first.zones[1].count, 1U);
  EXPECT_DOUBLE_EQ(*first.zones[1].mean_speed_mps, 5);
  EXPECT_TRUE(bed.fleet().drops().all().empty());
  EXPECT_TRUE(bed.rsu().drops().all().empty());
  EXPECT_TRUE(bed.tmc().drops().all().empty());
}

TEST_F(Rounds, AStreamReportIsOnePacketOfTheSameSizeInEveryZone) {
  start();
  drive(1, {{"a", west(0)}, {"b", east(70)}, {"c", {{0, 50}, 3}}});
  drain();
  ASSERT_EQ(bed.log.sent.at(0).reports.size(), 3U);
  for (const SentReport& report : bed.log.sent[0].reports) {
    EXPECT_EQ(report.transmission.packets, 1U);
    EXPECT_EQ(report.transmission.bytes, footprint(config).report.bytes);
  }
}

TEST_F(Rounds, CloseWithoutWaitingAsVehiclesComeAndGo) {
  start();
  drive(30, [](int frame) {
    Vehicles vehicles{{"stays", west(10)}};
    if (frame >= 5 && frame < 12) {
      vehicles["passes"] = east(20);
    }
    if (frame % 4 < 2) {
      vehicles["flickers"] = east(1);
    }
    return vehicles;
  });
  drain();
  for (int frame = 0; frame < 30; ++frame) {
    EXPECT_EQ(reporters_in(frame), 1 + (frame >= 5 && frame < 12) + (frame % 4 < 2)) << frame;
    EXPECT_TRUE(bed.log.closed.at(frame).complete) << frame;
  }
  EXPECT_EQ(events(Step::kLeft).size(), 3U);
  EXPECT_EQ(bed.rsu().counters().at("links"), 0U);
  EXPECT_EQ(bed.fleet().counters().at("vehicles"), 0U);
}

TEST_F(Rounds, ASmallCohortIsWithheldAndSoIsTheMeanOfASmallZone) {
  config.reporting.min_cohort = 2;
  start();
  drive(1, three);
  drive(1, {{"a", west(10)}});
  drain();
  EXPECT_TRUE(result_of(0)->zones[0].mean_speed_mps);
  EXPECT_FALSE(result_of(0)->zones[1].mean_speed_mps);
  EXPECT_TRUE(bed.log.closed.at(1).withheld);
  EXPECT_EQ(result_of(1), nullptr);
}

TEST_F(Rounds, TheTmcRefusesACohortThatTheRsuShouldHaveWithheld) {
  start();
  Config stricter = config;
  stricter.reporting.min_cohort = 4;
  bed.start_tmc(stricter, keys().tmc());
  drive(2, three);
  drain();
  EXPECT_EQ(bed.tmc().drops()[Drop::kBadCohort], 2U);
  EXPECT_TRUE(bed.log.results.empty());
}

TEST_F(Rounds, AnRsuPastItsCapacityLeavesReportsOutAndNeverWraps) {
  config.reporting.capacity = 2;
  start();
  drive(3, {{"a", west(70)}, {"b", west(70)}, {"c", east(70)}});
  drain();
  std::multiset<he::Values> sums;
  for (const Result& result : bed.log.results) {
    sums.insert(result.sums);
  }
  // Each is left out once.
  EXPECT_EQ(sums, (std::multiset<he::Values>{{2, 1400, 0, 0}, {1, 700, 1, 700}, {1, 700, 1, 700}}));
  EXPECT_EQ(bed.rsu().drops()[he::Drop::kOverCapacity], 3U);
  EXPECT_TRUE(warned("reporting.capacity"));
}

TEST_F(Rounds, ASpeedAboveTheLimitIsClampedAndSaidSo) {
  start();
  drive(1, {{"a", west(163.83)}});
  drain();
  EXPECT_DOUBLE_EQ(*result_of(0)->zones[0].mean_speed_mps, 70);
  EXPECT_EQ(bed.fleet().counters().at("speeds_clamped"), 1U);
  EXPECT_TRUE(warned("reporting.max_speed_mps"));
}

TEST_F(Rounds, BadSamplesAndFramesAreCountedAndTheRestGoesOn) {
  start();
  drive(1, {{"a", west(NAN)}, {"b", west(-1)}, {"c", {{INFINITY, 0}, 1}}, {"d", east(1)}});
  for (const Round round : {round_of(0), round_of(-50), kNoRound}) {
    bed.fleet().handle_frame(round, {"e"}, {west(1)}, bed.now());
  }
  drain();
  EXPECT_EQ(reporters_in(0), 1);
  EXPECT_EQ(bed.fleet().drops()[Drop::kBadSample], 3U);
  EXPECT_EQ(bed.fleet().drops()[Drop::kBadFrame], 3U);
}

TEST_F(Rounds, AVehicleIsKnownByItsNameWhereverItStandsInAFrame) {
  start();
  const Motion far{{9000, 0}, 0};  // It is forgotten in each frame that lacks it.
  const Vehicles all = {
      {"a", west(1)}, {"b", west(2)}, {"c", east(4)}, {"x", far}, {"y", west(NAN)}};
  const std::vector<std::vector<std::string>> orders = {
      {"a", "b", "c", "x"},      {"x", "c", "b", "a"},           {"b", "a", "c"},
      {"y", "b", "x", "a", "c"}, {"y", "x", "b", "x", "a", "c"}, {"y", "b", "a", "c"}};
  constexpr int kFrames = 18;
  for (int frame = 0; frame < kFrames; ++frame) {
    const std::vector<std::string>& ids = orders[frame % orders.size()];
    std::vector<Motion> motions(ids.size());
    std::transform(ids.begin(), ids.end(), motions.begin(), [&](auto& id) { return all.at(id); });
    bed.fleet().handle_frame(round_of(frame), ids, motions, bed.fleet_now());
  }
  bed.run_for(4s);
  for (int frame = 0; frame < kFrames; ++frame) {
    ASSERT_NE(result_of(frame), nullptr);
    EXPECT_EQ(result_of(frame)->sums, (he::Values{2, 30, 1, 40}));
  }
  EXPECT_EQ(events(Step::kEstablished).size(), 3U);
}

TEST_F(Rounds, VehiclesThatWaitForTheFirstRoundJoinOnceHoweverLongItTakes) {
  start();
  bed.fleet().handle_frame(kNoRound, {"a", "b"}, {west(1), east(2)}, bed.fleet_now());
  bed.run_for(5s);
  EXPECT_EQ(bed.fleet().counters().at("links"), 2U);
  EXPECT_EQ(bed.fleet().counters().at("waiting_to_join"), 0U);
  EXPECT_EQ(bed.fleet().counters().at("reports_sent"), 0U);

  const Round first = config.reporting.round_at(bed.now()) + 1;
  bed.fleet().handle_frame(first, {"a", "b"}, {west(1), east(2)}, bed.fleet_now());
  bed.run_for(2s);
  ASSERT_EQ(bed.log.results.size(), 1U);
  EXPECT_EQ(bed.log.results[0].reporters, 2U);
  EXPECT_EQ(events(Step::kEstablished).size(), 2U);
  EXPECT_EQ(bed.fleet().counters().at("links"), 0U);
}

TEST_F(Rounds, ALiveVehicleReportsUntilItsSampleIsStale) {
  start();
  bed.run_for(50ms);
  bed.fleet().handle_sample("ego", east(12.34), bed.now());
  bed.run_for(3s);
  ASSERT_EQ(bed.log.results.size(), 10U);
  EXPECT_EQ(bed.log.results.back().sums, (he::Values{0, 0, 1, 123}));
  EXPECT_TRUE(warned("vehicle ego has stopped reporting"));
}

TEST_F(Rounds, AFleetThatWakesAfterTheDeadlineSendsNothingForThatRound) {
  start();
  drive(kRoundsAhead, three);
  const std::size_t sent = bed.fleet().counters().at("reports_sent");
  bed.fleet().handle_timeout(bed.fleet().next_deadline() + 100ms + config.reporting.deadline);
  EXPECT_EQ(bed.fleet().drops()[Drop::kMissedRound], 3U);
  EXPECT_EQ(bed.fleet().counters().at("reports_sent"), sent);
}

TEST_F(Rounds, AFleetThatHasSleptForHoursDoesNotGoThroughTheRoundsThatItMissed) {
  config.reporting.stale_after = 24h;
  start();
  bed.fleet().handle_sample("ego", east(1), bed.now());
  bed.fleet().handle_timeout(bed.now() + 8h);
  ASSERT_EQ(bed.log.sent.size(), 1U);
  EXPECT_EQ(bed.log.sent[0].round, config.reporting.round_at(bed.now() + 8h));
}

TEST_F(Rounds, AdvisoriesReachTheVehicles) {
  config.reporting.min_cohort = 2;
  start();
  drive(30, three);
  ASSERT_FALSE(bed.log.advisories.empty());
  EXPECT_DOUBLE_EQ(bed.log.advisories[0].speed_mps.at(0), 15);
  EXPECT_TRUE(std::isnan(bed.log.advisories[0].speed_mps.at(1)));
}

TEST_F(Rounds, PadsAreReplacedWithoutMissingARound) {
  config.sites[0].zones.resize(64, config.sites[0].zones[0]);  // 16 reports a pad
  start();
  drive(100, three);
  drain();
  for (int frame = 0; frame < 100; ++frame) {
    EXPECT_EQ(reporters_in(frame), 3) << frame;
  }
  EXPECT_GE(bed.rsu().counters().at("pads_stored"), 3U * 7);
}

TEST_F(Rounds, VehiclesFollowTheRsusClock) {
  start_roadside();
  bed.start_fleet(config, keys().fleet({3}), -400ms);
  drive(10, three);
  drain();
  for (int frame = 0; frame < 10; ++frame) {
    EXPECT_EQ(reporters_in(frame), 3) << frame;
  }
  const ClosedRound& last = bed.log.closed.back();
  EXPECT_EQ(last.reports[0].arrived_at, config.reporting.start_of(last.round) + Testbed::kFlight);
}

TEST_F(Rounds, AVehicleWithNoPseudonymEndsTheRun) {
  start(1);
  EXPECT_THROW(drive(5, {{"a", west(1)}, {"b", east(2)}}), ConfigError);
}

TEST_F(Rounds, AStoredPseudonymServesAgainOnceItsVehicleHasLeft) {
  start(1);
  drive(5, {{"a", west(1)}});
  drain();
  drive(5, {{"b", east(2)}});
  drain();
  EXPECT_EQ(bed.log.results.back().sums, (he::Values{0, 0, 1, 20}));
  EXPECT_EQ(bed.fleet().counters().at("pseudonyms_reused"), 1U);
}

TEST_F(Rounds, AFleetThatCanIssuePseudonymsGivesEveryVisitANewOne) {
  start_roadside();
  int issued = 0;
  FleetKeys fleet = keys().fleet({1});
  fleet.issue = [&](std::string_view rsu) {
    ++issued;
    const pq::Identity spare = keys().fleet({1}).pseudonyms[0];
    return keys().authority().reissue(spare, rsu, spare.certificate.validity);
  };
  bed.start_fleet(config, std::move(fleet));
  for (int visit = 0; visit < 2; ++visit) {
    drive(5, {{"a", west(1)}, {"b", east(2)}});
    drain();
  }
  EXPECT_EQ(result_of(0)->sums, (he::Values{1, 10, 1, 20}));
  EXPECT_EQ(bed.log.results.back().sums, (he::Values{1, 10, 1, 20}));
  EXPECT_EQ(issued, 3);
  EXPECT_EQ(bed.fleet().counters().at("pseudonyms_reused"), 0U);
}

/// Under the suite `none`, so that the filter can tell the messages apart.
class Repair : public Scene {
 protected:
  Repair() { config.handshake.suite = &pq::find_suite("none"); }

  /// Holds back the first `count` messages of a type.
  void withhold(Type type, std::size_t count) {
    bed.filter = [this, type, count](const Packet& packet) {
      const bool hold = packet.hop == Hop::kAir && type_of(packet) == type && held.size() < count;
      if (hold) {
        held.push_back(packet);
      }
      return !hold;
    };
  }

  std::vector<Packet> held;
};

TEST_F(Repair, ALostReportIsAskedForAndComesAsTheSameBytes) {
  start();
  withhold(Type::kReport, 2);
  drive(1, {{"a", west(10)}});
  drain();
  EXPECT_EQ(reporters_in(0), 1);
  const auto message = [](const Packet& packet) {
    return Bytes(packet.bytes.begin() + link::kHeaderSize,
                 packet.bytes.end() - link::kChecksumSize);
  };
  EXPECT_EQ(message(held.at(0)), message(held.at(1)));
}

TEST_F(Repair, WithoutRecoveryTheRoundClosesAtTheDeadlineAndTheReportIsLate) {
  config.radio.recovery = link::Recovery::kNone;
  start();
  withhold(Type::kReport, 1);
  drive(kRoundsAhead + 2, three);
  bed.inject(held.at(0));
  drain();
  EXPECT_EQ(reporters_in(0), 2);
  EXPECT_FALSE(bed.log.closed.at(0).complete);
  EXPECT_EQ(bed.rsu().drops()[Drop::kLateReport], 1U);
}

TEST_F(Repair, AReportThatComesTwiceCountsOnce) {
  start();
  withhold(Type::kReport, 3);
  drive(kRoundsAhead, {{"a", west(10)}, {"b", east(10)}});
  bed.run_for(25ms);  // Both reports and a's repeat are held back; b's repeat is in.
  bed.inject(held.at(1));
  bed.inject(held.at(0));
  bed.run_for(75ms);
  EXPECT_EQ(reporters_in(0), 2);
  EXPECT_EQ(bed.rsu().drops()[Drop::kDuplicateReport], 1U);
}

TEST_F(Repair, TheRsuAllowsForTheChannelsDelayBeforeItAsks) {
  config.radio.channel.delay_ms = 15;
  start();
  withhold(Type::kReport, 1);
  drive(kRoundsAhead, {{"a", west(10)}});
  withhold(Type::kMissing, 2);
  bed.run_for(30ms);
  EXPECT_EQ(held.size(), 1U);
  bed.run_for(10ms);
  EXPECT_EQ(held.size(), 2U);
}

TEST_F(Repair, TheRsuDoesNotAskWhenNearlyAllReportsAreHeldUp) {
  start(6);
  withhold(Type::kReport, 5);
  Vehicles six = three;
  six.insert({{"d", west(1)}, {"e", west(1)}, {"f", west(1)}});
  drive(1, six);
  drain();
  EXPECT_EQ(reporters_in(0), 1);
  EXPECT_EQ(bed.fleet().counters().at("reports_repeated"), 0U);
}

TEST_F(Repair, ALostAcknowledgementDoesNotSendThePadAgain) {
  start();
  withhold(Type::kPadStored, 2);
  drive(1, {{"a", west(10)}});
  drain();
  EXPECT_EQ(held.size(), 2U);
  EXPECT_EQ(reporters_in(0), 1);
  EXPECT_EQ(bed.fleet().counters().at("pads_sent"), 1U);
}

TEST_F(Repair, RoundsStopWaitingForAVehicleThatHasFallenSilent) {
  start();
  drive(kRoundsAhead, three);
  const std::uint32_t silent = bed.log.sent.at(0).reports.at(0).link;
  bed.filter = [&](const Packet& packet) {
    return Reader(ByteView(packet.bytes).subview(4)).u32() != silent;
  };
  drive(6, three);
  std::vector<bool> complete;
  complete.reserve(bed.log.closed.size());
  for (const ClosedRound& closed : bed.log.closed) {
    complete.push_back(closed.complete);
  }
  EXPECT_EQ(complete, (std::vector{true, false, false, false, true, true}));
}

class EveryRecovery : public Scene, public ::testing::WithParamInterface<const char*> {};

TEST_P(EveryRecovery, KeepsSumsRightThroughLossDuplicatesAndDamage) {
  config.radio.recovery = link::parse_recovery(GetParam());
  config.radio.channel.loss = 0.15;
  config.sites[0].zones.resize(16, config.sites[0].zones[0]);
  std::mt19937 random(7);
  bed.filter = [&](Packet& packet) {
    const auto fate = packet.hop == Hop::kAir ? random() % 100 : 99;
    if (fate < 5) {
      packet.bytes[random() % packet.bytes.size()] ^= 1U << (random() % 8);
    } else if (fate < 10) {
      bed.inject(packet);
    }
    return fate < 10 || fate >= 20;
  };
  start(12);
  drive(200, [&](int frame) {
    Vehicles vehicles;
    for (int i = 0; i < 8; ++i) {
      if ((frame + 23 * i) % 120 < 100) {
        vehicles[std::to_string(i)] = i % 2 ? west(70) : east(random() % 700 / 10.0);
      }
    }
    return vehicles;
  });
  drain();
  double in_range = 0;
  for (const SentRound& sent : bed.log.sent) {
    in_range += sent.in_range;
  }
  const bool repairs = std::string(GetParam()).find("nack") != std::string::npos;
  EXPECT_GT(bed.rsu().counters().at("reports_counted") / in_range, repairs ? 0.95 : 0.6);
}

INSTANTIATE_TEST_SUITE_P(Rounds, EveryRecovery,
                         ::testing::Values("none", "nack", "fec", "fec+nack"));

TEST_F(Scene, AnRsuWithTheSecretKeyDecryptsAndAdvisesWithoutATmc) {
  RsuKeys own = keys().rsu(0);
  own.he_secret_key = keys().tmc().he_secret_key;
  bed.filter = [](const Packet& packet) {
    EXPECT_EQ(packet.hop, Hop::kAir);
    return true;
  };
  bed.start_rsu(config, own);
  bed.start_fleet(config, keys().fleet({3}));
  EXPECT_TRUE(bed.rsu().ready());
  drive(20, three);
  drain();
  EXPECT_EQ(result_of(19)->sums, (he::Values{2, 300, 1, 50}));
  EXPECT_EQ(bed.log.advisories.back().speed_mps, (std::vector<double>{15, 5}));
  EXPECT_EQ(bed.rsu().counters().at("results_published"), 20U);
}

TEST_F(Scene, AVehicleKeepsTheLatestNoticeOfEachType) {
  start();
  drive(15, three);
  for (const Notice& notice :
       {Notice{44, 9, {1}}, Notice{44, 8, {2}}, Notice{63, 8, {3}}, Notice{45, kNoRound, {4}}}) {
    EXPECT_TRUE(bed.tmc().notify(0, notice, kNever, bed.now()));
  }
  EXPECT_FALSE(bed.tmc().notify(1, {44, 10, {4}}, kNever, bed.now()));
  drain();
  EXPECT_EQ(bed.log.notices.at(44).body, Bytes{1});
  EXPECT_EQ(bed.log.notices.count(45), 0U);
  EXPECT_EQ(bed.log.notices.at(63).body, Bytes{3});
}

}  // namespace
}  // namespace cipherlane::roles
