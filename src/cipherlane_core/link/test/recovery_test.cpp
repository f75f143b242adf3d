// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <map>

#include "support.hpp"

namespace cipherlane::link {
namespace {

using Messages = std::vector<Bytes>;

struct Faults {
  double loss = 0;
  double duplicates = 0;
  Duration delay = milliseconds(3);
  Duration jitter{};
};

/// Two ends joined by a faulty wire, under virtual time.
class Pair {
 public:
  Pair(const Config& config, const Faults& faults, std::uint32_t seed, std::uint8_t key = 0)
      : a(config, key), b(config, key), faults_(faults), random_(seed) {}

  /// Runs until neither end waits for anything.
  void settle() {
    for (int steps = 0; steps < 1'000'000; ++steps) {
      packets_from_a += transmit(a, b);
      transmit(b, a);
      const Time next = std::min({a.endpoint.next_deadline(), b.endpoint.next_deadline(),
                                  wire_.empty() ? kNever : wire_.begin()->first});
      if (next == kNever) {
        return;
      }
      ASSERT_GT(next, now);
      now = next;
      a.endpoint.handle_timeout(now);
      b.endpoint.handle_timeout(now);
      for (; !wire_.empty() && wire_.begin()->first <= now; wire_.erase(wire_.begin())) {
        const auto& [to, packet] = wire_.begin()->second;
        to->receive(packet, now);
      }
    }
    FAIL() << "the ends never fall silent";
  }

  End a;
  End b;
  Time now = kStart;
  std::size_t packets_from_a = 0;

 private:
  bool chance(double probability) { return random_() < probability * 0x1p32; }

  std::size_t transmit(End& from, End& to) {
    const Packets packets = from.drain(now);
    for (const Bytes& packet : packets) {
      EXPECT_LE(packet.size(), from.context.config().mtu);
      for (int copies = chance(faults_.duplicates) ? 2 : 1; copies > 0; --copies) {
        if (!chance(faults_.loss)) {
          const Duration jitter(random_() % (faults_.jitter.count() + 1));
          wire_.emplace(now + faults_.delay + jitter, std::pair(&to, packet));
        }
      }
    }
    return packets.size();
  }

