// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <csignal>

#include "cipherlane/process/console.hpp"
#include "cipherlane/process/waiter.hpp"

namespace cipherlane::process {
namespace {

TEST(Console, ControlCharactersAreReplacedAndOtherTextIsKept) {
  testing::internal::CaptureStdout();
  log(stations::Level::kInfo, "a\nb\x1b[2J\x7f \xc2\x9b Straße £");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "a?b?[2J? ? Straße £\n");
}

TEST(Console, WarningsAndErrorsGoToStderr) {
  testing::internal::CaptureStderr();
  log(stations::Level::kWarning, "one");
  log_error("two");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "warning: one\nerror: two\n");
}

TEST(Waiter, ASignalAsksForAStopEvenIfItCameBeforeTheWait) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Waiter waiter;
    std::vector<pollfd> nothing;
    waiter.wait(nothing, Time());
    EXPECT_FALSE(waiter.stop_requested());
    std::raise(signal);
    waiter.wait(nothing, kNever);
    EXPECT_TRUE(waiter.stop_requested());
  }
}

}  // namespace
}  // namespace cipherlane::process
