// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "../src/makers.hpp"
#include "../src/role_settings.hpp"
#include "cipherlane/base/codec.hpp"
#include "cipherlane/link/packet.hpp"
#include "cipherlane/stations/factory.hpp"
#include "cipherlane/test_support/errors.hpp"
#include "cipherlane/test_support/files.hpp"
#include "cipherlane/test_support/scenario.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using Notes = std::vector<std::string>;

constexpr Time kStart{1'000'000s};

std::string at(Time time) { return "@" + std::to_string((time - kStart) / 1us); }

/// A radio reads only the header.
Bytes packet_of(std::uint32_t link) {
  Bytes packet;
  Writer(packet).u8('C').u8('L').u8(link::kWireVersion).u8(0).u32(link);
  packet.resize(50);
  return packet;
}

/// Delivers each packet after 100 µs, but like ns-3 says so only in `advance`.
struct Air final : radio::Radio {
  Air() : Radio(2) {}

  void place(std::uint64_t vehicle, radio::Position /*position*/, Time /*now*/) override {
    placed.insert(vehicle);
  }
  void remove(std::uint64_t vehicle, Time /*now*/) override { placed.erase(vehicle); }
  void send(const radio::Packet& packet, Time now) override {
    EXPECT_GE(now, reached);
    sent.push_back((packet.vehicle == radio::kEveryVehicle  ? "all"
                    : packet.vehicle == vehicle_number("a") ? "a"
                                                            : "b") +
                   at(now));
    flights.emplace(now + 100us, std::pair(packet, packet.bytes.to_bytes()));
  }
  bool advance(Time until) override {
    work();
    if (flights.empty() || flights.begin()->first > until) {
      reached = std::max(reached, until);
      return false;
    }
    const auto flight = flights.extract(flights.begin());
    reached = flight.key();
    radio::Packet packet = flight.mapped().first;
    packet.bytes = flight.mapped().second;
    for (const std::uint64_t vehicle :
         packet.vehicle == radio::kEveryVehicle ? placed : std::set{packet.vehicle}) {
      packet.vehicle = vehicle;
      deliver(packet, reached);
    }
    return true;
  }
  Duration busy(std::size_t rsu) const override { return rsu * 7us; }

  std::function<void()> work = [] {};
  Time reached;
  std::set<std::uint64_t> placed;
  std::multimap<Time, std::pair<radio::Packet, Bytes>> flights;
  Notes sent;
};

/// Vehicles that do what a test has planned for them, and note what they are given.
struct Cars final : FleetStation {
  explicit Cars(Host& its_host) : host(its_host) {}

  void send_at(Time time, const std::string& vehicle, std::size_t rsu, std::uint32_t link) {
    plan.emplace(time, [=] {
      host.switch_sender(vehicle);
      host.send({Medium::kAir, rsu}, packet_of(link));
    });
  }

  void handle_packet(Route route, ByteView /*packet*/) override {
    notes.push_back("from " + std::to_string(route.peer) + at(host.now()));
  }
  void handle_broadcast(std::size_t site, ByteView /*packet*/, std::string_view by) override {
    notes.push_back(std::string(by) + " hears " + std::to_string(site) + at(host.now()));
    send_at(host.now() + 300us, std::string(by), site, 1);
  }
  void handle_frame(ByteView /*cdr*/) override { notes.push_back("frame" + at(host.now())); }
  void handle_sample(std::string_view /*vehicle*/, const Sample& /*sample*/) override {}
  void handle_timeout() override { plan.extract(plan.begin()).mapped()(); }
  Time next_deadline() const override { return plan.empty() ? kNever : plan.begin()->first; }
  void finish() override {}

  Host& host;
  std::multimap<Time, std::function<void()>> plan;
  Notes notes;
};

class FleetWithRadio : public ::testing::Test, public Host {
 protected:
  FleetWithRadio() {
    settings.rsus = {{"north", "north"}, {"south", "south"}};
    settings.start_radio = [this] { return std::unique_ptr<radio::Radio>(air = new Air); };
    start(settings.station("fleet"));
  }

