// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "command_line.hpp"

#include <gtest/gtest.h>

#include "cipherlane/test_support/errors.hpp"

namespace cipherlane::app {
namespace {

using test_support::refuses;

const Command kRsu = {"rsu", "RESOLVED NAME --bus SOCKET", "", nullptr};

testing::AssertionResult misuse(const std::string& fault, const std::vector<std::string>& words) {
  return refuses(fault + "; usage: cipherlane_host rsu RESOLVED NAME --bus SOCKET",
                 [&] { parse_arguments(kRsu, words); });
}

TEST(CommandLine, OptionsMayStandAnywhereAndNamesMayLookLikeOptions) {
  EXPECT_EQ(parse_arguments(kRsu, {"a.yaml", "--bus", "b", "-north"}),
            (Arguments{{"RESOLVED", "a.yaml"}, {"NAME", "-north"}, {"--bus", "b"}}));
  EXPECT_EQ(parse_arguments(kRsu, {"--bus", "b", "--", "a.yaml", "--bus"}).at("NAME"), "--bus");
}

TEST(CommandLine, AFlagIsOptionalAndTakesNoValue) {
  const Command sim = {"sim", "RESOLVED [--measure]", "", nullptr};
  EXPECT_EQ(parse_arguments(sim, {"a.yaml"}), (Arguments{{"RESOLVED", "a.yaml"}}));
  EXPECT_EQ(parse_arguments(sim, {"--measure", "a.yaml"}),
            (Arguments{{"RESOLVED", "a.yaml"}, {"--measure", ""}}));
}

TEST(CommandLine, AMistakeIsNamedBesideTheUsage) {
  EXPECT_TRUE(misuse("NAME is missing", {"a.yaml", "--bus", "b"}));
  EXPECT_TRUE(misuse("--bus is missing", {"a.yaml", "north"}));
  EXPECT_TRUE(misuse("--bus needs a value", {"a.yaml", "north", "--bus"}));
  EXPECT_TRUE(misuse("--bus was given twice", {"--bus", "b", "--bus", "c"}));
  EXPECT_TRUE(misuse("'--bag' was not expected", {"a.yaml", "north", "--bag", "b"}));
}

TEST(CommandLine, AnUnknownCommandListsThoseThereAre) {
  EXPECT_TRUE(
      refuses("no command 'rus'; the commands are rsu", [] { find_command({kRsu}, "rus"); }));
}

TEST(CommandLine, ASerialIsAWholeNumberThatFits64Bits) {
  EXPECT_EQ(parse_serial("18446744073709551615"), UINT64_MAX);
  for (const std::string text : {"", "-1", "12x", "18446744073709551616"}) {
    EXPECT_TRUE(refuses("'" + text + "'", [&] { parse_serial(text); }));
  }
}

}  // namespace
}  // namespace cipherlane::app
