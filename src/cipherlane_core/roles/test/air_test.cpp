// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// How vehicles share the air: slots, turns, overload, and what each may know.

#include <random>
#include <set>

#include "scene.hpp"

namespace cipherlane::roles {
namespace {

class Air : public Scene {
 protected:
  Air() {
    config.handshake.signature = &pq::find_signature("ml-dsa-44");  // quick to make keys for
    config.reporting.capacity = 200;
  }

  /// Packets collide, and a report takes `slot_us`.
  void collide(double slot_us) {
    radio::Traits& air = config.radio.channel;
    air.overhead_us = 300;
    air.slot_overhead_us = slot_us;
  }

  static Vehicles crowd(int size) {
    Vehicles vehicles;
    for (int i = 0; i < size; ++i) {
      vehicles[std::to_string(100 + i)] = i < size / 4 ? west(1) : east(1);
    }
    return vehicles;
  }

  /// When the round's reports were sent, in milliseconds from its start.
  std::vector<double> sent_in(int frame) const {
    std::vector<double> times;
    for (const ClosedRound& closed : bed.log.closed) {
      for (const CountedReport& report : closed.reports) {
        if (closed.round == round_of(frame)) {
          const Time start = config.reporting.start_of(closed.round);
          times.push_back((report.arrived_at - Testbed::kFlight - start) / 1.0ms);
        }
      }
    }
    return times;
  }

  /// When a vehicle first sends anything.
  void watch_first_packet() {
    bed.filter = [this](const Packet& packet) {
      if (packet.hop == Hop::kAir && packet.uplink) {
        first_packet = std::min(first_packet, bed.now());
      }
      return true;
    };
  }

  Time start_of(int frame) const { return config.reporting.start_of(round_of(frame)); }