  Faults faults_;
  std::mt19937 random_;
  std::multimap<Time, std::pair<End*, Bytes>> wire_;
};

class EveryRecovery : public testing::TestWithParam<const char*> {};

TEST_P(EveryRecovery, DeliversOnlyWhatWasSentAtMostOnceAndAllThatItPromises) {
  const Recovery recovery = parse_recovery(GetParam());
  const bool repairs = recovery == Recovery::kNack || recovery == Recovery::kFecNack;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Faults faults{0.15 * (seed % 3), 0.2, milliseconds(3), milliseconds(random() % 30)};
    Config config = test_config(recovery, faults.loss);
    config.mtu = 256 + random() % 1500;
    config.pace_mbps = seed % 2 * 20;
    Pair pair(config, faults, seed, seed % 5 == 0 ? 1 : 0);
    Messages sent;
    for (std::uint32_t i = 0; i < 6; ++i) {
      sent.push_back(message_of(8 + random() % (1000 << i), 10 * seed + i));
      const SendOptions options{random() % 2 == 0 ? Priority::kUrgent : Priority::kBulk};
      pair.a.endpoint.send(sent.back(), options, kStart);
      pair.b.endpoint.send(sent.back(), options, kStart);
    }
    pair.settle();

    for (const End* end : {&pair.a, &pair.b}) {
      std::size_t known = 0;
      for (const Bytes& message : sent) {
        const auto copies = std::count(end->messages.begin(), end->messages.end(), message);
        const bool promised = faults.loss == 0 || (repairs && message.size() > config.mtu);
        ASSERT_LE(copies, 1);
        ASSERT_GE(copies, promised ? 1 : 0);
        known += copies;
      }
      ASSERT_EQ(end->messages.size(), known);
      ASSERT_EQ(end->context.reassembly_bytes(), 0U);
      ASSERT_EQ(end->endpoint.queued_bytes(), 0U);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Link, EveryRecovery, testing::Values("none", "nack", "fec", "fec+nack"));

TEST(Recovery, TheLargestCiphertextCrossesALossyLinkOnlyWithIt) {
  const Bytes message = message_of(1'055'145);
  for (const std::size_t mtu : {256, 1400}) {
    for (const char* recovery : {"none", "nack", "fec", "fec+nack"}) {
      SCOPED_TRACE(recovery);
      Config config = test_config(parse_recovery(recovery), 0.1);
      config.mtu = mtu;
      Pair pair(config, {0.1}, 1);
      pair.a.endpoint.send(message, {}, kStart);
      pair.settle();
      EXPECT_TRUE(pair.b.messages ==
                  (config.recovery == Recovery::kNone ? Messages{} : Messages{message}));
      EXPECT_LT(pair.packets_from_a, 1.3 * message.size() / (mtu - 32));
    }
  }
}

TEST(Fec, AddsNoParityWhereNoLossIsExpected) {
  EXPECT_EQ(plan_transmission(test_config(Recovery::kFec, 0), 133'619, 16).packets, 99U);
}

TEST(Fec, AnyFragmentsAsManyAsTheDataRestoreTheMessage) {
  const Config config = test_config(Recovery::kFec, 0.2);
  const Bytes message = message_of(5000);
  const Packets packets = End(config).send(message);
  ASSERT_GE(packets.size(), 8U);
  for (unsigned subset = 0; subset < 1U << packets.size(); ++subset) {
    End b(config);
    int count = 0;
    for (std::size_t i = 0; i < packets.size(); ++i) {
      if ((subset >> i & 1) != 0) {
        b.receive(packets[i]);
        ++count;
      }
    }
    ASSERT_EQ(b.messages, count >= 4 ? Messages{message} : Messages{}) << subset;
  }
}

TEST(Fec, FailsAboutThreeTimesInAThousandAtMost) {
  std::mt19937 random(1);
  for (const double loss : {0.01, 0.1, 0.5, 0.7}) {
    for (const std::size_t size : {2000, 8192, 400'000}) {
      const Layout layout = Plan(test_config(Recovery::kFec, loss), size, 16, true).layout;
      ASSERT_TRUE(layout.valid());
      const std::uint32_t blocks = layout.blocks();
      int failures = 0;
      for (int trial = 0; trial < 4000; ++trial) {
        bool failed = false;
        for (std::uint32_t block = 0; block < blocks; ++block) {
          std::binomial_distribution<std::uint32_t> lost(layout.data_in(block) + layout.parity,
                                                         loss);
          failed = failed || lost(random) > layout.parity;
        }
        failures += failed ? 1 : 0;
      }
      EXPECT_LE(failures, 25) << loss << " " << size;  // 12 are expected at most
    }
  }
}

TEST(Fec, SpreadsABurstOfLossOverItsBlocks) {
  const Config config = test_config(Recovery::kFec, 0.05);
  const Bytes message = message_of(600'000);
  Packets packets = End(config).send(message);
  const Layout layout = std::get<FragmentFrame>(frame_of(packets[0])).layout;
  ASSERT_GT(layout.count(), kMaxBlockFragments);
  packets.erase(packets.begin() + 7, packets.begin() + 7 + layout.blocks() * layout.parity);
  End b(config);
  b.receive_all(packets);
  EXPECT_TRUE(b.messages == Messages{message});
}

TEST(Fec, StillDeliversWhereTheExpectedLossIsPastWhatParityCanMeet) {
  const Config config = test_config(Recovery::kFec, 0.999);
  const Packets packets = End(config).send(message_of(3000));
  ASSERT_EQ(packets.size(), kMaxBlockFragments);
  End b(config);
  b.receive_all({packets.end() - 3, packets.end()});
  EXPECT_EQ(b.messages, Messages{message_of(3000)});
}

class Nack : public testing::Test {
 protected:
  /// Waits for the end's next deadline and returns what it then sends.
  Packets next_from(End& end) {
    now = end.endpoint.next_deadline();
    return end.drain(now);
  }

  End a{test_config(Recovery::kNack)};
  End b{test_config(Recovery::kNack)};
  const Bytes message = message_of(5000);
  const Packets first = a.send(message);
  Time now = kStart;
};

TEST_F(Nack, RepairsOnlyWhatIsMissingInNewPackets) {
  b.receive_all({first[0], first[2], first[3]});
  a.receive_all(next_from(b), kStart + milliseconds(4));
  const Packets repair = next_from(a);
  ASSERT_EQ(repair.size(), 1U);
  EXPECT_EQ(std::get<FragmentFrame>(frame_of(repair[0])).index, 1U);
  EXPECT_EQ(peek(repair[0], a.drops)->number, 4U);
  b.receive_all(repair, now);
  EXPECT_EQ(b.messages, Messages{message});
  a.receive_all(b.drain(now), now);
  EXPECT_EQ(a.endpoint.queued_bytes(), 0U);
  EXPECT_TRUE(a.drops.all().empty());
}

TEST_F(Nack, RepairsAMessageThatWasLostWholeAlthoughARequestIsLostToo) {
  for (int poll = 0; poll < 2; ++poll) {
    const Packets polls = next_from(a);
    b.receive_all(polls, now);
    const Packets request = next_from(b);
    if (poll == 1) {
      a.receive_all(request, now);
    }
  }
  b.receive_all(a.drain(now), now);
  EXPECT_EQ(b.messages, Messages{message});
}

TEST_F(Nack, ALostConfirmationIsRepeatedAndTheMessageIsNot) {
  b.receive_all(first);
  EXPECT_EQ(b.drain().size(), 1U);
  const Packets polls = next_from(a);
  b.receive_all(polls, now);
  const Packets answer = next_from(b);
  a.receive_all(answer, now);
  EXPECT_EQ(a.endpoint.next_deadline(), kNever);
  EXPECT_EQ(b.messages.size(), 1U);
}

TEST_F(Nack, ASenderThatHearsNothingBacksOffAndGivesUp) {
  std::size_t polls = 0;
  while (a.endpoint.next_deadline() != kNever) {
    polls += next_from(a).size();
  }
  EXPECT_EQ(now, kStart + seconds(5));
  EXPECT_EQ(polls, 41U);  // after 16, 48 and 112 ms, then every 128 ms
  EXPECT_EQ(a.drops[Drop::kUnconfirmed], 1U);
}

TEST_F(Nack, APeerCannotAskForEver) {
  std::size_t repairs = 0;
  for (std::uint32_t number = 0; number < 100; ++number) {
    a.receive(packet_of(NackFrame{0, UINT32_MAX, 0, {}}, number));
    repairs += a.drain().size();
  }
  EXPECT_EQ(repairs, 16 * first.size());
  EXPECT_EQ(a.drops[Drop::kUnconfirmed], 1U);
}

TEST_F(Nack, ARequestForFragmentsThatDoNotExistIsRefused) {
  a.receive(packet_of(NackFrame{0, 3, UINT32_MAX, Bytes{0x02}}, 0));
  a.receive(packet_of(NackFrame{0, 3, 0, Bytes{0x00}}, 1));
  EXPECT_EQ(a.drops[Drop::kMalformed], 2U);
  EXPECT_TRUE(a.drain().empty());
}

TEST_F(Nack, AnUnreliableMessageIsNeitherKeptNorConfirmed) {
  const std::size_t kept = a.endpoint.queued_bytes();
  b.receive_all(a.send(message, {Priority::kUrgent, kNever, false}));
  EXPECT_EQ(b.messages, Messages{message});
  EXPECT_EQ(a.endpoint.queued_bytes(), kept);
  EXPECT_EQ(b.endpoint.next_deadline(), kNever);
}

TEST(Repair, ALongQueueOnTheWayCausesNoNeedlessRepair) {
  Pair pair(test_config(Recovery::kNack), {0, 0, milliseconds(200)}, 1);
  const Packets first = pair.a.send(message_of(50000));
  pair.b.receive_all({first.begin() + 20, first.end()});
  pair.settle();
  EXPECT_EQ(pair.b.messages.size(), 1U);
  EXPECT_LT(pair.packets_from_a, 20U + 12);  // the rest are polls
}

TEST(Repair, AConfirmationStopsParityThatIsStillQueued) {
  End a(test_config(Recovery::kFecNack, 0.3));
  End b(test_config(Recovery::kFecNack, 0.3));
  ASSERT_GT(a.endpoint.send(message_of(2000), {}, kStart).packets, 2U);
  b.receive(*a.endpoint.poll_packet(kStart, a.times));
  b.receive(*a.endpoint.poll_packet(kStart, a.times));
  a.receive_all(b.drain());
  EXPECT_TRUE(a.drain().empty());
}

TEST(Repair, ASenderStopsWhenTheReceiverRefusesTheMessage) {
  Config small = test_config(Recovery::kNack);
  small.largest_message = 3000;
  End a(test_config(Recovery::kNack));
  End b(small);
  b.receive_all(a.send(message_of(9000)));
  a.receive_all(b.drain());
  EXPECT_EQ(a.endpoint.queued_bytes(), 0U);
}

TEST(Repair, UnconfirmedMessagesYieldToNewOnes) {
  Config config = test_config(Recovery::kNack);
  config.queue_bytes = 10000;
  End a(config);
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(a.send(message_of(4000)).size(), 3U);
    EXPECT_LE(a.endpoint.queued_bytes(), config.queue_bytes);
  }
  EXPECT_EQ(a.drops[Drop::kUnconfirmed], 8U);
}

}  // namespace
}  // namespace cipherlane::link
