// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/sim/event_queue.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <tuple>

namespace cipherlane::sim {
namespace {

TEST(EventQueue, GivesEventsByTimeThenPacketsFirstThenAsAddedAlsoWhileMoreAreAdded) {
  std::mt19937 random(1);
  EventQueue queue;
  std::set<std::tuple<Time, bool, std::size_t>> expected;
  std::size_t added = 0;
  const auto packet_of = [](std::size_t node) {
    return Bytes(node % 50, static_cast<std::uint8_t>(node));
  };
  const auto add = [&](Time now) {
    const Time time = now + Duration(random() % 3);
    const bool is_timer = random() % 3 == 0;
    is_timer ? queue.add_timer(time, added)
             : queue.add_packet(time, added, {{}, added}, packet_of(added));
    expected.emplace(time, is_timer, added++);
  };
  while (added < 30) {
    add(Time());
  }
  while (!expected.empty()) {
    const auto first = expected.extract(expected.begin()).value();
    ASSERT_EQ(queue.next_time(), std::get<Time>(first));
    const Event event = queue.take();
    ASSERT_EQ(std::tie(event.time, event.is_timer, event.node), first);
    if (added < 2000) {
      add(event.time);
    }
    if (!event.is_timer) {
      EXPECT_EQ(event.route.peer, event.node);
      EXPECT_EQ(event.packet.to_bytes(), packet_of(event.node));
    }
  }
  EXPECT_EQ(queue.next_time(), kNever);
}

}  // namespace
}  // namespace cipherlane::sim
