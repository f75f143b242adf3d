// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "cipherlane/base/codec.hpp"

#include <gtest/gtest.h>

namespace cipherlane {
namespace {

TEST(Codec, IntegersAreLittleEndianAndBlobsCarryTheirLength) {
  Bytes bytes;
  Writer(bytes).u16(0x0102).i64(-2).text("hi");
  EXPECT_EQ(bytes, (Bytes{2, 1, 0xfe, 255, 255, 255, 255, 255, 255, 255, 2, 0, 0, 0, 'h', 'i'}));

  Reader reader(bytes);
  EXPECT_EQ(reader.u16(), 0x0102);
  EXPECT_EQ(reader.i64(), -2);
  EXPECT_EQ(reader.text(), "hi");
  EXPECT_TRUE(reader.done());
}

TEST(Codec, ALengthPastTheEndFailsTheReaderForGood) {
  const Bytes bytes{0xff, 0xff, 0xff, 0xff, 7};
  Reader reader(bytes);
  EXPECT_TRUE(reader.blob().empty());
  EXPECT_EQ(reader.u8(), 0);
  EXPECT_FALSE(reader.ok());
  EXPECT_FALSE(reader.done());
}

TEST(Codec, UnreadBytesMeanNotDone) {
  const Bytes bytes{1, 2};
  Reader reader(bytes);
  reader.u8();
  EXPECT_TRUE(reader.ok());
  EXPECT_FALSE(reader.done());
}

}  // namespace
}  // namespace cipherlane