  void start(const StationSettings& entry) {
    const auto make = [this](const Settings&, const StationSettings&, Host& host) {
      return std::unique_ptr<FleetStation>(cars = new Cars(host));
    };
    station = make_with_radio(make, settings, entry, *this);
  }

  void wake_at(Duration since_start) {
    time = kStart + since_start;
    station->handle_timeout();
  }

  std::map<std::string, std::uint64_t> totals_of(const std::string& name) {
    station->finish();
    std::map<std::string, std::uint64_t> totals;
    for (const auto& list : {statuses.at(name).counters, statuses.at(name).drops}) {
      for (const records::Counter& counter : list) {
        totals[counter.name] = counter.value;
      }
    }
    return totals;
  }

  Time now() override { return time; }
  bool simulated() const override { return virtual_time; }
  void send(Route route, ByteView /*packet*/) override {
    sent.push_back("to " + std::to_string(route.peer) + at(time));
  }
  void record(std::string_view /*topic*/, ByteView cdr) override {
    const auto status = records::from_cdr<records::RoleStatus>(cdr).value();
    EXPECT_EQ(status.role, "radio");
    statuses[status.name] = status;
  }
  void log(Level /*level*/, std::string_view text) override { logged.emplace_back(text); }
  Stopwatch& stopwatch() override { return untimed; }

  test_support::ScratchFolder scratch;
  Settings settings = test_support::load_scenario(scratch / "scenario.yaml", {});
  Time time = kStart;
  bool virtual_time = false;
  Stopwatch untimed;
  Notes sent;
  Notes logged;
  std::map<std::string, records::RoleStatus> statuses;
  Air* air = nullptr;
  Cars* cars = nullptr;
  std::unique_ptr<FleetStation> station;
};

TEST_F(FleetWithRadio, ALateWakeUpKeepsTheSlotsApart) {
  cars->send_at(kStart + 300us, "a", 0, 1);
  cars->send_at(kStart + 600us, "b", 1, 2);
  cars->send_at(kStart + 9ms, "a", 0, 1);
  wake_at(5ms);
  EXPECT_EQ(air->sent, (Notes{"a@300", "b@600"}));
  EXPECT_EQ(sent, (Notes{"to 0@5000", "to 1@5000"}));
  EXPECT_EQ(logged, Notes{});
}

TEST_F(FleetWithRadio, AVehicleTimesItsTurnFromTheArrivalOfABroadcast) {
  cars->host.moved("a", radio::Position{});
  station->handle_packet({Medium::kAir, 1}, packet_of(link::kEveryLink));
  time += 5ms;
  station->handle_frame({});
  EXPECT_EQ(cars->notes, (Notes{"a hears 1@100", "frame@5000"}));
  EXPECT_EQ(air->sent, (Notes{"all@0", "a@400"}));
}

TEST_F(FleetWithRadio, AnAnswerGoesToTheVehicleThatUsedItsLinkAtThatRsu) {
  cars->send_at(kStart, "a", 0, 5);
  cars->send_at(kStart, "b", 1, 5);
  wake_at(1ms);
  station->handle_packet({Medium::kAir, 1}, packet_of(5));
  station->handle_packet({Medium::kAir, 0}, packet_of(5));
  station->handle_packet({Medium::kAir, 0}, packet_of(6));
  station->handle_packet({Medium::kAir, 0}, bytes_of("not ours"));
  wake_at(2ms);
  EXPECT_EQ(air->sent, (Notes{"a@0", "b@0", "b@1000", "a@1000"}));
  EXPECT_EQ(cars->notes, (Notes{"from 1@1100", "from 0@1100"}));
  EXPECT_EQ(totals_of("north")["unknown_link"], 1U);
  EXPECT_EQ(statuses["north"].drops.size(), 2U);
}

