// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "support.hpp"

namespace cipherlane::link {
namespace {

using Messages = std::vector<Bytes>;

constexpr SendOptions kBulk{Priority::kBulk};

TEST(Endpoint, SendsWhatItPlansAtEverySizeAroundTheMtu) {
  Config config = test_config(Recovery::kFec, 0.1);
  config.mtu = 256;
  End a(config, 1);
  End b(config, 1);
  for (std::size_t size = 0; size < 700; ++size) {
    const Bytes message = message_of(size);
    const Transmission sent = a.endpoint.send(message, {}, kStart);
    const Packets packets = a.drain();
    std::size_t bytes = 0;
    for (const Bytes& packet : packets) {
      ASSERT_LE(packet.size(), config.mtu);
      bytes += packet.size();
    }
    ASSERT_EQ(sent.packets, packets.size());
    ASSERT_EQ(sent.packets == 1, size <= 256 - 29);
    ASSERT_EQ(sent.bytes, bytes);
    ASSERT_EQ(plan_transmission(config, size, 16).bytes, bytes);
    b.receive_all(packets);
    ASSERT_EQ(std::exchange(b.messages, {}), Messages{message});
  }
}

TEST(Endpoint, NeverAcknowledgesOrKeepsAOnePacketMessage) {
  End a(test_config(Recovery::kFecNack, 0.3));
  End b(test_config(Recovery::kFecNack, 0.3));
  b.receive_all(a.send(message_of(50), {Priority::kUrgent, kStart + seconds(1)}));
  EXPECT_EQ(b.messages.size(), 1U);
  EXPECT_EQ(a.endpoint.next_deadline(), kNever);
  EXPECT_EQ(b.endpoint.next_deadline(), kNever);
}

TEST(Endpoint, RefusesEveryFlippedBitAndEveryCut) {
  for (const std::uint8_t key : {0, 1}) {
    End b(test_config(), key);
    const Bytes packet = End(test_config(), key).send(message_of(20)).at(0);
    for (std::size_t bit = 0; bit < 8 * packet.size(); ++bit) {
      Bytes flipped = packet;
      flipped[bit / 8] ^= static_cast<std::uint8_t>(1 << (bit % 8));
      EXPECT_FALSE(b.receive(flipped));
    }
    EXPECT_EQ(b.drops[key == 0 ? Drop::kBadChecksum : Drop::kBadTag], 8 * (packet.size() - 8));
    EXPECT_EQ(b.drops[Drop::kMisdirected], 33U);  // the link id, and the bit that makes it open
    for (std::size_t size = 0; size < packet.size(); ++size) {
      EXPECT_FALSE(b.receive({packet.data(), size}));
    }
    EXPECT_TRUE(b.receive(packet));
    EXPECT_EQ(b.messages.size(), 1U);
  }
}

TEST(Endpoint, AForgedFragmentCannotSpoilASealedReassembly) {
  End b(test_config(), 1);
  const Packets real = End(test_config(), 1).send(message_of(5000, 1));
  const Packets other_key = End(test_config(), 2).send(message_of(5000, 2));
  const Packets in_clear = End(test_config()).send(message_of(5000, 2));
  for (std::size_t i = 0; i < real.size(); ++i) {
    EXPECT_FALSE(b.receive(other_key[i]));
    EXPECT_FALSE(b.receive(in_clear[i]));
    EXPECT_TRUE(b.receive(real[i]));
  }
  EXPECT_EQ(b.messages, Messages{message_of(5000, 1)});
  EXPECT_EQ(b.drops[Drop::kBadTag], 2 * real.size());
}

TEST(Endpoint, TakesAPacketOnceAndOnlyWithinTheWindow) {
  const auto numbered = [](std::uint32_t number) { return packet_of(WholeFrame{}, number); };
  End b(test_config());
  EXPECT_TRUE(b.receive(numbered(5000)));
  EXPECT_FALSE(b.receive(numbered(5000)));
  EXPECT_TRUE(b.receive(numbered(5000 - 4095)));
  EXPECT_FALSE(b.receive(numbered(5000 - 4095)));
  EXPECT_FALSE(b.receive(numbered(5000 - 4096)));
  EXPECT_EQ(b.drops[Drop::kReplayed], 2U);
  EXPECT_EQ(b.drops[Drop::kTooOld], 1U);
}

TEST(Endpoint, AForgedPacketNumberDoesNotMoveTheWindow) {
  End b(test_config(), 1);
  EXPECT_FALSE(b.receive(End(test_config(), 2, 1'000'000).send(message_of(9)).at(0)));
  EXPECT_TRUE(b.receive(End(test_config(), 1).send(message_of(9)).at(0)));
}

TEST(Endpoint, StopsAtItsLastPacketNumber) {
  End a(test_config(Recovery::kNack), 0, UINT32_MAX - 1);
  const Packets packets = a.send(message_of(5000));
  ASSERT_EQ(packets.size(), 2U);
  EXPECT_EQ(peek(packets[1], a.drops)->number, UINT32_MAX);
  EXPECT_TRUE(a.endpoint.exhausted());
  EXPECT_EQ(a.endpoint.send(message_of(1), {}, kStart).packets, 0U);
  EXPECT_EQ(a.drops[Drop::kNumbersExhausted], 2U);
  EXPECT_TRUE(a.receive(packet_of(PollFrame{0})));
  EXPECT_TRUE(a.drain(kStart + seconds(1)).empty());
  EXPECT_EQ(a.endpoint.next_deadline(), kNever);
}

TEST(Endpoint, CountsFramesThatMakeNoSense) {
  const Bytes payload(100);
  const Bytes tiny(10);
  const Layout good{1000, 100, 128, 2};
  const std::vector<Frame> frames = {
      FragmentFrame{false, false, 0, good, 12, payload},
      FragmentFrame{false, true, 0, good, 0, payload},
      FragmentFrame{false, false, 0, good, 0, tiny},
      FragmentFrame{false, false, 0, good, 0, {}},
      FragmentFrame{false, false, 0, {0, 100, 128, 0}, 0, payload},
      FragmentFrame{false, false, 0, {1000, 100, 0, 0}, 0, payload},
      FragmentFrame{false, false, 0, {1000, 100, 128, 246}, 0, payload}};
  End b(test_config());
  std::uint32_t number = 0;
  for (const Frame& frame : frames) {
    b.receive(packet_of(frame, number++));
  }
  for (const Bytes& bytes : {Bytes{9}, Bytes{1, 0}, Bytes{2, 0}, Bytes{4, 0, 0, 0, 0, 0}}) {
    b.receive(packet_around(bytes, number++));
  }
  EXPECT_EQ(b.drops[Drop::kMalformed], number);
  EXPECT_EQ(b.context.reassembly_bytes(), 0U);
}

TEST(Endpoint, StaysWithinItsBoundsWhenAPeerGarblesFrames) {
  const Config config = test_config(Recovery::kFecNack, 0.2);
  const Packets packets = End(config).send(message_of(6000));
  std::mt19937 random(1);
  End b(config);
  for (std::uint32_t number = 0; number < 5000; ++number) {
    const Time now = kStart + milliseconds(number);
    Bytes frame = checked_frame(packets[random() % packets.size()], b.drops)->to_bytes();
    frame[2] = static_cast<std::uint8_t>(number / 20);
    frame[random() % kFragmentOverhead] = static_cast<std::uint8_t>(random() >> (random() % 32));
    ASSERT_TRUE(b.receive(packet_around(frame, number), now));
    for (const Bytes& answer : b.drain(now)) {
      ASSERT_LE(answer.size(), config.mtu);
    }
    ASSERT_LE(b.context.reassembly_bytes(), config.reassembly_bytes);
  }
  b.endpoint.handle_timeout(kStart + seconds(60));
  EXPECT_EQ(b.context.reassembly_bytes(), 0U);
}

TEST(Endpoint, RefusesAFragmentThatDisagreesWithItsMessage) {
  const Packets packets = End(test_config()).send(message_of(2000));
  auto other = std::get<FragmentFrame>(frame_of(packets[1]));
  other.layout.message_size = 1999;
  End b(test_config());
  b.receive_all({packets[0], packet_of(other, 7), packets[1]});
  EXPECT_EQ(b.drops[Drop::kInconsistentFragment], 1U);
  EXPECT_EQ(b.messages, Messages{message_of(2000)});
}

TEST(Endpoint, RefusesAMessagePastTheLimitInBothDirections) {
  Config small = test_config();
  small.largest_message = 100;
  End a(test_config());
  End b(small);
  EXPECT_TRUE(b.send(message_of(101)).empty());
  b.receive_all(a.send(message_of(101)));
  b.receive_all(a.send(message_of(9000)));
  EXPECT_EQ(b.drops[Drop::kTooLarge], 3U);
  EXPECT_TRUE(b.messages.empty());
}

TEST(Endpoint, AReassemblyTimesOutFromItsLastNewFragment) {
  const Packets packets = End(test_config()).send(message_of(4000));
  End b(test_config());
  b.receive(packets[0]);
  b.receive(packets[1], kStart + seconds(4));
  ASSERT_EQ(b.endpoint.next_deadline(), kStart + seconds(9));
  b.endpoint.handle_timeout(kStart + seconds(9));
  b.receive(packets[2], kStart + seconds(9));
  EXPECT_EQ(b.drops[Drop::kReassemblyTimeout], 1U);
  EXPECT_EQ(b.context.reassembly_bytes(), 0U);
  EXPECT_TRUE(b.messages.empty());
}

TEST(Endpoint, TheStalestReassemblyMakesRoomForANewOne) {
  Config config = test_config();
  config.max_reassemblies = 2;
  End a(config);
  End b(config);
  Packets second_halves;
  for (std::uint32_t i = 0; i < 3; ++i) {
    const Packets packets = a.send(message_of(2000, i));
    b.receive(packets[0], kStart + milliseconds(i));
    second_halves.push_back(packets[1]);
  }
  b.receive_all(second_halves, kStart + seconds(1));
  EXPECT_EQ(b.messages, (Messages{message_of(2000, 1), message_of(2000, 2)}));
  EXPECT_EQ(b.drops[Drop::kReassemblyEvicted], 1U);
}

TEST(Endpoint, EndpointsOfOneContextShareOneBudget) {
  Config config = test_config();
  config.largest_message = 10000;
  config.reassembly_bytes = 35000;
  const Packets packets = End(config).send(message_of(10000));
  End role(config);
  std::vector<Endpoint> endpoints;
  for (int i = 0; i < 10; ++i) {
    endpoints.emplace_back(role.context, kLinkId, nullptr);
    endpoints.back().handle_packet(packets[0], kStart, role.times);
    EXPECT_LE(role.context.reassembly_bytes(), config.reassembly_bytes);
  }
  EXPECT_EQ(role.drops[Drop::kReassemblyMemory], 7U);
  endpoints.clear();
  EXPECT_EQ(role.context.reassembly_bytes(), 0U);
  role.receive_all(packets);
  EXPECT_EQ(role.messages.size(), 1U);
}

TEST(Endpoint, AnUrgentMessageOvertakesABulkOneThatHasStarted) {
  End a(test_config());
  End b(test_config());
  a.endpoint.send(message_of(9000), kBulk, kStart);
  b.receive(*a.endpoint.poll_packet(kStart, a.times));
  b.receive_all(a.send(message_of(3000)));
  EXPECT_EQ(b.messages, (Messages{message_of(3000), message_of(9000)}));
}

TEST(Endpoint, AnExpiredMessageLeavesTheQueue) {
  Config config = test_config();
  config.pace_mbps = 0.1;
  End a(config);
  const SendOptions brief{Priority::kUrgent, kStart + milliseconds(10)};
  EXPECT_EQ(a.send(message_of(9000), brief).size(), 1U);
  EXPECT_TRUE(a.send(message_of(10), brief).empty());
  ASSERT_EQ(a.endpoint.next_deadline(), brief.expires);
  a.endpoint.handle_timeout(brief.expires);
  EXPECT_EQ(a.endpoint.queued_bytes(), 0U);
  EXPECT_EQ(a.endpoint.send(message_of(10), brief, brief.expires).packets, 0U);
  EXPECT_EQ(a.drops[Drop::kExpired], 3U);
  EXPECT_EQ(a.endpoint.next_deadline(), kNever);
}

TEST(Endpoint, AFullQueueRefusesBulkAndDropsBulkForUrgent) {
  Config config = test_config();
  config.queue_bytes = 10000;
  End a(config);
  End b(config);
  EXPECT_NE(a.endpoint.send(message_of(4000, 1), kBulk, kStart).packets, 0U);
  EXPECT_NE(a.endpoint.send(message_of(4000, 2), kBulk, kStart).packets, 0U);
  EXPECT_EQ(a.endpoint.send(message_of(4000, 3), kBulk, kStart).packets, 0U);
  EXPECT_NE(a.endpoint.send(message_of(4000, 4), {}, kStart).packets, 0U);
  EXPECT_EQ(a.endpoint.send(message_of(9000, 5), {}, kStart).packets, 0U);
  EXPECT_LE(a.endpoint.queued_bytes(), config.queue_bytes);
  EXPECT_EQ(a.drops[Drop::kQueueFull], 3U);
  b.receive_all(a.drain());
  EXPECT_EQ(b.messages, (Messages{message_of(4000, 4), message_of(4000, 1)}));
  EXPECT_FALSE(a.send(message_of(50000)).empty());
}

TEST(Endpoint, PacingKeepsItsRateWithFewAndLateTimers) {
  Config config = test_config();
  config.pace_mbps = 100;
  End a(config);
  const Transmission sent = a.endpoint.send(message_of(1'000'000), {}, kStart);
  const double expected_ms = static_cast<double>(sent.bytes) * 8 / 100e3;
  Time now = kStart;
  int timers = 0;
  EXPECT_LE(a.drain(now).size(), 19U);  // 2 ms at this rate
  for (; a.endpoint.next_deadline() != kNever; ++timers) {
    now = a.endpoint.next_deadline() + std::chrono::microseconds(timers % 2 * 900);
    ASSERT_FALSE(a.drain(now).empty());
  }
  EXPECT_NEAR(1e3 * to_seconds(now - kStart), expected_ms, 2.2);
  EXPECT_LE(timers, expected_ms);
}

TEST(Endpoint, TimesEachPacketAndSumsTheTimesOfAMessage) {
  struct OneMillisecond : Stopwatch {
    Duration stop(Work /*work*/) override { return milliseconds(1); }
  } stopwatch;
  End a(test_config());
  End b(test_config());
  a.times = b.times = WorkTimes(stopwatch);
  const Packets packets = a.send(message_of(4000));
  EXPECT_EQ(a.times[Work::kFragment], milliseconds(3));
  b.receive_all({packets[0], a.send(message_of(5)).at(0), packets[1]});
  const Received received = b.endpoint.handle_packet(packets[2], kStart, b.times);
  EXPECT_EQ(received.packets, 3U);
  EXPECT_EQ(received.reassembly_time, milliseconds(3));
  EXPECT_EQ(b.times[Work::kReassemble], milliseconds(4));
}

}  // namespace
}  // namespace cipherlane::link
