// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <cmath>

#include "cipherlane/pq/key_file.hpp"
#include "cipherlane/test_support/files.hpp"
#include "cipherlane/test_support/scenario.hpp"
#include "cipherlane/test_support/town.hpp"
#include "files.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using records::SignalPhases;

class Applications : public ::testing::Test {
 protected:
  static constexpr std::uint64_t kFirstRound = 10'000'010;

  void start(const std::map<std::string, std::string>& changes) {
    settings = test_support::load_scenario(scratch / "scenario.yaml", changes);
    settings.keys_dir = scratch / "";
    make_keys(settings);
    town.emplace(settings);
  }

  /// One vehicle drives from x = -80 at `mps`, among others that stand. The light turns green 20 s
  /// after the first round, for 10 s, and says so in the first `signalled` rounds.
  void approach(double mps, int standing, int signalled = 30) {
    for (int i = 0; i < 30; ++i) {
      const std::uint64_t round = kFirstRound + i;
      records::TrafficFrame frame{round, i / 10.0,       {"a"}, {-80 + mps * i / 10},
                                  {0},   {std::abs(mps)}};
      for (int other = 0; other < standing; ++other) {
        frame.ids.push_back(std::to_string(other));
        frame.x.push_back(-1.0 - other);
        frame.y.push_back(0);
        frame.speed.push_back(0);
      }
      town->hand(frame.kTopic, to_cdr(frame));
      if (i < signalled) {
        signal({records::Header(),
                i / 10.0,
                round,
                {"crossing"},
                {"west"},
                {20 - i / 10.0},
                {30 - i / 10.0},
                {NAN}});
      }
      town->run_for(100ms);
    }
    town->run_for(3s);
  }

  void signal(const SignalPhases& phases) { town->hand(phases.kTopic, to_cdr(phases)); }

  test_support::ScratchFolder scratch;
  Settings settings;
  std::optional<test_support::Town> town;
};

TEST_F(Applications, AQueueIsAsLongAsItsLongestLane) {
  start({{"lanes", "2"}});
  approach(10, 3);
  const records::Queues last = town->recorded<records::Queues>().back();
  EXPECT_EQ(last.stopped, std::vector<double>{3});
  EXPECT_EQ(last.length_m, std::vector<double>{15});
}

TEST_F(Applications, AnRsuStillDecryptsWithAFolderInWhichAllShareOneKey) {
  start({});
  town.reset();
  // As release 0.1.0 made it: the one secret key is certified for the TMC, and the RSUs have it.
  const std::filesystem::path file = settings.keys_dir / "rsu-crossing.key";
  pq::RoleKey key = pq::decode_role_key(read_file(file));
  key.secret = pq::decode_role_key(read_file(settings.keys_dir / "tmc.key")).secret;
  replace_file(file, pq::encode_role_key(key), Access::kPrivate);
  settings.stations[1].decrypts = true;
  town.emplace(settings);
  approach(10, 3);
  EXPECT_EQ(town->recorded<records::ZoneResults>().size(), 30U);
  EXPECT_NE(town->logged.find("share one HE secret key"), std::string::npos);
}

TEST_F(Applications, ARegionHasTheTotalOfEveryRound) {
  start({});
  approach(10, 3);
  const auto results = town->recorded<records::RegionResult>();
  ASSERT_EQ(results.size(), 30U);
  EXPECT_EQ(results.back().count, 4U);
  EXPECT_DOUBLE_EQ(results.back().mean_speed_mps, 2.5);
}

TEST_F(Applications, AHeatmapRestsAfterAMapWithNothingOnIt) {
  start({{"min_vehicles", "8"}});
  approach(10, 3);
  const auto maps = town->recorded<records::Heatmap>();
  ASSERT_EQ(maps.size(), 17U);
  EXPECT_EQ(maps[15].level, std::vector<double>{0.5});
  EXPECT_TRUE(std::isnan(maps[16].count.at(0)));
}

TEST_F(Applications, RunningStationsTakeOnlyAWholeAndNewerRevocationListOfTheirAuthority) {
  start({});
  const std::filesystem::path file = settings.keys_dir / "trust.pub";
  const auto said_of = [&](ByteView bytes) {
    replace_file(file, bytes, Access::kPublic);
    town->logged.clear();
    town->run_for(31s);  // A warning comes at most twice a minute.
    return town->logged;
  };
  const auto authority = pq::decode_authority(read_file(settings.keys_dir / "authority.key"));
  const pq::Trust first = authority.revoke(authority.trust(), 7);
  const Bytes second = pq::encode_trust(authority.revoke(first, 8));
  const auto stranger = pq::Authority::create(authority.scheme());
  const std::vector<std::pair<Bytes, std::string>> steps = {
      {pq::encode_trust(first), "revoked certificates: 1"},
      {pq::encode_trust(authority.trust()), "is older than the one in use"},
      {pq::encode_trust(authority.revoke(authority.trust(), 8)), "lacks the serial 7"},
      {pq::encode_trust(stranger.revoke(stranger.trust(), 7)), "belongs to another authority"},
      {ByteView(second).subview(0, 500).to_bytes(), "is cut short"},
      {second, "revoked certificates: 2"}};
  for (const auto& [bytes, said] : steps) {
    EXPECT_NE(said_of(bytes).find(said), std::string::npos) << said;
  }
  EXPECT_EQ(said_of(second), "");
}

