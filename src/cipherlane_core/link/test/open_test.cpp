// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/base/error.hpp"
#include "support.hpp"

namespace cipherlane::link {
namespace {

using Messages = std::vector<Bytes>;

struct Listener {
  explicit Listener(const Config& config = test_config()) : assembler(config, drops) {}

  void hear(const Packets& packets, std::uint64_t peer = 1, Time now = kStart) {
    for (const Bytes& packet : packets) {
      if (const auto message = assembler.handle_packet(peer, packet, now)) {
        messages.push_back(message->to_bytes());
      }
    }
  }

  Drops drops;
  OpenAssembler assembler;
  Messages messages;
};

Packets split(const Bytes& message) { return split_open(test_config(), kLinkId, message); }

TEST(Open, EachRepeatIsDeliveredExactlyOnceWhateverTheParity) {
  for (const double loss : {0.0, 0.1, 0.6}) {
    for (const std::size_t size : {0, 1383, 1384, 5000, 200'000}) {
      const Config config = test_config(Recovery::kFecNack, loss);
      const Bytes message = message_of(size);
      const Packets packets = split_open(config, kLinkId, message);
      Listener listener(config);
      listener.hear(packets);
      listener.hear(packets);
      EXPECT_TRUE(listener.messages == Messages(2, message)) << loss << " " << size;
      EXPECT_EQ(listener.assembler.next_deadline(), kNever);
    }
  }
}

TEST(Open, ADeliveredMessageWhoseParityWasLostIsNoDropAndCanBeRepeated) {
  const Packets packets = split_open(test_config(Recovery::kFec, 0.1), kLinkId, message_of(2000));
  Listener listener;
  listener.hear({packets[0], packets[1], packets[0], packets[2]});
  EXPECT_EQ(listener.messages.size(), 2U);
  EXPECT_EQ(listener.assembler.reassembly_bytes(), 0U);
  listener.assembler.handle_timeout(kStart + seconds(5));
  EXPECT_EQ(listener.assembler.next_deadline(), kNever);
  EXPECT_TRUE(listener.drops.all().empty());
}

TEST(Open, FragmentsAddUpOverShuffledAndLossyRepeats) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Config config = test_config(seed % 2 == 0 ? Recovery::kNone : Recovery::kFec, 0.1);
    config.mtu = 256 + random() % 1500;
    const Bytes message = message_of(seed < 2 ? 2'000'000 : 2000 + random() % 50000, seed);
    Packets packets = split_open(config, kLinkId, message);
    Listener listener(config);
    for (int repeat = 0; repeat < 30 && listener.messages.empty(); ++repeat) {
      std::shuffle(packets.begin(), packets.end(), random);
      listener.hear({packets.begin(), packets.begin() + (packets.size() + 1) / 2}, 1,
                    kStart + seconds(repeat) / 4);
    }
    ASSERT_TRUE(listener.messages == Messages{message}) << seed;
  }
}

TEST(Open, KeepsPeersLinksAndContentsApart) {
  const Packets packets = split(message_of(2000));
  Listener listener;
  listener.hear({packets[0]});
  listener.hear({packets[1]}, 2);
  listener.hear({split_open(test_config(), 7, message_of(2000))[1], split(message_of(2000, 2))[1]});
  EXPECT_TRUE(listener.messages.empty());
  listener.hear({packets[1]});
  EXPECT_EQ(listener.messages, Messages{message_of(2000)});
}

TEST(Open, AWrongFragmentCostsOneAttemptAndIsNeverDelivered) {
  const Packets packets = split(message_of(2000));
  const Bytes zeros(1000);
  auto wrong = std::get<FragmentFrame>(frame_of(packets[0]));
  wrong.payload = zeros;
  Listener listener;
  listener.hear({packet_of(wrong, 0, Kind::kOpen)});
  listener.hear(packets);
  EXPECT_EQ(listener.drops[Drop::kBadChecksum], 1U);
  listener.hear(packets);
  EXPECT_EQ(listener.messages, Messages{message_of(2000)});
}

TEST(Open, NamesWhatItRefuses) {
  Config config = test_config();
  config.largest_message = 2000;
  const Packets packets = split(message_of(2000));
  Bytes flipped = packets[1];
  flipped[100] ^= 1;
  auto reshaped = std::get<FragmentFrame>(frame_of(packets[1]));
  reshaped.layout.parity = 1;
  Listener listener(config);
  listener.hear({packets[0], flipped, packet_of(reshaped, 0, Kind::kOpen), packet_of(WholeFrame{}),
                 packet_of(PollFrame{0}, 0, Kind::kOpen), packet_around(Bytes{9}, 0, Kind::kOpen),
                 split(message_of(2001))[0], packet_of(WholeFrame{Bytes(2001)}, 0, Kind::kOpen),
                 Bytes(40), packets[1]});
  EXPECT_EQ(listener.drops[Drop::kBadChecksum], 1U);
  EXPECT_EQ(listener.drops[Drop::kInconsistentFragment], 1U);
  EXPECT_EQ(listener.drops[Drop::kMisdirected], 1U);
  EXPECT_EQ(listener.drops[Drop::kMalformed], 2U);
  EXPECT_EQ(listener.drops[Drop::kTooLarge], 2U);
  EXPECT_EQ(listener.drops[Drop::kForeign], 1U);
  EXPECT_EQ(listener.messages, Messages{message_of(2000)});
  EXPECT_THROW(split_open(config, kLinkId, message_of(2001)), ConfigError);
}

TEST(Open, TimesOutFromTheLastNewFragment) {
  const Packets packets = split(message_of(4000));
  Listener listener;
  listener.hear({packets[0]});
  listener.hear({packets[1]}, 1, kStart + seconds(2));
  listener.hear({packets[1]}, 1, kStart + seconds(4));
  EXPECT_EQ(listener.assembler.next_deadline(), kStart + seconds(7));
  listener.hear({packets[2]}, 1, kStart + seconds(7));
  EXPECT_EQ(listener.drops[Drop::kReassemblyTimeout], 1U);
  EXPECT_TRUE(listener.messages.empty());
}

TEST(Open, EvictsTheOldestWhenThereAreTooMany) {
  const Packets packets = split(message_of(2000));
  Listener listener;
  for (std::uint64_t peer = 0; peer < 9; ++peer) {
    listener.hear({packets[0]}, peer);
  }
  EXPECT_EQ(listener.drops[Drop::kReassemblyEvicted], 1U);
  listener.hear({packets[1]}, 1);
  listener.hear({packets[1]}, 0);
  EXPECT_EQ(listener.messages.size(), 1U);
}

TEST(Open, StaysWithinItsMemoryAndStillServesANewcomer) {
  Config config = test_config();
  config.largest_message = 20000;
  config.reassembly_bytes = 50000;
  config.max_reassemblies = 1000;
  const Packets packets = split(message_of(20000));
  Listener listener(config);
  for (std::uint64_t peer = 0; peer < 50; ++peer) {
    listener.hear({packets.begin() + 1, packets.end()}, peer);
    ASSERT_LE(listener.assembler.reassembly_bytes(), config.reassembly_bytes);
  }
  EXPECT_EQ(listener.drops[Drop::kReassemblyEvicted], 48U);
  listener.hear(packets, 99);
  EXPECT_EQ(listener.messages.size(), 1U);
}

}  // namespace
}  // namespace cipherlane::link