  Time first_packet = kNever;
};

TEST_F(Air, EachVehicleSendsInASlotOfItsOwnAndNoneIsAskedAgain) {
  collide(10'000);
  start();
  drive(20, three);
  drain();

  EXPECT_EQ(sent_in(19), (std::vector<double>{0, 10, 20}));
  EXPECT_EQ(bed.fleet().counters().at("reports_repeated"), 0U);
  EXPECT_EQ(bed.rsu().drops().all().size(), 0U);
}

TEST_F(Air, TheLastVehicleMovesToTheSeatOfOneThatHasLeft) {
  collide(10'000);
  start();
  drive(10, three);
  drive(20, {{"a", west(1)}, {"c", west(1)}});
  drive(20, {{"a", west(1)}, {"c", west(1)}, {"d", west(1)}});
  drain();

  EXPECT_EQ(sent_in(25), (std::vector<double>{0, 10}));
  EXPECT_EQ(sent_in(49), (std::vector<double>{0, 10, 20}));
}

TEST_F(Air, OneBitmapAsksForAllThatWereLostAndTheyComeInSlots) {
  collide(1'000);
  config.handshake.suite = &pq::find_suite("none");
  start(8);
  int requests = 0;
  bed.filter = [&](const Packet& packet) {
    requests += packet.hop == Hop::kAir && type_of(packet) == Type::kMissing ? 1 : 0;
    return packet.hop != Hop::kAir ||
           (bed.now() != start_of(19) + 2ms && bed.now() != start_of(19) + 5ms);
  };
  drive(20, crowd(8));
  drain();

  EXPECT_EQ(sent_in(19), (std::vector<double>{0, 1, 3, 4, 6, 7, 20.2, 21.2}));
  EXPECT_EQ(requests, 1);
}

TEST_F(Air, NoLongPacketOfACrowdMeetsAnotherPacketOfAVehicle) {
  collide(300);
  config.radio.channel.bit_rate_mbps = 6;
  std::vector<std::tuple<Time, std::uint32_t, std::size_t>> sent;
  bed.filter = [&](const Packet& packet) {
    if (packet.hop == Hop::kAir && packet.uplink) {
      sent.emplace_back(bed.now(), Reader(ByteView(packet.bytes).subview(4)).u32(),
                        packet.bytes.size());
    }
    return true;
  };
  start(40);
  drive(40, crowd(40));
  drain();

  ASSERT_EQ(reporters_in(39), 40);
  Time busy_until;
  std::uint32_t holder = 0;
  int long_packets = 0;
  for (const auto& [time, link, bytes] : sent) {
    EXPECT_TRUE(time >= busy_until || link == holder) << bytes;
    if (bytes > 1000) {
      busy_until = std::max(busy_until, time) + config.radio.channel.airtime(bytes);
      holder = link;
      ++long_packets;
      // The next round's first slot is safe too.
      EXPECT_EQ(config.reporting.round_at(busy_until), config.reporting.round_at(time));
    }
  }
  EXPECT_GT(long_packets, 40 * 9);
}

TEST_F(Air, TwiceAsManyVehiclesAsSlotsAreHeardEquallyOftenAndAllAgainWhenHalfHaveGone) {
  config.radio.channel.overhead_us = 3'800;  // 20 slots
  config.radio.channel.mtu = 65'000;
  start(40);
  drive(140, crowd(40));
  drive(20, crowd(20));
  drain();

  int west_zone = 0;
  for (int frame = 120; frame < 140; ++frame) {
    ASSERT_EQ(reporters_in(frame), 20) << frame;
    west_zone += result_of(frame)->zones[0].count;
  }
  EXPECT_EQ(west_zone, 20 * 5);
  EXPECT_GT(bed.fleet().counters().at("reports_without_slot"), 400U);
  EXPECT_EQ(sent_in(159).size(), 20U);
  EXPECT_EQ(result_of(159)->zones[0].count, 5U);
}

TEST_F(Air, ReportsThatOutlastAPeriodGetACohortInEveryFewRounds) {
  config.reporting.min_cohort = 3;
  config.reporting.deadline = 5s;
  config.radio.channel.overhead_us = 200'000;
  const Slots slots = Slots::of(config);

  EXPECT_EQ(slots.stride, 8U);
  EXPECT_EQ(slots.most, 3U);
  EXPECT_EQ(slots.of_seat(2, {3, 3}, 16), 2U);
  EXPECT_EQ(slots.of_seat(2, {3, 3}, 17), std::nullopt);
}

TEST_F(Air, AVehicleThatAppearsSendsNothingSoonerAndIsCountedInThatRound) {
  start();
  drive(5, Vehicles{});
  watch_first_packet();
  drive(5, {{"a", west(10)}});
  drain();

  EXPECT_EQ(first_packet, start_of(5));
  EXPECT_EQ(reporters_in(5), 1);
}

TEST_F(Air, AVehicleJoinsWhenItsVelocityBringsItInRangeWithinASecond) {
  start();
  watch_first_packet();
  // It is 1 s from the range in frame 20, and then stops short of it.
  drive(40, [](int frame) {
    return Vehicles{{"a", {{-159.0 + 2 * std::min(frame, 25), 0}, frame <= 25 ? 20.0 : 0.0}}};
  });
  drain();

  EXPECT_EQ(first_packet, start_of(20));
  EXPECT_EQ(events(Step::kJoined).size(), 1U);
  EXPECT_EQ(events(Step::kLeft).size(), 1U);
  EXPECT_TRUE(bed.log.results.empty());
}

TEST_F(Air, AVehicleThatWillTurnTowardsTheRsuDoesNotKnowItYet) {
  start();
  watch_first_packet();
  drive(20, [](int frame) {
    return Vehicles{
        {"a", {frame < 15 ? Point{-101, 2.0 * frame - 28} : Point{-129.0 + 2 * frame, 0}, 20}}};
  });
  drain();

  EXPECT_EQ(first_packet, start_of(15));
}

TEST_F(Air, AVehicleSendsNoPadThatItWillNotNeedAndOneThatStaysDoes) {
  config.sites[0].zones.resize(16, config.sites[0].zones[0]);  // 64 reports a pad
  start();
  drive(70, [](int frame) { return Vehicles{{"passes", {{-120.0 + 4 * frame, 0}, 40}}}; });
  drain();
  EXPECT_EQ(bed.fleet().counters().at("pads_sent"), 1U);

  // This one stops before it is through, and misses no round for that.
  drive(100, [](int frame) {
    return Vehicles{
        {"stops", {{-120.0 + 4 * std::min(frame - 88, 50), 0}, frame < 138 ? 40.0 : 0}}};
  });
  drain();
  for (int frame = 93; frame < 188; ++frame) {
    EXPECT_EQ(reporters_in(frame), 1) << frame;
  }
}

TEST_F(Air, EachVehicleFetchesTheHeKeyForItself) {
  start_roadside();
  FleetKeys fleet = keys().fleet({3});
  fleet.he_keys.clear();
  bed.start_fleet(config, fleet);
  drive(1, three);
  drain();

  EXPECT_EQ(reporters_in(0), 3);
  EXPECT_GT(bed.fleet().counters().at("downlink_bytes"),
            3 * config.he_parameters().public_key_bytes);
}

TEST_F(Air, AVehicleLearnsNothingFromABroadcastThatOnlyOthersHeard) {
  start();
  bed.filter = [&](Packet& packet) {
    packet.heard_by = "a";
    return true;
  };
  drive(20, three);
  drain();

  EXPECT_EQ(result_of(19)->sums, (he::Values{1, 100, 0, 0}));
}

TEST_F(Air, WhatTheRsuBroadcastsDoesNotDependOnTheZones) {
  config.handshake.suite = &pq::find_suite("none");
  config.reporting.min_cohort = 10;  // so that there is no advisory
  collide(1'000);
  const auto heard = [&](const Vehicles& vehicles) {
    std::vector<std::pair<Duration, std::size_t>> broadcasts;
    const Time from = bed.now();
    start(3);
    bed.filter = [&](const Packet& packet) {
      if (packet.hop == Hop::kAir) {
        broadcasts.emplace_back(bed.now() - from, packet.bytes.size());
      }
      return true;
    };
    drive(20, vehicles);
    drain();
    bed.filter = nullptr;
    return broadcasts;
  };
  const auto first = heard({{"a", west(1)}, {"b", west(2)}, {"c", west(3)}});
  EXPECT_EQ(heard({{"a", east(30)}, {"b", west(0)}, {"c", east(9)}}), first);
  EXPECT_GT(first.size(), 60U);
}

/// Each broadcast comes again later, or with a byte changed.
class Forgery : public Air, public ::testing::WithParamInterface<const char*> {};

TEST_P(Forgery, OrAReplayOfABroadcastChangesNoResultAndNoAdvisory) {
  config.handshake.suite = &pq::find_suite(GetParam());
  std::mt19937 random(3);
  std::vector<Packet> broadcasts;
  int reports = 0;
  bed.filter = [&](const Packet& packet) {
    if (packet.hop == Hop::kAir && is_broadcast(packet)) {
      broadcasts.push_back(packet);
    }
    // Some reports are lost, so that there are bitmaps too.
    return packet.hop != Hop::kAir || !packet.uplink || bed.now() < start_of(0) ||
           packet.bytes.size() != footprint(config).report.bytes || ++reports % 7 != 0;
  };
  start(8);
  drive(60, [&](int frame) {
    for (Packet packet : broadcasts) {
      bed.inject(packet);
      packet.bytes[random() % packet.bytes.size()] ^= 1U << (random() % 8);
      bed.inject(packet);
    }
    Vehicles vehicles = {{"a", west(frame)}, {"b", west(frame)}};
    if (frame >= 40) {
      vehicles["late"] = west(frame);
    }
    return vehicles;
  });
  drain();

  for (int frame = 0; frame < 60; ++frame) {
    EXPECT_EQ(reporters_in(frame), frame < 40 ? 2 : 3) << frame;
  }
  // The one that came late takes no advisory that was sent before it came.
  EXPECT_GT(bed.log.advisories.size(), 10U);
  EXPECT_TRUE(std::is_sorted(bed.log.advisories.begin(), bed.log.advisories.end(),
                             [](const auto& a, const auto& b) { return a.round < b.round; }));
  for (const Advisory& advisory : bed.log.advisories) {
    EXPECT_DOUBLE_EQ(advisory.speed_mps[0], static_cast<double>(advisory.round - round_of(0)));
  }
  EXPECT_GT(bed.fleet().drops()[link::Drop::kReplayed], 100U);
}

INSTANTIATE_TEST_SUITE_P(, Forgery, ::testing::Values("default", "none"));

/// Under the suite `none` a checksum is the tag, so the test can say all that a holder of the group
/// key could.
TEST_F(Air, AVehicleThatForgesSeatsAndBitmapsMakesNoSumWrong) {
  config.handshake.suite = &pq::find_suite("none");
  config.radio.channel.overhead_us = 1'000;
  start();
  drive(15, three);
  Drops unused;
  link::Context context(tune(config, Hop::kAir).sealed, unused);
  link::Endpoint forger(context, link::kEveryLink, nullptr, 1U << 30U);
  const auto forge = [&](const Bytes& message) {
    Bytes heartbeat;
    compose(heartbeat, session::Type::kHeartbeat).i64(0).i64(to_ns(bed.now())).raw(message);
    forger.send(heartbeat, {}, bed.now());
    WorkTimes times(stopwatch);
    bed.inject({Hop::kAir, false, forger.poll_packet(bed.now(), times)->to_bytes()});
  };
  Seating seating{UINT32_MAX, {60, 60}, {}};
  for (const SentReport& report : bed.log.sent.back().reports) {
    seating.moves.push_back({report.link, 50 + static_cast<std::uint32_t>(seating.moves.size())});
  }
  forge(seating.encode());
  for (int i = 0; i < 10; ++i) {
    bed.run_for(60ms);
    forge(Missing{config.reporting.round_at(bed.now()), 4, Bytes(8, 0xFF)}.encode());
    bed.run_for(40ms);
  }

  // The fixture checks every sum.
  EXPECT_GT(bed.fleet().counters().at("reports_repeated"), 10U);
  EXPECT_EQ(bed.log.results.back().sums, (he::Values{2, 300, 1, 50}));

  // Slots that lie days ahead are refused, and the RSU's own broadcasts are soon heard again.
  forge(Seating{UINT32_MAX, {UINT32_MAX, UINT32_MAX}, {}}.encode());
  for (int i = 0; i < 30; ++i, bed.run_for(100ms)) {
    bed.fleet().handle_sample("a", west(1), bed.now());
  }
  EXPECT_EQ(bed.fleet().drops()[session::Drop::kMalformedMessage], 3U);
  const ClosedRound& last = bed.log.closed.back();
  EXPECT_EQ(last.reports.at(0).arrived_at,
            config.reporting.start_of(last.round) + Testbed::kFlight);
}

}  // namespace
}  // namespace cipherlane::roles
