// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The sidelink, as a host sees it.

#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <set>
#include <tuple>
#include <vector>

#include "cipherlane/base/error.hpp"
#include "sidelink_keys.hpp"

namespace cipherlane::radio {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

constexpr Time kStart = time_from_ns(1'700'000'000'000'000'000);

Time at(int ms) { return kStart + milliseconds(ms); }

struct Arrival {
  std::size_t rsu;
  std::uint64_t vehicle;
  std::uint64_t link;
  std::int64_t ms;
  Bytes bytes;

  bool operator==(const Arrival& other) const {
    return std::tie(rsu, vehicle, link, ms, bytes) ==
           std::tie(other.rsu, other.vehicle, other.link, other.ms, other.bytes);
  }
};

/// Two RSUs, of which the first is at the origin.
struct Air {
  explicit Air(const std::map<std::string, double>& changes = {}, std::uint64_t seed = 1,
               double second_at_m = 10'000)
      : radio(read_model(sidelink_keys(changes))
                  .start({{{0, 0}, 300, seed}, {{second_at_m, 0}, 300, seed + 1}})) {}

  /// Spreads vehicles evenly over a stretch of road.
  void place(int first, int count, double from_m, double to_m) {
    for (int i = 0; i < count; ++i) {
      radio->place(first + i, {from_m + (to_m - from_m) * (i + 0.5) / count, 5}, kStart);
    }
  }
  void up(std::uint64_t vehicle, std::size_t size, int ms, std::size_t rsu = 0) {
    radio->send({Direction::kUplink, rsu, vehicle, 0, Bytes(size)}, at(ms));
  }
  void down(std::uint64_t vehicle, std::size_t size, int ms) {
    radio->send({Direction::kDownlink, 0, vehicle, 0, Bytes(size)}, at(ms));
  }
  /// The vehicles report together, ten times a second.
  void report(int first, int count, int rounds, std::size_t rsu = 0) {
    for (int round = 0; round < rounds; ++round) {
      for (int i = 0; i < count; ++i) {
        up(first + i, 150, 100 * round, rsu);
      }
    }
  }

  void run(int until_ms) {
    while (radio->advance(at(until_ms))) {
    }
    for (const std::size_t rsu : {0, 1}) {
      while (const auto delivery = radio->poll(rsu, at(until_ms))) {
        const Packet& packet = delivery->packet;
        arrivals.push_back({rsu, packet.vehicle, packet.link,
                            (delivery->due - kStart) / milliseconds(1),
                            Bytes(packet.bytes.begin(), packet.bytes.end())});
      }
    }
  }

  std::size_t dropped() const {
    std::size_t all = 0;
    for (const auto& [reason, count] : drops.all()) {
      all += count;
    }
    return all;
  }

  std::unique_ptr<Radio> radio;
  const Drops& drops = radio->drops(0);
  std::vector<Arrival> arrivals;
};

TEST(Sidelink, CarriesAPacketEachWayWithinTheWindow) {
  Air air({{"sidelink.window_ms", 20}});
  air.place(7, 1, 50, 50);
  air.radio->send({Direction::kUplink, 0, 7, 42, Bytes{1, 2, 3}}, at(0));
  air.radio->send({Direction::kDownlink, 0, 7, 43, Bytes{4}}, at(30));
  air.run(100);
  ASSERT_EQ(air.arrivals.size(), 2U);
  EXPECT_EQ(air.arrivals[0], (Arrival{0, 7, 42, air.arrivals[0].ms, {1, 2, 3}}));
  EXPECT_EQ(air.arrivals[1], (Arrival{0, 7, 43, air.arrivals[1].ms, {4}}));
  EXPECT_NEAR(air.arrivals[0].ms, 11.5, 9.5);
  EXPECT_NEAR(air.arrivals[1].ms, 41.5, 9.5);
}

TEST(Sidelink, StopsAtEachDeliveryAndWakesAHostUntilThen) {
  Air air;
  EXPECT_EQ(air.radio->next_deadline(0), kNever);
  air.radio->send({Direction::kUplink, 0, 1, 0, Bytes(10)}, kStart + microseconds(300));
  EXPECT_EQ(air.radio->next_deadline(1), kNever);
  EXPECT_EQ(air.radio->next_deadline(0), at(1));
  EXPECT_FALSE(air.radio->advance(at(1)));
  const Time due = air.radio->next_deadline(0);
  EXPECT_FALSE(air.radio->advance(due - microseconds(1)));
  EXPECT_TRUE(air.radio->advance(at(1000)));
  EXPECT_EQ(air.radio->poll(0, due).value().due, due);
  EXPECT_EQ(air.radio->next_deadline(0), kNever);
  EXPECT_FALSE(air.radio->advance(kNever));
}

TEST(Sidelink, APeriodicSenderKeepsItsSubframeForAboutASecond) {
  Air air;
  air.report(0, 1, 1000);
  air.run(101'000);
  int changes = 0;
  for (std::size_t i = 1; i < air.arrivals.size(); ++i) {
    changes += air.arrivals[i].ms - air.arrivals[i - 1].ms != 100 ? 1 : 0;
  }
  EXPECT_NEAR(changes, 100, 12);
}

TEST(Sidelink, AWholeJoinArrivesInOrderOverManySubframes) {
  Air air({{"sidelink.lifetime_ms", 1000}, {"sidelink.header_bytes", 60}});
  for (std::uint8_t i = 0; i < 15; ++i) {
    air.radio->send({Direction::kUplink, 0, 1, i, Bytes(1400, i)}, kStart);
  }
  air.run(1000);
  ASSERT_EQ(air.arrivals.size(), 15U);
  for (std::uint8_t i = 0; i < 15; ++i) {
    EXPECT_EQ(air.arrivals[i].bytes, Bytes(1400, i));
  }
  EXPECT_GT(air.arrivals.back().ms, 15 * 1460 / 874);
}

TEST(Sidelink, APacketNeedsAllItsParts) {
  // At this distance about half of the blocks that fill the band are decoded.
  const auto share = [](std::size_t size) {
    Air air({{"sidelink.shadowing_db", 0}});
    air.place(0, 1, 540, 540);
    for (int i = 0; i < 2000; ++i) {
      air.up(0, size, 500 * i);
    }
    air.run(1'000'000);
    EXPECT_EQ(air.arrivals.size() + air.drops[Drop::kLost], 2000U);
    return static_cast<double>(air.arrivals.size()) / 2000;
  };
  const double one_block = share(874);
  EXPECT_NEAR(one_block, 0.5, 0.1);
  EXPECT_NEAR(share(1400), one_block * share(1400 - 874), 0.04);
}

TEST(Sidelink, SmallPacketsShareABlockUnlessTheirHeadersFillIt) {
  const auto subframes = [](double header_bytes) {
    Air air({{"sidelink.header_bytes", header_bytes}});
    for (int vehicle = 0; vehicle < 10; ++vehicle) {
      air.down(vehicle, 80, 0);
    }
    air.run(200);
    EXPECT_EQ(air.arrivals.size(), 10U);
    std::set<std::int64_t> all;
    for (const Arrival& arrival : air.arrivals) {
      all.insert(arrival.ms);
    }
    return all.size();
  };
  EXPECT_EQ(subframes(0), 1U);
  EXPECT_EQ(subframes(60), 2U);
}

TEST(Sidelink, StalePacketsLeaveTheQueue) {
  Air air;
  for (int i = 0; i < 500; ++i) {
    air.up(1, 1400, 0);
  }
  air.radio->send({Direction::kUplink, 0, 1, 9, Bytes(100)}, at(110));
  air.run(1000);
  EXPECT_GT(air.drops[Drop::kStale], 400U);
  EXPECT_EQ(air.arrivals.size() + air.dropped(), 501U);
  EXPECT_LE(air.arrivals.at(air.arrivals.size() - 2).ms, 101);
  EXPECT_EQ(air.arrivals.back().link, 9U);
  EXPECT_EQ(air.radio->next_deadline(0), kNever);
}

TEST(Sidelink, BoundsEachSendersQueueAndThePacketSize) {
  Air air({{"queue_packets", 3}});
  for (int i = 0; i < 5; ++i) {
    air.up(1, 10, 0);
  }
  air.up(2, 0, 0);
  air.up(3, 1401, 0);
  air.run(200);
  EXPECT_EQ(air.arrivals.size(), 4U);
  EXPECT_EQ(air.drops[Drop::kQueueFull], 2U);
  EXPECT_EQ(air.drops[Drop::kOverMtu], 1U);
}

TEST(Sidelink, FollowsAVehicleAndDropsWhatItLeavesBehind) {
  Air air;
  air.radio->place(1, {1200, 0}, at(0));
  air.up(1, 100, 0);
  air.run(200);
  EXPECT_EQ(air.drops[Drop::kLost], 1U);
  air.radio->place(1, {100, 0}, at(200));
  air.up(1, 100, 200);
  air.up(1, 100, 1000);
  air.run(1001);
  air.radio->remove(1, at(1001));
  air.run(2000);
  EXPECT_EQ(air.arrivals.size(), 1U);
  EXPECT_EQ(air.drops[Drop::kLost], 2U);
  EXPECT_EQ(air.radio->next_deadline(0), kNever);
}

TEST(Sidelink, ABroadcastReachesAllWhoHearItAtOnce) {
  Air air({{"sidelink.shadowing_db", 0}});
  air.place(0, 3, -150, 150);
  air.place(3, 1, 310, 310);
  air.place(4, 1, 1200, 1200);
  air.down(kEveryVehicle, 1400, 0);
  air.run(200);
  ASSERT_EQ(air.arrivals.size(), 4U);
  for (std::uint64_t vehicle = 0; vehicle < 4; ++vehicle) {
    EXPECT_EQ(air.arrivals[vehicle], (Arrival{0, vehicle, 0, air.arrivals[0].ms, Bytes(1400)}));
  }
  EXPECT_EQ(air.dropped(), 0U);  // The last vehicle is out of range, so it was owed nothing.
}

TEST(Sidelink, ABroadcastCountsALossForEachVehicleInRange) {
  Air air({{"sidelink.power_dbm", -30}});
  air.place(0, 5, 200, 290);
  air.down(kEveryVehicle, 1400, 0);
  air.run(200);
  EXPECT_EQ(air.drops[Drop::kLost], 5U);
}

TEST(Sidelink, AnRsuMissesReportsOnlyWhileItSends) {
  const auto missed = [](int downlinks) {
    Air air;
    air.place(0, 100, -300, 300);
    air.report(0, 100, 20);
    for (int i = 0; i < downlinks; ++i) {
      air.down(0, 150, 20 * i);
    }
    air.run(3000);
    EXPECT_EQ(air.arrivals.size() + air.dropped(), 2000U + downlinks);
    return air.drops[Drop::kHalfDuplex];
  };
  EXPECT_EQ(missed(0), 0U);
  EXPECT_GT(missed(100), 20U);
}

TEST(Sidelink, SensingKeepsTwoHundredReportersApart) {
  Air air({{"sidelink.window_ms", 75}, {"sidelink.keep_probability", 0.8}});
  air.place(0, 200, -300, 300);
  air.report(0, 200, 300);
  air.run(20'000);
  air.arrivals.clear();
  air.run(30'000);
  // Chosen blindly among 300, a resource is free of the other 199 with a chance of 51%.
  const double share = static_cast<double>(air.arrivals.size()) / (200 * 100);
  std::printf("%.3f of the reports arrive\n", share);
  EXPECT_GT(share, 0.85);
}

TEST(Sidelink, AllRsusShareTheMedium) {
  const auto collisions = [](double second_at_m) {
    Air air({}, 1, second_at_m);
    air.place(0, 100, -300, 300);
    air.place(100, 300, second_at_m - 300, second_at_m + 300);
    air.report(0, 100, 30);
    air.report(100, 300, 30, 1);
    air.run(4000);
    return air.drops[Drop::kInterference];
  };
  EXPECT_GT(collisions(300), 2 * collisions(10'000));
}

TEST(Sidelink, BackgroundTakesTheAirAndIsNeverDelivered) {
  const auto collisions = [](const std::map<std::string, double>& changes) {
    Air air(changes);
    air.place(0, 100, -300, 300);
    air.report(0, 100, 30);
    air.run(4000);
    EXPECT_EQ(air.arrivals.size() + air.dropped(), 3000U);
    return air.drops[Drop::kInterference];
  };
  const auto some = collisions({{"background.rate_hz", 10}, {"background.bytes", 300}});
  EXPECT_GT(some, 2 * collisions({}));
  EXPECT_GT(collisions({{"background.rate_hz", 25}, {"background.bytes", 300}}), some);
}

TEST(Sidelink, TimedPacketsTakeTheSubchannelsThatTheirTimesNameAndNeverMeet) {
  Air air({{"sidelink.rsu_height_m", 5}, {"sidelink.shadowing_db", 0}});
  air.place(0, 200, -300, 300);
  for (std::uint64_t i = 0; i < 200; ++i) {
    air.radio->send({Direction::kUplink, 0, i, 0, Bytes(150), {}}, kStart + i * microseconds(250));
  }
  air.run(100);

  ASSERT_EQ(air.arrivals.size(), 200U);
  for (const Arrival& arrival : air.arrivals) {
    EXPECT_EQ(arrival.ms, arrival.vehicle / 4 + 2);
  }
  EXPECT_EQ(air.radio->busy(0), milliseconds(50));
  EXPECT_EQ(air.radio->busy(1), Duration::zero());
}

TEST(Sidelink, TwoThatAreTimedAlikeCollide) {
  Air air({{"sidelink.shadowing_db", 0}});
  air.place(0, 2, -200, 200);
  for (const std::uint64_t vehicle : {0, 1}) {
    air.radio->send({Direction::kUplink, 0, vehicle, 0, Bytes(150), {}}, kStart);
  }
  air.run(100);

  EXPECT_EQ(air.drops[Drop::kInterference], 2U);
}

TEST(Sidelink, AReportIsSentWithinTheWindowThatComesWithIt) {
  Air air;
  air.place(0, 20, -100, 100);
  for (int round = 0; round < 6; ++round) {
    for (std::uint64_t i = 0; i < 20; ++i) {
      air.radio->send({Direction::kUplink, 0, i, 0, Bytes(150), milliseconds(round < 3 ? 90 : 25)},
                      at(100 * round));
    }
  }
  air.run(600);

  std::array<std::int64_t, 2> latest{};
  for (const Arrival& arrival : air.arrivals) {
    latest.at(arrival.ms / 300) = std::max(latest.at(arrival.ms / 300), arrival.ms % 100);
  }
  EXPECT_GT(latest[0], 50);
  EXPECT_LE(latest[1], 26);
}

TEST(Sidelink, TheSeedDecidesTheDeliveriesAndTheHostsStepsDoNot) {
  const auto arrivals = [](std::uint64_t seed, int step_ms) {
    Air air({{"background.rate_hz", 3}, {"background.bytes", 1000}}, seed);
    air.place(0, 50, -500, 500);
    air.report(0, 50, 10);
    air.down(kEveryVehicle, 1400, 300);
    for (int ms = step_ms; ms <= 1400; ms += step_ms) {
      air.run(ms);
    }
    return air.arrivals;
  };
  EXPECT_EQ(arrivals(1, 1400), arrivals(1, 7));
  EXPECT_NE(arrivals(1, 1400), arrivals(2, 1400));
}

TEST(Sidelink, RefusesASettingOutOfRange) {
  const auto refusal = [](const std::string& key, double value) -> std::string {
    try {
      read_model(sidelink_keys({{key, value}}));
    } catch (const ConfigError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(refusal("sidelink.subchannels", 9), "link.sidelink.subchannels: 9 must be from 1 to 8");
  EXPECT_EQ(refusal("sidelink.period_ms", 150),
            "link.sidelink.period_ms: 150 must be a multiple of 100");
  EXPECT_EQ(refusal("sidelink.lifetime_ms", 99),
            "link.sidelink.lifetime_ms: 99 must be from 100 to 600000");
  EXPECT_EQ(refusal("background.rate_hz", 0), "link.background.rate_hz: 0 must be from 0.1 to 50");
  EXPECT_EQ(refusal("background.rate_hz", 10), "link.background.bytes is missing");
}

}  // namespace
}  // namespace cipherlane::radio
