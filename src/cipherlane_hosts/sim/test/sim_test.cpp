// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <fcntl.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>

#include "cipherlane/bus/frame.hpp"
#include "cipherlane/sim/run.hpp"
#include "cipherlane/test_support/errors.hpp"
#include "cipherlane/test_support/stations.hpp"

namespace cipherlane::sim {
namespace {

using namespace std::chrono_literals;
using records::TrafficClock;
using records::TrafficFrame;
using stations::Host;
using stations::Medium;
using stations::Route;
using test_support::refuses;
using Notes = std::vector<std::string>;

struct Role : test_support::Script {
  std::unique_ptr<stations::FleetStation> make(Host& its_host) {
    host = &its_host;
    return std::make_unique<test_support::ScriptedStation>(*this);
  }
  /// Takes 1 ms.
  Duration work() const {
    host->stopwatch().start();
    return host->stopwatch().stop(Work::kAdd);
  }
  void send(Medium medium, std::uint64_t peer, std::string_view text) const {
    host->send({medium, peer}, bytes_of(text));
  }

  Host* host = nullptr;
};

class SimTest : public testing::Test {
 protected:
  /// Notes the role's time in milliseconds since the epoch.
  void note(const Role& role, std::string_view what) {
    notes.push_back(std::string(what) + "@" + std::to_string((role.host->now() - kEpoch) / 1ms));
  }

  void simulate(Stopwatch* clock = nullptr) {
    recording::Recorder recorder(settings, {}, memory, kEpoch);
    const auto sink = [&](std::string_view topic, Time time, ByteView cdr) {
      recorder.handle_record(topic, time, cdr);
    };
    Simulation simulation(settings, make, sink, clock);
    while (simulation.step(kEpoch + 1s)) {
    }
  }

  template <typename Record>
  void add_input(std::uint64_t round) {
    bus::append_frame(input, {Record::kTopic, Time(), records::to_cdr(Record{round})});
  }

  void run_input(const std::string& bag_name = "bag") {
    std::ofstream(scratch / "input") << ByteView(input).to_text();
    const net::Descriptor fd(open((scratch / "input").c_str(), O_RDONLY));
    process::Waiter waiter;
    recording::BagWriter bag(scratch / bag_name);
    run(settings, make, {}, fd.get(), bag, waiter);
  }

