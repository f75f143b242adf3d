// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include "cipherlane/net/peers.hpp"
#include "cipherlane/net/udp_socket.hpp"
#include "cipherlane/test_support/errors.hpp"
#include "cipherlane/test_support/sockets.hpp"

namespace cipherlane::net {
namespace {

using test_support::await_packets;
using test_support::kBurst;
using test_support::listen_on_loopback;
using test_support::refuses;

Endpoint loopback(std::uint16_t port) { return Endpoint::resolve("127.0.0.1", port); }

void expect_a_reply_to_reach_the_dialer(UdpSocket listener) {
  UdpSocket dialer = UdpSocket::dial(listener.local(), kBurst);
  EXPECT_TRUE(dialer.local().is_loopback());
  dialer.send(bytes_of("ping"));
  dialer.flush();

  const Datagram ping = await_packets(listener).at(0);
  EXPECT_EQ(ping.bytes.to_text(), "ping");
  EXPECT_EQ(ping.from, dialer.local());
  listener.send_to(ping.from, bytes_of("pong"));
  listener.flush();
  EXPECT_EQ(await_packets(dialer).at(0).bytes.to_text(), "pong");
}

TEST(Endpoint, ResolvesNamesAndAddressesOfBothFamilies) {
  EXPECT_EQ(Endpoint::resolve("localhost", 80).to_string(), "127.0.0.1:80");
  EXPECT_EQ(Endpoint::resolve("::1", 80).to_string(), "[::1]:80");
  EXPECT_EQ(Endpoint::resolve("[::1]", 80), Endpoint::resolve("::1", 80));
  EXPECT_FALSE(Endpoint::resolve("192.0.2.1", 80).is_loopback());
  EXPECT_TRUE(refuses("cannot find the host ''", [] { Endpoint::resolve("", 80); }));
}

TEST(Peers, AFullTableForgetsTheLongestSilentAndNeverReusesItsNumber) {
  Peers peers(2);
  const std::uint64_t first = peers.number_of(loopback(1), Time());
  const std::uint64_t second = peers.number_of(loopback(2), Time());
  EXPECT_EQ(peers.number_of(loopback(1), Time()), first);
  EXPECT_GT(peers.number_of(loopback(3), Time()), second);

  EXPECT_EQ(peers.size(), 2U);
  EXPECT_EQ(*peers.address_of(first), loopback(1));
  EXPECT_EQ(peers.address_of(second), nullptr);
}

TEST(Peers, ABroadcastGoesOnceToEachAddressThatWasHeardLately) {
  Peers peers;
  const Time later = Time() + Peers::kAudienceFor + Duration(1);
  for (const std::uint16_t port : {1, 2}) {
    peers.number_of(loopback(port), Time());
  }
  for (const std::uint16_t port : {1, 3, 3}) {
    peers.number_of(loopback(port), later);
  }
  std::vector<int> ports;
  peers.broadcast(later, [&](const Endpoint& address) { ports.push_back(address.port()); });
  EXPECT_EQ(ports, (std::vector<int>{3, 1}));
}

TEST(UdpSocket, AReplyReachesTheDialerOverIpv4) {
  expect_a_reply_to_reach_the_dialer(listen_on_loopback());
}

TEST(UdpSocket, AReplyReachesTheDialerOverIpv6) {
  std::optional<UdpSocket> listener;
  try {
    listener = UdpSocket::listen(Endpoint::resolve("::1", 0), kBurst);
  } catch (const ConfigError& error) {
    GTEST_SKIP() << "this machine has no IPv6: " << error.what();
  }
  expect_a_reply_to_reach_the_dialer(std::move(*listener));
}

TEST(UdpSocket, FullBatchesLeaveWithoutAFlushAndKeepTheirOrder) {
  UdpSocket listener = listen_on_loopback();
  UdpSocket dialer = UdpSocket::dial(listener.local(), kBurst);
  constexpr std::size_t kCount = 9 * UdpSocket::kSendBatch;
  for (std::size_t size = 0; size < kCount; ++size) {
    dialer.send(Bytes(size));
  }
  for (std::size_t size = 0; size < kCount;) {
    for (const Datagram& datagram : await_packets(listener)) {
      EXPECT_EQ(datagram.bytes.size(), size++);
    }
  }
}

TEST(UdpSocket, ABufferThatIsEnoughDrawsNoWarningThoughMoreWasAskedFor) {
  EXPECT_FALSE(listen_on_loopback({100'000, 1400, 4096}).buffer_warning());
}

TEST(UdpSocket, APortInUseIsNamed) {
  const UdpSocket first = listen_on_loopback();
  EXPECT_TRUE(refuses(first.local().to_string() + ": the port is in use",
                      [&] { UdpSocket::listen(first.local(), kBurst); }));
}

TEST(UdpSocket, AListenerThatStartsLateCostsNoLaterPacket) {
  const Endpoint address = listen_on_loopback().local();
  UdpSocket dialer = UdpSocket::dial(address, kBurst);
  dialer.send(bytes_of("too early"));
  dialer.flush();
  test_support::await({{dialer.fd(), 0, 0}});  // for the refusal

  UdpSocket listener = UdpSocket::listen(address, kBurst);
  dialer.send(bytes_of("in time"));
  dialer.flush();
  EXPECT_EQ(await_packets(listener).at(0).bytes.to_text(), "in time");
  EXPECT_TRUE(dialer.drops().all().empty());
}

TEST(UdpSocket, APacketThatTheKernelRefusesIsCountedAndTheRestStillGo) {
  UdpSocket listener = listen_on_loopback();
  UdpSocket dialer = UdpSocket::dial(listener.local(), kBurst);
  dialer.send(Bytes(70'000));
  dialer.send(Bytes(65'000));
  dialer.flush();
  EXPECT_EQ(await_packets(listener).at(0).bytes.size(), 65'000U);
  EXPECT_EQ(dialer.drops()[SocketDrop::kSendFailed], 1U);
}

TEST(UdpSocket, HoldsTheBurstThatItWasSizedForAndCountsWhatOverflows) {
  constexpr Burst kSmall = {50, 1400};
  UdpSocket listener = listen_on_loopback(kSmall);
  UdpSocket dialer = UdpSocket::dial(listener.local(), kBurst);
  constexpr std::size_t kSent = 400;
  for (std::size_t i = 0; i < kSent; ++i) {
    dialer.send(Bytes(kSmall.mtu));
  }
  std::size_t received = 0;
  while (received + listener.drops()[SocketDrop::kReceiveOverflow] < kSent) {
    received += await_packets(listener).size();
  }
  EXPECT_GE(received, kSmall.packets);
  EXPECT_LT(received, kSent);
  EXPECT_EQ(listener.drops()[SocketDrop::kReceiveOverflow], kSent - received);
}

}  // namespace
}  // namespace cipherlane::net