TEST_F(FleetWithRadio, OnlyALinkThatHasLongBeenSilentIsForgotten) {
  for (std::uint32_t link = 2; link < 140'000; ++link) {
    cars->host.send({Medium::kAir, 0}, packet_of(link % 1000 == 0 ? 1 : link));
  }
  station->handle_packet({Medium::kAir, 0}, packet_of(1));
  station->handle_packet({Medium::kAir, 0}, packet_of(100'001));
  EXPECT_EQ(totals_of("north")["unknown_link"], 0U);
  station->handle_packet({Medium::kAir, 0}, packet_of(2));
  EXPECT_EQ(totals_of("north")["unknown_link"], 1U);
}

TEST_F(FleetWithRadio, AVehicleThatHasGoneHearsNothingAndLeavesTheAirAfterItsLastPacket) {
  for (const char* vehicle : {"a", "b"}) {
    cars->host.moved(vehicle, radio::Position{});
    cars->host.moved(vehicle, std::nullopt);
  }
  station->handle_packet({Medium::kAir, 0}, packet_of(link::kEveryLink));
  wake_at(50ms);
  EXPECT_EQ(cars->notes, Notes{});
  EXPECT_EQ(air->placed.size(), 2U);
  cars->host.moved("b", radio::Position{});
  wake_at(100ms);
  EXPECT_EQ(air->placed, std::set{vehicle_number("b")});
}

TEST_F(FleetWithRadio, InASimulationEachDeliveryComesAtItsOwnTime) {
  virtual_time = true;
  cars->send_at(kStart, "a", 1, 1);
  wake_at(0ms);
  EXPECT_FALSE(station->look_ahead(kStart + 99us));
  EXPECT_TRUE(station->look_ahead(kStart + 1s));
  ASSERT_EQ(station->next_deadline(), kStart + 100us);
  wake_at(100us);
  EXPECT_EQ(sent, Notes{"to 1@100"});
}

TEST_F(FleetWithRadio, InASimulationABusyVehicleSendsWhenItsProcessorIsDone) {
  virtual_time = true;
  cars->plan.emplace(kStart, [&] {
    time += 2ms;
    cars->host.send({Medium::kAir, 0}, packet_of(1));
  });
  wake_at(0ms);
  EXPECT_EQ(air->sent, Notes{"b@2000"});
}

TEST_F(FleetWithRadio, FallingBehindIsCountedAndSaidOnce) {
  cars->send_at(kStart, "a", 1, 1);
  cars->send_at(kStart + 1ms, "a", 1, 1);
  wake_at(50ms);
  EXPECT_EQ(totals_of("south")["late_packets"], 2U);
  EXPECT_EQ(totals_of("north")["late_packets"], 0U);
  ASSERT_EQ(logged.size(), 1U);
  EXPECT_EQ(logged[0].find("the radio is 49 ms behind real time"), 0U);
}

TEST_F(FleetWithRadio, ASlowRadioGivesTheHostATurnAndAfterAStallSkipsAhead) {
  cars->plan.emplace(kStart, [&] { time += 10ms; });
  cars->send_at(kStart + 1ms, "a", 0, 1);
  wake_at(2ms);
  EXPECT_EQ(air->sent, Notes{});
  EXPECT_LT(station->next_deadline(), time);
  wake_at(3s);
  EXPECT_EQ(air->sent, Notes{"a@3000000"});
}

TEST_F(FleetWithRadio, ARadioThatIsFarBehindCatchesUpInStridesAndTheTimersStillRun) {
  air->work = [&] { time += 10ms; };
  cars->send_at(kStart, "a", 0, 1);
  wake_at(3s);
  EXPECT_LT(air->reached, kStart + 100ms);
  for (int turn = 0; turn < 200 && air->sent.empty(); ++turn) {
    ASSERT_LT(station->next_deadline(), time);
    station->handle_timeout();
  }
  EXPECT_EQ(air->sent, Notes{"a@3000000"});
}

TEST_F(FleetWithRadio, EachRsuHasAStatusAndAGuestHasItsOwn) {
  EXPECT_EQ(totals_of("south")["busy_us"], 7U);
  start({"ego", Role::kVehicle, "vehicle"});
  EXPECT_EQ(totals_of("ego@south")["busy_us"], 7U);
}

TEST_F(FleetWithRadio, AnRsuCannotRunTheVehiclesRadioApart) {
  auto roles = std::make_shared<RoleSettings>(*settings.roles);
  roles->radio.side = radio::Side::kVehicles;
  settings.roles = roles;
  EXPECT_TRUE(
      test_support::refuses("runs with the vehicles", [&] { make_radio(settings, 0, *this); }));
}

}  // namespace
}  // namespace cipherlane::stations
