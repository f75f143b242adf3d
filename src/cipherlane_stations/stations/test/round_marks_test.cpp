// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "round_marks.hpp"

#include <gtest/gtest.h>

#include "cipherlane/test_support/files.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;

constexpr Time kNow = Time(1'000'000s);

TEST(RoundMarks, ARestartRefusesWhatTheLifeBeforeMayHaveHad) {
  const test_support::ScratchFolder folder;
  const auto file = folder / "tmc.rounds";
  RoundMarks first(file, 3, kNow + 2s);
  EXPECT_TRUE(first.claim(1, kNow));
  EXPECT_TRUE(first.claim(1, kNow - 1s));
  EXPECT_TRUE(first.claim(2, kNow + 1h));
  RoundMarks second(file, 3, kNow + 3s);
  EXPECT_FALSE(second.claim(1, kNow));
  EXPECT_FALSE(second.claim(1, kNow - 1s));
  EXPECT_TRUE(second.claim(1, kNow + 100ms));
  EXPECT_TRUE(second.claim(0, kNow));
  EXPECT_TRUE(second.claim(2, kNow + 4s)) << "a clock that was wrong must not block it for long";
}

TEST(RoundMarks, WithoutItsFileItWaitsOutAllThatCanHaveBeenHad) {
  const test_support::ScratchFolder folder;
  RoundMarks marks(folder / "absent" / "tmc.rounds", 1, kNow + 2s);
  EXPECT_FALSE(marks.kept());
  EXPECT_FALSE(marks.claim(0, kNow + 2s));
  EXPECT_TRUE(marks.claim(0, kNow + 2100ms));
}

}  // namespace
}  // namespace cipherlane::stations
