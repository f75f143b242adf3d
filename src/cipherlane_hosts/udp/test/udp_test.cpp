// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <csignal>
#include <ctime>

#include "cipherlane/test_support/sockets.hpp"
#include "cipherlane/test_support/stations.hpp"
#include "cipherlane/udp/recorder_loop.hpp"
#include "cipherlane/udp/udp_host.hpp"

namespace cipherlane::udp {
namespace {

using stations::Medium;
using stations::Route;
using test_support::await_packets;
using test_support::listen_on_loopback;

/// The test plays the hub and every other role, from inside the station's calls.
class UdpTest : public testing::Test {
 protected:
  UdpTest() {
    port_of(0) = tmc.local().port();
    port_of(1) = listen_on_loopback().local().port();
  }

  std::uint16_t& port_of(std::size_t index) {
    return settings.stations[index].listens->address.port;
  }

  UdpHost make_host(std::string_view name) {
    return {settings, settings.station(name), bus::Connection::dial(path)};
  }

  /// Has the host take the proof of its address, with a packet that the test's station never sees.
  net::UdpSocket dial_rsu(UdpHost& host) {
    net::UdpSocket socket =
        net::UdpSocket::dial(net::Endpoint::resolve("127.0.0.1", port_of(1)), test_support::kBurst);
    send_now(socket, "CL and a packet");
    struct Proven {};
    test_support::Script proving;
    test_support::ScriptedStation stand_in{proving};
    proving.deadline = host.now();
    proving.on_timeout = [&] {
      for (const net::Datagram& datagram : socket.receive()) {
        net::answer_challenge(socket, datagram.bytes);
      }
      socket.flush();
      proving.deadline = host.now();
    };
    proving.on_packet = [](Route, ByteView) { throw Proven(); };
    EXPECT_THROW(host.run(stand_in, waiter), Proven);
    return socket;
  }

  static void send_now(net::UdpSocket& socket, std::string_view text) {
    socket.send(bytes_of(text));
    socket.flush();
  }

  void serve() {
    hub.serve([&](const bus::Frame& frame) {
      heard[std::string(frame.topic)].push_back(frame.payload.to_bytes());
    });
  }

  template <typename Record>
  Record last_heard(std::string_view topic) {
    serve();
    return records::from_cdr<Record>(heard.at(std::string(topic)).back()).value();
  }

