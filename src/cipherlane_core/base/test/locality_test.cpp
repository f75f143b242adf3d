// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/base/locality.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace cipherlane {
namespace {

TEST(InStages, EachIndexPassesEachStageOnceAndInOrder) {
  for (std::size_t count = 0; count < 20; ++count) {
    std::vector<int> passed(count);
    std::size_t finished = 0;
    in_stages(
        count, [&](std::size_t i) { EXPECT_EQ(passed.at(i)++, 0); },
        [&](std::size_t i) { EXPECT_EQ(passed.at(i)++, 1); },
        [&](std::size_t i) {
          EXPECT_EQ(passed.at(i), 2);
          EXPECT_EQ(i, finished++);
        });
    EXPECT_EQ(finished, count);
  }
}

TEST(FirstFailing, FindsEveryPlaceAtEverySize) {
  for (int size = 0; size < 40; ++size) {
    std::vector<int> items(size);
    std::iota(items.begin(), items.end(), 0);
    for (int place = 0; place <= size; ++place) {
      EXPECT_EQ(first_failing(items, [&](int item) { return item < place; }) - items.begin(),
                place);
    }
  }
}

}  // namespace
}  // namespace cipherlane
