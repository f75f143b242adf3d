// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>
#include <sstream>
#include <tuple>

#include "cipherlane/stations/radio_keys.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using radio::Direction;
using radio::Drop;
using testing::IsSubstring;

constexpr Time kStart = time_from_ns(946'684'800'000'000'000);

YAML::Node link_of(const std::string& radio) {
  YAML::Node link = YAML::Load(R"(
    {mtu: 1400, queue_packets: 1024, lte: {power_dbm: 23, lifetime_ms: 80},
     ieee80211p: {bit_rate_mbps: 6, power_dbm: 23, sensitivity_dbm: -85, rsu_height_m: 5,
                  retries: 0, lifetime_ms: 80, expected_loss: 0.05}})");
  link["radio"] = radio;
  return link;
}

template <typename Call>
std::string error_of(Call call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

struct Arrival {
  std::size_t rsu;
  Direction direction;
  std::uint64_t vehicle;
  Bytes bytes;
  Time due;

  bool operator==(const Arrival& other) const {
    return std::tie(rsu, vehicle, due) == std::tie(other.rsu, other.vehicle, other.due);
  }
};

/// Two RSUs 200 m apart.
struct Air {
  explicit Air(const YAML::Node& link, std::uint64_t seed = 1)
      : radio(read_radio(link).start({{{0, 0}, 300, seed}, {{200, 0}, 300, seed + 1}})) {
    radio->advance(now);
  }

  void up(std::uint64_t vehicle, const Bytes& bytes = Bytes(100), std::size_t rsu = 0) {
    radio->send({Direction::kUplink, rsu, vehicle, 0, bytes}, now);
  }
  void down(std::uint64_t vehicle, const Bytes& bytes = Bytes(100), std::size_t rsu = 0) {
    radio->send({Direction::kDownlink, rsu, vehicle, 0, bytes}, now);
  }

  /// The default is long enough for every packet to arrive or to be counted as lost.
  std::vector<Arrival> run(Duration span = 600ms) {
    std::vector<Arrival> arrivals;
    now += span;
    while (radio->advance(now)) {
      for (const std::size_t rsu : {0, 1}) {
        while (const auto delivery = radio->poll(rsu, now)) {
          const radio::Packet& packet = delivery->packet;
          arrivals.push_back(
              {rsu, packet.direction, packet.vehicle, packet.bytes.to_bytes(), delivery->due});
        }
      }
    }
    return arrivals;
  }

  /// How many of 200 packets arrive, which vehicle 1 sends 2 ms apart.
  std::size_t delivered_of_200() {
    std::size_t count = 0;
    for (int i = 0; i < 200; ++i) {
      up(1);
      count += run(2ms).size();
    }
    return count + run().size();
  }

  std::unique_ptr<radio::Radio> radio;
  const Drops& drops = radio->drops(0);
  Time now = kStart;
};

class Ns3 : public testing::Test {
 protected:
  void SetUp() override {
    std::istringstream path(std::getenv("PATH"));
    for (std::string folder; std::getline(path, folder, ':');) {
      if (access((folder + "/cipherlane_ns3").c_str(), X_OK) == 0) {
        return;
      }
    }
    GTEST_SKIP() << "cipherlane_ns3 is not on PATH";
  }

  YAML::Node wifi = link_of("80211p");
};

class EachRadio : public Ns3, public testing::WithParamInterface<const char*> {
 protected:
  YAML::Node link = link_of(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Ns3, EachRadio, testing::Values("80211p", "lte"));

TEST_P(EachRadio, CarriesTheBytesBothWaysForEachRsu) {
  Air air(link);
  air.radio->place(7, {100, 0}, air.now);
  air.run(100ms);
  const Bytes small = {1, 2, 3};
  const Bytes full(1400, 9);
  air.up(7, small, 1);
  std::vector<Arrival> arrivals = air.run(50ms);
  air.down(7, full, 0);
  arrivals.push_back(air.run(50ms).at(0));

  ASSERT_EQ(arrivals.size(), 2U);
  EXPECT_EQ(
      std::tie(arrivals[0].rsu, arrivals[0].direction, arrivals[0].vehicle, arrivals[0].bytes),
      std::make_tuple(1U, Direction::kUplink, 7U, small));
  EXPECT_EQ(
      std::tie(arrivals[1].rsu, arrivals[1].direction, arrivals[1].vehicle, arrivals[1].bytes),
      std::make_tuple(0U, Direction::kDownlink, 7U, full));
  air.down(7, Bytes(1401));
  EXPECT_EQ(air.drops[Drop::kOverMtu], 1U);
}

TEST_P(EachRadio, ABroadcastReachesEachVehicleNearby) {
  Air air(link);
  air.radio->place(1, {-50, 0}, air.now);
  air.radio->place(2, {0, 150}, air.now);
  air.radio->place(3, {1200, 0}, air.now);
  air.run(100ms);
  air.down(radio::kEveryVehicle);
  std::multiset<std::uint64_t> hearers;
  for (const Arrival& arrival : air.run()) {
    hearers.insert(arrival.vehicle);
  }
  EXPECT_EQ(hearers, (std::multiset<std::uint64_t>{1, 2}));
  EXPECT_TRUE(air.drops.all().empty());
}

TEST_P(EachRadio, AVehicleThatHasLeftHearsNothingAndItsSuccessorDoes) {
  Air air(link);
  air.radio->place(1, {50, 0}, air.now);
  air.run(100ms);
  air.radio->remove(1, air.now);
  air.down(1);
  EXPECT_TRUE(air.run().empty());
  EXPECT_EQ(air.drops[Drop::kLost], 1U);

  // They are enough for one of them to get the device of the first.
  for (std::uint64_t vehicle = 2; vehicle < 12; ++vehicle) {
    air.radio->place(vehicle, {50, 0}, air.now);
  }
  air.run(100ms);
  air.down(radio::kEveryVehicle);
  EXPECT_EQ(air.run(50ms).size(), 10U);
}

TEST_P(EachRadio, AVehicleThatWasNeverPlacedIsBesideItsRsu) {
  Air air(link);
  air.run(100ms);
  air.up(5);
  EXPECT_EQ(air.run(50ms).size(), 1U);
  air.down(5);
  EXPECT_EQ(air.run(50ms).size(), 1U);
}

TEST_F(Ns3, AVehicleThatWasNeverPlacedLeavesWhenItFallsSilent) {
  Air air(wifi);
  air.up(5);
  air.run(6s);
  air.down(5);
  EXPECT_TRUE(air.run().empty());
}

TEST_F(Ns3, AFrameTakesTheAirtimeOfTheStandard) {
  Air air(wifi);
  air.radio->place(1, {30, 0}, air.now);
  air.run(10ms);
  const Time sent = air.now;
  air.up(1, Bytes(1000));
  EXPECT_EQ(air.radio->next_deadline(0), sent + 1ms);
  // 1066 bytes and 22 bits take 1425 us, after a preamble of 40 us. The frame is filled up to whole
  // symbols of 8 us, and starts at the next slot of 13 us.
  const Duration delay = air.run().at(0).due - sent;
  EXPECT_GE(delay, 1465us);
  EXPECT_LE(delay, 1465us + 8us + 13us);
  EXPECT_EQ(air.radio->next_deadline(0), kNever);
}

TEST_F(Ns3, TheAirIsBusyAtAnRsuWhileItSendsOrHears) {
  Air air(wifi);
  air.radio->place(1, {-300, 0}, air.now);
  air.up(1, Bytes(1000));
  air.run(10ms);
  air.down(1, Bytes(1000));
  air.run(10ms);
  // It takes 4 us to notice a frame, and ns-3's frames are 4 us shorter than the standard's.
  EXPECT_GE(air.radio->busy(0), 2 * 1472us - 12us);
  EXPECT_LE(air.radio->busy(0), 2 * 1472us);
}

TEST_F(Ns3, TheUplinkOfLteIsBusyForAsLongAsItsBytesTake) {
  Air air(link_of("lte"));
  air.radio->place(1, {50, 0}, air.now);
  air.run(400ms);
  for (int i = 0; i < 100; ++i) {
    air.up(1, Bytes(1400));
  }
  air.run(200ms);
  EXPECT_GE(air.radio->busy(0), 31ms);  // at 36 Mbit/s
  EXPECT_LE(air.radio->busy(0), 45ms);
}

TEST_F(Ns3, HiddenVehiclesThatKeepToThePlannedTimesDoNotCollide) {
  const radio::Traits burst = read_radio(wifi).traits;
  radio::Traits slot = burst;
  slot.overhead_us = burst.slot_overhead_us;
  Air air(wifi);
  for (std::uint64_t vehicle = 0; vehicle < 4; ++vehicle) {
    air.radio->place(1 + vehicle, {vehicle < 2 ? -220.0 : 220.0, 0}, air.now);
  }
  air.run(10ms);
  std::size_t delivered = 0;
  for (std::uint64_t turn = 0; turn < 200; ++turn) {
    air.up(1 + turn % 4, Bytes(81));
    delivered += air.run(slot.airtime(81)).size();
  }
  for (std::uint64_t turn = 0; turn < 20; ++turn) {
    for (int i = 0; i < 10; ++i) {
      air.up(1 + turn % 4, Bytes(1400));
    }
    delivered += air.run(burst.airtime(14'000, 10)).size();
  }
  EXPECT_EQ(delivered, 400U);
}

TEST_F(Ns3, AdvanceStopsAtTheFirstDeliverySoThatItCanBeAnswered) {
  Air air(wifi);
  air.up(1);
  ASSERT_TRUE(air.radio->advance(kNever));
  const Time heard = air.now = air.radio->poll(0, kNever).value().due;
  air.down(1);
  EXPECT_LT(air.run().at(0).due - heard, 1ms);
  EXPECT_FALSE(air.radio->advance(kNever));
}

TEST_F(Ns3, DeliveryFollowsAVehicleAsItMoves) {
  Air air(wifi);
  air.radio->place(1, {-300, 0}, air.now);
  EXPECT_GE(air.delivered_of_200(), 198U);
  air.radio->place(1, {-550, 0}, air.now);
  EXPECT_NEAR(air.delivered_of_200(), 100, 30);
  for (const double x : {-1100.0, -5000.0, std::numeric_limits<double>::quiet_NaN()}) {
    air.radio->place(1, {x, 0}, air.now);
    const std::uint64_t lost = air.drops[Drop::kLost];
    EXPECT_EQ(air.delivered_of_200(), 0U);
    EXPECT_EQ(air.drops[Drop::kLost] - lost, 200U);
  }
}

TEST_F(Ns3, PacketsForTwoRsusCollideAndRetriesSaveThem) {
  for (const int retries : {0, 6}) {
    wifi["ieee80211p"]["retries"] = retries;
    Air air(wifi);
    air.radio->place(1, {100, 5}, air.now);
    air.radio->place(2, {100, -5}, air.now);
    std::size_t delivered = 0;
    for (int i = 0; i < 50; ++i) {
      air.up(1, Bytes(100), 0);
      air.up(2, Bytes(100), 1);
      delivered += air.run(20ms).size();
    }
    EXPECT_TRUE(retries == 0 ? delivered < 50 : delivered == 100) << delivered;
  }
}

TEST_F(Ns3, AQueueDropsWhatDoesNotFitAndWhatIsStale) {
  wifi["queue_packets"] = 60;
  Air air(wifi);
  for (int i = 0; i < 100; ++i) {
    air.up(1, Bytes(1400));
  }
  const std::vector<Arrival> arrivals = air.run();
  EXPECT_LT(arrivals.at(arrivals.size() - 1).due - kStart, 83ms);
  EXPECT_EQ(air.drops[Drop::kQueueFull], 40U);
  EXPECT_EQ(air.drops[Drop::kStale], 60 - arrivals.size());
}

TEST_F(Ns3, BackgroundTakesTheAirButIsNeverDelivered) {
  wifi["background"] = YAML::Load("{rate_hz: 50, bytes: 1000}");
  Air air(wifi);
  air.radio->place(1, {-280, 0}, air.now);
  for (std::uint64_t hidden = 2; hidden < 6; ++hidden) {
    air.radio->place(hidden, {250, 0}, air.now);
  }
  EXPECT_NEAR(air.delivered_of_200(), 140, 30);  // They send for 29% of the time.
  for (std::uint64_t hidden = 2; hidden < 6; ++hidden) {
    air.radio->remove(hidden, air.now);
  }
  EXPECT_NEAR(air.delivered_of_200(), 200, 2);
}

TEST_F(Ns3, BackgroundDelaysTheUplinkOfLte) {
  const auto time_for_burst = [](const YAML::Node& link) {
    Air air(link);
    for (std::uint64_t vehicle = 1; vehicle < 9; ++vehicle) {
      air.radio->place(vehicle, {50, 0}, air.now);
    }
    air.run(400ms);
    for (int i = 0; i < 100; ++i) {
      air.up(1, Bytes(1400));
    }
    return air.run(200ms).at(99).due - kStart;
  };
  YAML::Node busy = link_of("lte");
  busy["background"] = YAML::Load("{rate_hz: 50, bytes: 2000}");
  EXPECT_GT(time_for_burst(busy), time_for_burst(link_of("lte")) + 2ms);
}

TEST_F(Ns3, TheSeedDecidesTheDeliveries) {
  const auto deliveries = [&](std::uint64_t seed) {
    Air air(wifi, seed);
    air.radio->place(1, {-550, 0}, air.now);
    for (int i = 0; i < 50; ++i) {
      air.up(1);
    }
    return air.run();
  };
  EXPECT_TRUE(deliveries(1) == deliveries(1));
  EXPECT_FALSE(deliveries(1) == deliveries(2));
}

TEST(Ns3Keys, AreRefusedByName) {
  YAML::Node link = link_of("80211p");
  link["ieee80211p"]["bit_rate_mbps"] = 7;
  EXPECT_PRED_FORMAT2(IsSubstring, "link.ieee80211p.bit_rate_mbps: 7 must be 3, 4.5, 6,",
                      error_of([&] { read_radio(link); }));
  link["radio"] = "lte";
  link["mtu"] = 9000;
  EXPECT_EQ(error_of([&] { read_radio(link); }), "link.mtu: 9000 must be from 256 to 2268");
}

/// PATH has one folder, in which a script may stand in for the program.
class BrokenNs3 : public testing::Test {
 protected:
  BrokenNs3() {
    std::filesystem::create_directory(folder_);
    setenv("PATH", folder_.c_str(), 1);
  }
  ~BrokenNs3() override {
    setenv("PATH", path_.c_str(), 1);
    std::filesystem::remove_all(folder_);
  }

  void install(const std::string& script) {
    std::ofstream(folder_ / "cipherlane_ns3") << "#!/bin/sh\n" << script << '\n';
    std::filesystem::permissions(folder_ / "cipherlane_ns3", std::filesystem::perms::owner_all);
  }

  static std::string failure() {
    return error_of([] {
      Air air(link_of("80211p"));
      air.up(1);
      air.run();
    });
  }

 private:
  std::string path_ = std::getenv("PATH");
  std::filesystem::path folder_ = testing::TempDir() + "ns3-" + std::to_string(getpid());
};

TEST_F(BrokenNs3, AMissingProgramIsNamedWithWhatToDo) {
  EXPECT_PRED_FORMAT2(IsSubstring, "cannot start cipherlane_ns3 (No such file", failure());
  EXPECT_PRED_FORMAT2(IsSubstring, "link.radio: sidelink", failure());
}

TEST_F(BrokenNs3, AProgramThatDiesIsAnError) {
  install("exit 127");
  EXPECT_EQ(failure(), "cipherlane_ns3 exited with status 127 before the run was over");
  install("echo cipherlane_ns3 2; read line; kill -USR1 $$");
  EXPECT_PRED_FORMAT2(IsSubstring, "was ended by signal 10", failure());
}

TEST_F(BrokenNs3, WhatItSaysWronglyIsQuoted) {
  install("echo cipherlane_ns3 9");
  EXPECT_PRED_FORMAT2(IsSubstring, "began with 'cipherlane_ns3 9'", failure());
  install("echo cipherlane_ns3 2; read line; echo error no modem is left");
  EXPECT_EQ(failure(), "cipherlane_ns3: no modem is left");
  install("echo cipherlane_ns3 2; read line; echo at noon");
  EXPECT_EQ(failure(), "cipherlane_ns3 answered 'at noon'");
  install("echo cipherlane_ns3 2; read line; echo busy 5 rsu2");
  EXPECT_EQ(failure(), "cipherlane_ns3 answered 'busy 5 rsu2'");
}

}  // namespace
}  // namespace cipherlane::stations