  stations::Settings settings = test_support::two_rsus();
  Role fleet;
  std::array<Role, 2> rsus;
  Role tmc;
  MakeStation make = [&](const stations::StationSettings& station, Host& host) {
    const std::array<Role*, 4> roles = {&tmc, &rsus.at(0), &rsus.at(1), &fleet};
    return roles.at(&station - settings.stations.data())->make(host);
  };
  Notes notes;
  test_support::MemoryBag memory;
  test_support::ScratchFolder scratch;
  Bytes input;
};

TEST_F(SimTest, AClocksReadingTakesThePlaceOfTheCostTable) {
  struct Clock final : Stopwatch {
    void start() override { reading = 7ms; }
    Duration stop(Work /*work*/) override { return reading; }
    Duration reading{};
  } clock;
  Time after_work;
  tmc.deadline = kEpoch + 10ms;
  tmc.on_timeout = [&] {
    EXPECT_EQ(tmc.work(), 7ms);
    after_work = tmc.host->now();
  };
  simulate(&clock);
  EXPECT_EQ(after_work, kEpoch + 17ms);
}

TEST_F(SimTest, APacketGoesToTheTmcAndBackDelayedOnlyByWork) {
  settings.record_fragments = true;
  fleet.deadline = kEpoch + 10ms;
  fleet.on_timeout = [&] { fleet.send(Medium::kAir, 1, "report"); };
  Route vehicle;
  rsus[1].on_packet = [&](Route route, ByteView packet) {
    EXPECT_EQ(rsus[1].work(), 1ms);
    const bool up = route.medium == Medium::kAir;
    vehicle = up ? route : vehicle;
    rsus[1].host->send(up ? Route{Medium::kBackhaul, 0} : vehicle, packet);
  };
  tmc.on_packet = [&](Route route, ByteView /*packet*/) {
    note(tmc, "tmc");
    tmc.work();
    tmc.host->send(route, bytes_of("advice"));
  };
  fleet.on_packet = [&](Route route, ByteView packet) {
    note(fleet, std::string(packet.to_text()) + std::to_string(route.peer));
  };
  simulate();

  EXPECT_EQ(notes, (Notes{"tmc@11", "advice1@13"}));
  EXPECT_EQ(memory["/cipherlane/rsu/south/uplink"].size(), 1U);
  EXPECT_EQ(memory["/cipherlane/rsu/south/downlink"].at(0).time, kEpoch + 13ms);
}

TEST_F(SimTest, VehiclesWorkSideBySideButQueueAtTheirRsu) {
  fleet.deadline = kEpoch;
  fleet.on_timeout = [&] {
    for (const std::uint32_t vehicle : {0, 5, 2}) {
      fleet.host->switch_processor(vehicle);
      fleet.work();
      fleet.send(Medium::kAir, 0, std::to_string(vehicle));
    }
    fleet.send(Medium::kAir, 1, "elsewhere");
  };
  for (Role& rsu : rsus) {
    rsu.on_packet = [this, &rsu](Route, ByteView packet) {
      note(rsu, packet.to_text());
      rsu.work();
    };
  }
  simulate();
  EXPECT_EQ(notes, (Notes{"0@1", "5@2", "2@3", "elsewhere@1"}));
}

TEST_F(SimTest, AVehicleStaysBusyAcrossEventsWhileTheFleetKeepsTheEventsTime) {
  fleet.deadline = kEpoch;
  fleet.on_timeout = [&] {
    note(fleet, "fleet");
    fleet.host->switch_processor(3);
    note(fleet, "vehicle");
    fleet.work();
    fleet.work();
    fleet.deadline = notes.size() == 2 ? kEpoch + 1ms : notes.size() == 4 ? kEpoch + 9ms : kNever;
  };
  simulate();
  EXPECT_EQ(notes, (Notes{"fleet@0", "vehicle@0", "fleet@1", "vehicle@2", "fleet@9", "vehicle@9"}));
}

TEST_F(SimTest, ATimerFollowsItsDeadlineAndComesAfterThePacketsOfItsInstant) {
  fleet.deadline = kEpoch + 5ms;
  fleet.on_timeout = [&] {
    fleet.send(Medium::kAir, 0, "postpone");
    fleet.send(Medium::kAir, 1, "hasten");
    fleet.send(Medium::kAir, 1, "last");
  };
  for (Role& rsu : rsus) {
    rsu.deadline = kEpoch + 20ms;
    rsu.on_timeout = [this, &rsu] { note(rsu, "timer"); };
    rsu.on_packet = [this, &rsu](Route, ByteView packet) {
      note(rsu, packet.to_text());
      rsu.deadline = packet.to_text() == "postpone" ? kEpoch + 30ms : kEpoch;
    };
  }
  simulate();
  EXPECT_EQ(notes, (Notes{"postpone@5", "hasten@5", "last@5", "timer@5", "timer@30"}));
}

TEST_F(SimTest, ABroadcastReachesTheFleetOnceAndIsRecordedAsOne) {
  settings.record_fragments = true;
  rsus[1].deadline = kEpoch + 5ms;
  rsus[1].on_timeout = [&] { rsus[1].send(Medium::kAir, stations::kEveryPeer, "beacon"); };
  fleet.on_packet = [&](Route route, ByteView packet) {
    note(fleet, std::string(packet.to_text()) + std::to_string(route.peer));
  };
  simulate();

  EXPECT_EQ(notes, Notes{"beacon1@5"});
  const auto& recorded = memory["/cipherlane/rsu/south/downlink"];
  ASSERT_EQ(recorded.size(), 1U);
  EXPECT_EQ(records::from_cdr<records::Fragment>(recorded[0].cdr)->peer, UINT64_MAX);
}

TEST_F(SimTest, TheFleetLooksAheadToTheNextEventOnlyAndIsWokenForWhatItFinds) {
  rsus[0].deadline = kEpoch + 5ms;
  rsus[0].on_timeout = [&] { note(rsus[0], "rsu"); };
  fleet.on_timeout = [&] { note(fleet, "delivery"); };
  fleet.on_look_ahead = [&](Time horizon) {
    notes.push_back("until " + std::to_string((horizon - kEpoch) / 1ms));
    fleet.deadline = notes.size() == 1 ? kEpoch + 3ms : kNever;
    return notes.size() == 1;
  };
  simulate();
  EXPECT_EQ(notes, (Notes{"until 5", "delivery@3", "until 5", "rsu@5", "until 1000"}));
}

TEST_F(SimTest, ADeadlineThatNeverMovesIsAnErrorAndNotAHang) {
  tmc.deadline = kEpoch;
  tmc.on_timeout = [&] { tmc.deadline = kEpoch; };
  EXPECT_TRUE(refuses<std::logic_error>("never moves on", [&] { simulate(); }));
}

TEST_F(SimTest, AMissingCostIsNamed) {
  settings.costs.erase("verify");
  EXPECT_TRUE(refuses("derived.costs_us.verify", [&] { simulate(); }));
}

TEST_F(SimTest, FramesAreRenumberedHandedOverAheadAndRecorded) {
  settings.period = 400ms;  // The first round to start after 2.5 s starts at 2.8 s.
  for (const std::uint64_t round : {0, 1}) {
    add_input<TrafficFrame>(round);
    add_input<TrafficClock>(round);
  }
  fleet.on_frame = [&](ByteView cdr) {
    const auto round = static_cast<std::int64_t>(records::from_cdr<TrafficFrame>(cdr)->round);
    note(fleet, "for " + std::to_string((Time(round * settings.period) - kEpoch) / 1ms));
  };
  tmc.on_finish = [&] { note(tmc, "end"); };
  run_input();

  EXPECT_EQ(notes, (Notes{"for 2800@1800", "for 3200@3000", "end@4480"}));
  const auto clocks = test_support::read_topic(scratch / "bag", TrafficClock::kTopic);
  ASSERT_EQ(clocks.size(), 2U);
  EXPECT_EQ(clocks[0].time, kEpoch + 1800ms);
  EXPECT_EQ(records::from_cdr<TrafficClock>(clocks[0].cdr)->round, 946684800ULL * 10 / 4 + 7);
}

TEST_F(SimTest, BadInputIsNamedAndWhatCameBeforeItIsKept) {
  const std::vector<std::pair<std::string, std::function<void()>>> faults = {
      {"middle of a frame", [&] { input.push_back(1); }},
      {"not a stream of bus frames", [&] { input.resize(input.size() + 4, 0xFF); }},
      {"jumps from round 0 to 100001", [&] { add_input<TrafficClock>(100'001); }},
      {"has the topic", [&] { bus::append_frame(input, {"/other", Time(), {}}); }},
      {"malformed", [&] { bus::append_frame(input, {TrafficFrame::kTopic, Time(), {}}); }},
  };
  for (const auto& fault : faults) {
    const std::string& words = fault.first;
    input.clear();
    add_input<TrafficFrame>(0);
    fault.second();
    EXPECT_TRUE(refuses(words, [&] { run_input(words); }));
    EXPECT_EQ(test_support::read_topic(scratch / words, TrafficFrame::kTopic).size(), 1U);
  }
}

TEST_F(SimTest, ASignalEndsABusyRunWithAWholeBag) {
  add_input<TrafficFrame>(100'000);
  tmc.deadline = kEpoch;
  tmc.on_timeout = [&] {
    if (tmc.host->now() == kEpoch) {
      std::raise(SIGINT);
    }
    tmc.deadline = tmc.host->now() + 1us;
  };
  fleet.on_frame = [&](ByteView) { notes.emplace_back("frame"); };
  fleet.on_finish = [&] { notes.emplace_back("end"); };
  run_input();
  EXPECT_EQ(notes, Notes{"end"});
  EXPECT_TRUE(std::filesystem::exists(scratch / "bag/metadata.yaml"));
}

}  // namespace
}  // namespace cipherlane::sim
