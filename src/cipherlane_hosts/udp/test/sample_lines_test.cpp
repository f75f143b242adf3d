// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/udp/sample_lines.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace cipherlane::udp {
namespace {

using Numbers = std::vector<double>;

Numbers numbers_of(const std::optional<stations::Sample>& sample) {
  if (!sample) {
    return {};
  }
  Numbers numbers = {sample->x, sample->y, sample->speed};
  numbers.insert(numbers.end(), sample->fields.begin(), sample->fields.end());
  return numbers;
}

TEST(SampleLines, ReadsALineHoweverItIsSpaced) {
  for (const char* text : {"1.5 -2 3e1 4\n", "  1.5\t-2   -30 4 \r\n", "1.5,-2, 30 ,4\n",
                           "\xEF\xBB\xBF"
                           "1.5 -2 30 4\n\n \r\n"}) {
    SampleLines lines;
    EXPECT_EQ(numbers_of(lines.take(text)), (Numbers{1.5, -2, 30, 4})) << text;
    EXPECT_TRUE(lines.drops().all().empty()) << text;
  }
}

TEST(SampleLines, WaitsForTheEndOfALineAndKeepsTheLatest) {
  SampleLines lines;
  EXPECT_EQ(numbers_of(lines.take("1 2 3")), Numbers{});
  EXPECT_EQ(numbers_of(lines.take("4\n5 6")), (Numbers{1, 2, 34}));
  EXPECT_EQ(numbers_of(lines.take(" 7\n8 9 10\nrubbish\n")), (Numbers{8, 9, 10}));
}

TEST(SampleLines, DropsAndCountsWhatIsNoSample) {
  for (const std::string text : {"x,y,speed", "1 2", "1 2 nan", "inf 2 3", "1 2 1e999", "1 2 3m",
                                 "1,5 2,5 3,5", "1,,2,3", "1 2 3 -1", "1 2 3 0.5"}) {
    SampleLines lines;
    EXPECT_EQ(numbers_of(lines.take(text + "\n")), Numbers{}) << text;
    EXPECT_EQ(lines.drops()[InputDrop::kMalformed], 1U) << text;
    EXPECT_EQ(lines.first_dropped(), text);
  }
}

TEST(SampleLines, DropsALineBeyondTheLongestAndReadsTheNext) {
  const std::string longest = "1 2 3" + std::string(SampleLines::kLongestLine - 5, ' ');
  SampleLines lines;
  EXPECT_EQ(numbers_of(lines.take(longest + "\n")), (Numbers{1, 2, 3}));
  EXPECT_EQ(numbers_of(lines.take(longest + " 4 5 6\n")), Numbers{});
  EXPECT_EQ(lines.drops()[InputDrop::kTooLong], 1U);
  EXPECT_EQ(numbers_of(lines.take("7 8 9\n")), (Numbers{7, 8, 9}));
}

}  // namespace
}  // namespace cipherlane::udp