  process::Waiter waiter;
  test_support::ScratchFolder scratch;
  std::filesystem::path path = scratch / "bus";
  bus::Hub hub{path};
  std::map<std::string, std::vector<Bytes>> heard;
  stations::Settings settings = test_support::two_rsus();
  net::UdpSocket tmc = listen_on_loopback();
  test_support::Script script;
  test_support::ScriptedStation station{script};
};

TEST_F(UdpTest, AnRsuAnswersOverTheAirDialsTheTmcAndRecordsOnlyTheAir) {
  settings.record_fragments = true;
  UdpHost host = make_host("North St");
  net::UdpSocket vehicle = dial_rsu(host);
  send_now(vehicle, "report");
  script.on_packet = [&](Route route, ByteView /*packet*/) {
    EXPECT_EQ(route.medium, Medium::kAir);
    host.send(route, bytes_of("ack"));
    host.send({Medium::kBackhaul, 0}, bytes_of("sum"));
    std::raise(SIGTERM);
  };
  host.run(station, waiter);

  EXPECT_EQ(await_packets(vehicle).at(0).bytes.to_text(), "ack");
  EXPECT_EQ(await_packets(tmc).at(0).bytes.to_text(), "sum");
  const auto uplink = last_heard<records::Fragment>("/cipherlane/rsu/north/uplink");
  const auto downlink = last_heard<records::Fragment>("/cipherlane/rsu/north/downlink");
  EXPECT_EQ(ByteView(uplink.data).to_text(), "report");
  EXPECT_EQ(ByteView(downlink.data).to_text(), "ack");
  EXPECT_EQ(uplink.peer, downlink.peer);
  EXPECT_EQ(heard.count(std::string(records::RoleStatus::kTopic)), 0U);
}

TEST_F(UdpTest, ABroadcastReachesEveryDialerAndIsRecordedOnce) {
  settings.record_fragments = true;
  UdpHost host = make_host("North St");
  net::UdpSocket fleet = dial_rsu(host);
  net::UdpSocket guest = dial_rsu(host);
  send_now(fleet, "first");
  send_now(guest, "second");
  script.on_packet = [&](Route /*route*/, ByteView packet) {
    if (packet.to_text() == "second") {
      host.send({Medium::kAir, stations::kEveryPeer}, bytes_of("beacon"));
      std::raise(SIGTERM);
    }
  };
  host.run(station, waiter);

  EXPECT_EQ(await_packets(fleet).at(0).bytes.to_text(), "beacon");
  EXPECT_EQ(await_packets(guest).at(0).bytes.to_text(), "beacon");
  const std::string topic = "/cipherlane/rsu/north/downlink";
  EXPECT_EQ(last_heard<records::Fragment>(topic).peer, UINT64_MAX);
  EXPECT_EQ(heard[topic].size(), 1U);
}

TEST_F(UdpTest, AFleetGetsTrafficFromTheBusAndKnowsEachRsuByItsIndex) {
  net::UdpSocket north = listen_on_loopback();
  net::UdpSocket south = listen_on_loopback();
  port_of(1) = north.local().port();
  port_of(2) = south.local().port();
  UdpHost host = make_host("fleet");

  script.deadline = host.now();
  script.on_timeout = [&] {
    serve();  // takes the subscription
    hub.publish({records::TrafficFrame::kTopic, Time(), bytes_of("frame")});
    serve();
  };
  script.on_frame = [&](ByteView cdr) {
    host.send({Medium::kAir, 1}, cdr);
    script.deadline = host.now();
    script.on_timeout = [&] {
      const net::Datagram report = await_packets(south).at(0);
      south.send_to(report.from, report.bytes);
      south.flush();
    };
  };
  std::string echo;
  script.on_packet = [&](Route route, ByteView packet) {
    echo = std::string(packet.to_text()) + " from " + std::to_string(route.peer);
    hub.begin_closing();
  };
  host.run(station, waiter);
  EXPECT_EQ(echo, "frame from 1");
}

TEST_F(UdpTest, PacketsThatAreWaitingAreReadBeforeATimerFires) {
  UdpHost host = make_host("North St");
  net::UdpSocket vehicle = dial_rsu(host);
  for (int i = 0; i < 100; ++i) {
    send_now(vehicle, "report");
  }
  int packets = 0;
  int packets_at_timeout = 0;
  script.deadline = host.now();
  script.on_packet = [&](Route, ByteView) { ++packets; };
  script.on_timeout = [&] {
    packets_at_timeout = packets;
    hub.begin_closing();
  };
  host.run(station, waiter);
  EXPECT_EQ(packets_at_timeout, 100);
}

TEST_F(UdpTest, AFloodHoldsATimerOffForOneBurstAtMost) {
  UdpHost host = make_host("North St");
  net::UdpSocket vehicle = dial_rsu(host);
  for (int i = 0; i < 64; ++i) {
    send_now(vehicle, "flood");
  }
  std::size_t packets = 0;
  std::size_t packets_at_timeout = SIZE_MAX;
  script.deadline = host.now();
  script.on_packet = [&](Route, ByteView) {
    if (++packets < 10 * settings.burst_packets) {
      send_now(vehicle, "flood");
    }
  };
  script.on_timeout = [&] {
    packets_at_timeout = packets;
    hub.begin_closing();
  };
  host.run(station, waiter);
  EXPECT_LE(packets_at_timeout, settings.burst_packets);
}

TEST_F(UdpTest, CostlyPacketsHoldATimerOffForOneBatchAtMost) {
  UdpHost host = make_host("North St");
  net::UdpSocket vehicle = dial_rsu(host);
  for (int i = 0; i < 100; ++i) {
    send_now(vehicle, "handshake");
  }
  std::size_t packets = 0;
  script.deadline = host.now();
  script.on_packet = [&](Route, ByteView) {
    ++packets;
    for (const std::clock_t done = std::clock() + CLOCKS_PER_SEC / 500; std::clock() < done;) {
    }
  };
  script.on_timeout = [&] {
    EXPECT_EQ(packets, net::UdpSocket::kReceiveBatch);
    hub.begin_closing();
  };
  host.run(station, waiter);
}

TEST_F(UdpTest, ATimerNeverFiresEarly) {
  port_of(0) = 0;
  UdpHost host = make_host("tmc");
  const Time deadline = script.deadline = host.now() + std::chrono::milliseconds(3);
  Time fired{};
  script.on_timeout = [&] {
    fired = host.now();
    hub.begin_closing();
  };
  host.run(station, waiter);
  EXPECT_GE(fired, deadline);
}

TEST_F(UdpTest, WhenTheBusEndsTheStationFinishesAndTheHostReportsItsOwnDrops) {
  UdpHost host = make_host("North St");
  hub.begin_closing();
  script.on_finish = [&] {
    host.send({Medium::kAir, 99}, bytes_of("to nobody"));
    host.record("/too/large", Bytes(bus::Connection::kMaxQueuedBytes + 1));
  };
  host.run(station, waiter);

  const records::RoleStatus expected{
      "socket", "North St", false, {}, {{"bus_full", 1}, {"socket_unknown_peer", 1}}};
  EXPECT_EQ(records::to_cdr(last_heard<records::RoleStatus>(records::RoleStatus::kTopic)),
            records::to_cdr(expected));
}

TEST_F(UdpTest, TheRecorderDrainsTheBusBeforeItClosesTheBag) {
  {
    bus::Connection role = bus::Connection::dial(path);
    for (std::uint64_t round = 0; round < 1000; ++round) {
      role.send({records::TrafficClock::kTopic, time_from_ns(7),
                 records::to_cdr(records::TrafficClock{round, 0})});
    }
    role.send({records::ZoneResults::kTopic, Time(), bytes_of("malformed")});
    role.flush();
    ASSERT_TRUE(role.flushed());
  }
  std::raise(SIGINT);
  std::vector<pollfd> nothing;
  waiter.wait(nothing, kNever);
  recording::BagWriter bag(scratch / "bag");
  run_recorder(settings, {}, hub, bag, waiter);

  const auto clocks = test_support::read_topic(scratch / "bag", records::TrafficClock::kTopic);
  ASSERT_EQ(clocks.size(), 1000U);
  EXPECT_EQ(clocks.back().time, time_from_ns(7));
  const auto statuses = test_support::read_topic(scratch / "bag", records::RoleStatus::kTopic);
  EXPECT_EQ(records::from_cdr<records::RoleStatus>(statuses.at(0).cdr).value().drops.at(0).name,
            "record_malformed");
  EXPECT_TRUE(std::filesystem::exists(scratch / "bag/metadata.yaml"));
}

}  // namespace
}  // namespace cipherlane::udp
