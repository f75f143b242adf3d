// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/base/stock.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <set>
#include <stdexcept>
#include <thread>

namespace cipherlane {
namespace {

TEST(Stock, GivesEachItemOnceAndMakesFewBeyondThose) {
  for (const std::size_t threads : {0U, 1U, 3U}) {
    std::atomic<std::size_t> made = 0;
    std::set<std::size_t> taken;
    {
      Stock<std::size_t> stock([&] { return made++; }, {threads, 2, 8});
      for (int i = 0; i < 1000; ++i) {
        taken.insert(stock.take());
      }
    }
    EXPECT_EQ(taken.size(), 1000U);
    EXPECT_LE(made, 1000 + (threads > 0 ? 8 + threads : 0));
  }
}

TEST(Stock, MakesItemsOnAnotherThreadBeforeTheyAreWanted) {
  std::atomic<int> begun = 0;
  Stock<std::thread::id> stock(
      [&] {
        ++begun;
        return std::this_thread::get_id();
      },
      {1, 2, 2});
  while (begun < 2) {
    std::this_thread::yield();
  }
  EXPECT_NE(stock.take(), std::this_thread::get_id());
}

TEST(Stock, TheCallerGetsWhatMakingThrows) {
  Stock<int> stock([]() -> int { throw std::runtime_error("none"); }, {1, 1, 1});
  EXPECT_THROW(stock.take(), std::runtime_error);
}

}  // namespace
}  // namespace cipherlane
