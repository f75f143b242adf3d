// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <limits>
#include <set>

#include "cipherlane/base/error.hpp"
#include "support.hpp"
#include "window.hpp"

namespace cipherlane::link {
namespace {

std::string hex(ByteView bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) {
    text += "0123456789abcdef"[byte >> 4];
    text += "0123456789abcdef"[byte & 15];
  }
  return text;
}

std::string refusal(const Config& config) {
  try {
    validate(config);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "";
}

// The expected bytes are the examples of docs/reference/wire-format/packets.md.
TEST(Format, AOnePacketMessageHasTheDocumentedBytes) {
  End end(test_config(), 0, 5);
  EXPECT_EQ(hex(end.send(bytes_of("hello").to_bytes()).at(0)),
            "434c020104030201050000000068656c6c6faa8d497c");
}

TEST(Format, ParityOfTwoBlocksHasTheDocumentedBytes) {
  Config config = test_config(Recovery::kFec, 0.1);
  config.mtu = 256;
  Bytes message(30000);
  for (std::size_t i = 0; i < message.size(); ++i) {
    message[i] = static_cast<std::uint8_t>(i % 251);
  }
  const Packets packets = split_open(config, kLinkId, message);
  ASSERT_EQ(packets.size(), 168U);
  const ByteView last = packets.back();
  EXPECT_EQ(hex(last.subview(0, 36)),
            "434c0200040302010000000001003bc3b2fd307500008011a70000006b1290c15b69e628");
  EXPECT_EQ(hex(last.subview(last.size() - 4)), "5f1b8edb");
}

TEST(Format, RepairFramesHaveTheDocumentedBytes) {
  Bytes bytes;
  write_frame(PollFrame{7}, bytes);
  EXPECT_EQ(hex(bytes), "0207000000");
  write_frame(NackFrame{7, 300, 2, Bytes{0x01, 0x02}}, bytes);
  EXPECT_EQ(hex(bytes), "03070000002c010000020000000102");
  write_frame(DoneFrame{7}, bytes);
  EXPECT_EQ(hex(bytes), "0407000000");
}

TEST(Format, TheChecksumIsCrc32c) { EXPECT_EQ(crc32c(bytes_of("123456789")), 0xE3069283); }

TEST(Format, AFiftyByteReportTakesASealedPacketOf79) {
  EXPECT_EQ(End(test_config(), 1).send(message_of(50)).at(0).size(), 79U);
}

TEST(Peek, ReadsKindLinkAndNumber) {
  Drops drops;
  const Header header = peek(packet_of(WholeFrame{}, 9), drops).value();
  EXPECT_EQ(header.kind, Kind::kSealed);
  EXPECT_EQ(header.link_id, kLinkId);
  EXPECT_EQ(header.number, 9U);
  EXPECT_TRUE(drops.all().empty());
}

TEST(Peek, NamesWhyBytesAreNoPacket) {
  const Bytes good = packet_of(WholeFrame{});
  const auto changed = [&](std::size_t offset) {
    Bytes packet = good;
    packet[offset] = 9;
    return packet;
  };
  Drops drops;
  EXPECT_FALSE(peek(changed(1), drops));
  EXPECT_FALSE(peek(bytes_of("x"), drops));
  EXPECT_EQ(drops[Drop::kForeign], 2U);
  EXPECT_FALSE(peek(changed(2), drops));
  EXPECT_EQ(drops[Drop::kOtherVersion], 1U);
  EXPECT_FALSE(peek(changed(3), drops));
  EXPECT_FALSE(peek(packet_around(Bytes(70000)), drops));
  EXPECT_EQ(drops[Drop::kMalformed], 2U);
  for (std::size_t size = 0; size < good.size(); ++size) {
    EXPECT_FALSE(peek({good.data(), size}, drops));
  }
  EXPECT_EQ(drops[Drop::kTruncated], good.size());
}

TEST(Window, AgreesWithASetOfAllThatWasAdded) {
  std::mt19937 random(1);
  Window<64> window;
  std::set<std::uint32_t> added = {UINT32_MAX - 100000};
  window.add(*added.begin());
  while (*added.rbegin() < UINT32_MAX) {
    const std::uint64_t newest = *added.rbegin();
    const auto number = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(newest - 90 + random() % 180, UINT32_MAX));
    ASSERT_EQ(window.contains(number), added.count(number) == 1 || number <= newest - 64);
    window.add(number);
    added.insert(number);
  }
}

TEST(Config, ARefusalQuotesTheValueAndTheLimit) {
  Config config = test_config();
  EXPECT_EQ(refusal(config), "");
  config.reassembly_bytes = 1000;
  EXPECT_EQ(refusal(config), "link.reassembly_bytes: 1000 must be at least 8388608");
  config.round_trip = {};
  EXPECT_EQ(refusal(config), "link.round_trip_s: 0 must be above 0 and at most 86400");
  config.expected_loss = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(refusal(config), "link.loss: nan must be at least 0 and under 1");
  config.mtu = 255;
  EXPECT_EQ(refusal(config), "link.mtu: 255 must be from 256 to 65000");
}

TEST(Config, NoSettingAllowsAMessageOfMoreThan64MiB) {
  Config config = test_config();
  config.reassembly_bytes = 256 << 20;
  config.largest_message = 64 << 20;
  EXPECT_EQ(refusal(config), "");
  ++config.largest_message;
  EXPECT_EQ(refusal(config), "link.largest_message: 67108865 must be from 1 to 67108864");
}

TEST(Config, ReadsTheFourRecoveriesAndNoOther) {
  EXPECT_EQ(parse_recovery("none"), Recovery::kNone);
  EXPECT_EQ(parse_recovery("nack"), Recovery::kNack);
  EXPECT_EQ(parse_recovery("fec"), Recovery::kFec);
  EXPECT_EQ(parse_recovery("fec+nack"), Recovery::kFecNack);
  EXPECT_THROW(parse_recovery("arq"), ConfigError);
}

}  // namespace
}  // namespace cipherlane::link