class GreenLights : public Applications {
 protected:
  GreenLights() {
    start({{"min_cohort", "3"},
           {"min_speed_mps", "0.5"},
           {"margin_s", "0"},
           {"lanes: 1\n    interval_s", "0.5"}});
  }

  /// The way of a vehicle that keeps the advised speed, and comes to 14 m/s as `time_s` ends.
  double covered_m(int round, double time_s) {
    const double speed = advice_in(round).speed_mps.at(0);
    return speed * time_s + (14 - speed) * (14 - speed) / (2 * 2);
  }

  records::AdviceTruth advice_in(int round) {
    for (const auto& advice : town->recorded<records::AdviceTruth>()) {
      if (advice.round == kFirstRound + round) {
        return advice;
      }
    }
    return {};
  }
};

TEST_F(GreenLights, AVehicleTooAloneForASumIsAdvisedFromTheRoundAfterTheFirstWindows) {
  approach(10, 0);
  EXPECT_TRUE(town->recorded<records::ZoneResults>().empty());
  EXPECT_NEAR(covered_m(1, 19.9), 79, 1e-6);
  EXPECT_NEAR(covered_m(20, 18), 60, 1e-6);
  EXPECT_EQ(advice_in(20).window_round.at(0), kFirstRound + 15);
}

TEST_F(GreenLights, AResultHasTheStartOfItsRoundAndATrafficTimeOnlyIfThatRoundHadOne) {
  approach(10, 3, /*signalled=*/12);
  const auto results = town->recorded<records::ZoneResults>();
  EXPECT_EQ(results.at(11).round, kFirstRound + 11);
  EXPECT_EQ(results[11].header.stamp.sec, 1'000'002);
  EXPECT_EQ(results[11].header.stamp.nanosec, 100'000'000U);
  EXPECT_EQ(results[11].time_s, 1.1);
  EXPECT_TRUE(std::isnan(results.at(12).time_s));
}

TEST_F(GreenLights, AQueueDelaysTheArrival) {
  approach(10, 3);
  EXPECT_EQ(advice_in(20).vehicle, std::vector<std::string>{"a"});
  EXPECT_NEAR(covered_m(20, 18 + 3 * 2), 60, 1e-6);
}

TEST_F(GreenLights, StaleWindowsGiveNoAdvice) {
  approach(10, 0, /*signalled=*/1);
  EXPECT_EQ(advice_in(15).vehicle.size(), 1U);
  EXPECT_TRUE(advice_in(16).vehicle.empty());
}

TEST_F(GreenLights, TheTmcTakesNoPhasesAsARecordEvenIfItsTopologySaysSo) {
  town.reset();
  std::swap(settings.stations.front().reads, settings.stations.back().reads);
  town.emplace(settings);
  approach(10, 0);
  EXPECT_TRUE(town->recorded<records::GreenWindows>().empty());
}

TEST_F(GreenLights, AFolderWithoutTheKeyForSignalsGivesResultsAndNoAdviceUntilThatIsAdded) {
  std::filesystem::remove(settings.keys_dir / "signals.key");
  town.emplace(settings);
  approach(10, 3);
  EXPECT_EQ(town->recorded<records::ZoneResults>().size(), 30U);
  EXPECT_TRUE(town->recorded<records::GreenWindows>().empty());

  add_signals_key(settings.keys_dir);
  town.emplace(settings);
  approach(10, 3);
  EXPECT_EQ(town->recorded<records::GreenWindows>().size(), 6U);
}

TEST_F(GreenLights, AVehicleThatDrivesAwayGetsNone) {
  approach(-2, 0);
  EXPECT_TRUE(town->recorded<records::AdviceTruth>().empty());
}

TEST_F(GreenLights, SignalsThatAreStaleFarAheadUnevenUnknownOrRepeatedAreDropped) {
  signal({records::Header(), 0, kFirstRound - 100, {}, {}, {}, {}, {}});
  signal({records::Header(), 0, UINT64_MAX, {}, {}, {}, {}, {}});
  signal({records::Header(), 0, kFirstRound, {"crossing"}, {"west"}, {1}, {}, {5}});
  signal({records::Header(), 0, kFirstRound, {"crossing"}, {"east"}, {1}, {3}, {5}});
  signal({records::Header(),
          0,
          kFirstRound,
          {"crossing", "crossing"},
          {"west", "west"},
          {1, 1},
          {3, 3},
          {5, 5}});
  town->run_for(600ms);
  const auto statuses = town->recorded<records::RoleStatus>();
  const records::RoleStatus status = *std::find_if(
      statuses.rbegin(), statuses.rend(), [](const auto& each) { return each.role == "tmc"; });
  EXPECT_EQ(status.drops.at(0).name, "bad_signals");
  EXPECT_EQ(status.drops.at(0).value, 5U);
}

}  // namespace
}  // namespace cipherlane::stations
