// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/records/records.hpp"

#include <gtest/gtest.h>

#include "cipherlane/base/codec.hpp"

namespace cipherlane::records {
namespace {

Bytes from_hex(const std::string& hex) {
  Bytes bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(hex.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

// These bytes are what `rosbags` makes of the same values.
const Bytes kResults = from_hex(
    "000100000300000004000000040000006d617000000000000000f83f050000006d61696e0000000000000000"
    "07000000000000000500000002000000020000006e0000000300000000000000000000000000294000000000"
    "00000040000000000000e03f0500000073c3bc640000000002000000000000000000d03f0000000000000000"
    "0000000000000000f7ffffffffffffff2c010000");
const Bytes kRound = from_hex(
    "0001000002000000610000000100000000000000020000000000000001000000010000000900000000000000"
    "0000000000000000000000000400000005000000");
const Bytes kFrame = from_hex(
    "000100000300000000000000000000000000e03f020000000200000061000000010000000000000002000000"
    "000000000000f03f0000000000000040000000000100000000000000000010c0");
const Bytes kFragment = from_hex("00010000020100000000000003000000010203");

template <typename Record>
void expect_both_ways(const Record& record, const Bytes& cdr) {
  EXPECT_EQ(to_cdr(record), cdr);
  EXPECT_EQ(to_cdr(from_cdr<Record>(cdr).value()), cdr);
}

TEST(Cdr, NestedRecordsAndStringsAreAlignedAsRosDoes) {
  const Header header = header_at(time_from_ns(3'000'000'004));
  expect_both_ways(
      ZoneResults{header, 1.5, "main", 7, 5, {{"n", 3, 12.5, 2, 0.5}, {"süd", 2, 0.25}}, -9, 300},
      kResults);
}

TEST(Cdr, BoolsAndBytesTakeOneByteEach) {
  expect_both_ways(RsuRound{"a", 1, 2, true, false, {9}, {}, {}, {}, {}, 4, 5}, kRound);
  expect_both_ways(Fragment{258, {1, 2, 3}}, kFragment);
}

TEST(Cdr, AnEmptyArrayIsNotPaddedForItsElements) {
  expect_both_ways(TrafficFrame{3, 0.5, {"a", ""}, {1, 2}, {}, {-4}}, kFrame);
}

TEST(Cdr, WritingIntoAUsedBufferLeavesNothingOfIt) {
  Bytes buffer(200, 0xFF);
  to_cdr(from_cdr<ZoneResults>(kResults).value(), buffer);
  EXPECT_EQ(buffer, kResults);
}

TEST(Cdr, WhatRosLeavesAfterAMessageIsIgnored) {
  // Humble's rclpy.serialization, on Fast DDS, gave the frame with these bytes after it.
  Bytes padded = kFrame;
  Writer(padded).raw(from_hex("00000000580ea02f"));
  EXPECT_EQ(to_cdr(from_cdr<TrafficFrame>(padded).value()), kFrame);
}

TEST(Cdr, EveryTruncationIsRefused) {
  for (std::size_t size = 0; size < kResults.size(); ++size) {
    EXPECT_FALSE(from_cdr<ZoneResults>(ByteView(kResults).subview(0, size))) << size;
  }
  for (std::size_t size = 0; size < kFrame.size(); ++size) {
    EXPECT_FALSE(from_cdr<TrafficFrame>(ByteView(kFrame).subview(0, size))) << size;
  }
}

TEST(Cdr, ACountBeyondTheBytesIsRefused) {
  for (const std::size_t count_at : {20, 24, 40}) {  // of the ids, of the first id, and of x
    Bytes cdr = kFrame;
    std::fill_n(&cdr[count_at], 4, 0xFF);
    EXPECT_FALSE(from_cdr<TrafficFrame>(cdr)) << count_at;
  }
}

TEST(Cdr, BigEndianAnUnterminatedStringAndABoolOfTwoAreRefused) {
  for (const auto& [offset, value] : {std::pair{1, 0}, {9, 'b'}, {28, 2}}) {
    Bytes cdr = kRound;
    cdr[offset] = static_cast<std::uint8_t>(value);
    EXPECT_FALSE(from_cdr<RsuRound>(cdr)) << offset;
  }
}

TEST(Records, TopicsCarryTheFlagsOfTopicsYaml) {
  for (const Topic& topic : kTopics) {
    EXPECT_EQ(topic.latched, topic.type == "cipherlane_msgs/msg/RunInfo") << topic.name;
    EXPECT_EQ(topic.truth, topic.name.find("/truth/") != std::string::npos) << topic.name;
  }
}

}  // namespace
}  // namespace cipherlane::records
