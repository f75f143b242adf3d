// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/channel/channel.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "cipherlane/base/error.hpp"

namespace cipherlane::channel {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

constexpr Time kStart = time_from_ns(1'000'000'000'000);

Config ideal() {
  Config config;
  config.burst_length = 1;
  config.queue_packets = 4096;
  config.mtu = 1400;
  return config;
}

Config ideal_but(double Config::* field, double value) {
  Config config = ideal();
  config.*field = value;
  return config;
}

/// A channel whose packets carry their serial number as the peer.
struct Air {
  explicit Air(const Config& config, std::uint64_t seed = 1) : channel(config, seed, drops) {}

  void offer(std::size_t size, Time now = kStart, Direction direction = Direction::kUplink,
             std::uint64_t loss_key = 0) {
    channel.offer(direction, offered++, loss_key, Bytes(size), now);
  }

  void run_out() {
    while (const auto delivery = channel.poll(channel.next_deadline())) {
      serials.push_back(delivery->peer);
      delays.push_back(delivery->due - kStart);
    }
  }

  Drops drops;
  Channel channel;
  std::uint64_t offered = 0;
  std::vector<std::uint64_t> serials;
  std::vector<Duration> delays;
};

struct Losses {
  double share;
  double mean_run;
};

/// Of one flow among four that take turns: two keys, in both directions.
Losses measure_losses(double loss, double burst_length) {
  constexpr int kPackets = 100'000;
  Config config = ideal_but(&Config::loss, loss);
  config.burst_length = burst_length;
  Air air(config);
  double lost = 0;
  double runs = 0;
  bool lost_last = false;
  for (int i = 0; i < 4 * kPackets; ++i) {
    air.offer(0, kStart, i % 2 == 0 ? Direction::kUplink : Direction::kDownlink, i / 2 % 2);
    const bool lost_now = !air.channel.poll(kStart);
    if (i % 4 == 0) {
      lost += lost_now ? 1 : 0;
      runs += lost_now && !lost_last ? 1 : 0;
      lost_last = lost_now;
    }
  }
  return {lost / kPackets, lost / runs};
}

TEST(Channel, IsTransparentOnlyWhenItChangesNothing) {
  EXPECT_TRUE(Air(ideal()).channel.transparent());
  for (const auto field : {&Config::loss, &Config::delay_ms, &Config::jitter_ms, &Config::reorder,
                           &Config::bit_rate_mbps, &Config::overhead_us}) {
    EXPECT_FALSE(Air(ideal_but(field, 0.5)).channel.transparent());
  }
}

TEST(Channel, HandsBackBytesPeerAndDirectionAfterTheDelay) {
  Air air(ideal_but(&Config::delay_ms, 2));
  air.channel.offer(Direction::kDownlink, UINT64_MAX, 0, bytes_of("hello"), kStart);
  const Time due = kStart + milliseconds(2);
  EXPECT_EQ(air.channel.next_deadline(), due);
  EXPECT_FALSE(air.channel.poll(due - Duration(1)));
  const Delivery delivery = air.channel.poll(due + milliseconds(5)).value();
  EXPECT_EQ(air.channel.next_deadline(), kNever);
  air.offer(100, due + milliseconds(5));
  EXPECT_EQ(delivery.packet.to_text(), "hello");
  EXPECT_EQ(delivery.peer, UINT64_MAX);
  EXPECT_EQ(delivery.direction, Direction::kDownlink);
  EXPECT_EQ(delivery.due, due);
}

TEST(Channel, BothDirectionsTakeTurnsOnOneMedium) {
  Config config = ideal_but(&Config::bit_rate_mbps, 8);
  config.overhead_us = 40;
  Air air(config);
  air.offer(1000);
  air.offer(100, kStart, Direction::kDownlink);
  air.offer(10, kStart + milliseconds(5));
  air.run_out();
  EXPECT_EQ(air.delays,
            (std::vector<Duration>{microseconds(1040), microseconds(1180), microseconds(5050)}));
}

TEST(Channel, ALostPacketStillTakesItsAirtime) {
  Config config = ideal_but(&Config::overhead_us, 100);
  config.loss = 0.5;
  Air air(config);
  for (int i = 0; i < 100; ++i) {
    air.offer(10);
  }
  air.run_out();
  EXPECT_GT(air.drops[Drop::kLost], 0U);
  EXPECT_EQ(air.drops[Drop::kLost] + air.serials.size(), 100U);
  EXPECT_EQ(air.delays.back(), microseconds(100 * (air.serials.back() + 1)));
}

TEST(Channel, OverloadIsDroppedAndTheWaitStaysBounded) {
  Config config = ideal_but(&Config::bit_rate_mbps, 8);
  config.queue_packets = 10;
  Air air(config);
  for (int i = 0; i < 2000; ++i) {
    air.offer(1000, kStart + microseconds(500 * i));
  }
  air.run_out();
  EXPECT_EQ(air.serials.size(), 1009U);  // a second's worth, and the queue
  EXPECT_EQ(air.drops[Drop::kQueueFull], 991U);
  for (std::size_t i = 0; i < air.serials.size(); ++i) {
    ASSERT_LE(air.delays[i] - microseconds(500 * air.serials[i]), milliseconds(10));
  }
}

TEST(Channel, BoundsWhatIsUnderWayWithoutABitRate) {
  Air air(ideal_but(&Config::delay_ms, 1000));
  for (int i = 0; i < 4096 + 131'072 + 5; ++i) {
    air.offer(0);
  }
  EXPECT_EQ(air.drops[Drop::kQueueFull], 5U);
}

TEST(Channel, DropsAPacketPastTheMtu) {
  Air air(ideal());
  air.offer(1401);
  air.offer(1400);
  air.run_out();
  EXPECT_EQ(air.serials, std::vector<std::uint64_t>{1});
  EXPECT_EQ(air.drops[Drop::kOverMtu], 1U);
}

TEST(Channel, IndependentLossHasItsRateAndChanceRuns) {
  const Losses losses = measure_losses(0.1, 1);
  EXPECT_NEAR(losses.share, 0.1, 0.005);
  EXPECT_NEAR(losses.mean_run, 1 / 0.9, 0.02);
}

TEST(Channel, BurstLossHasItsRateAndLengthInEachFlow) {
  const Losses losses = measure_losses(0.1, 5);
  EXPECT_NEAR(losses.share, 0.1, 0.012);
  EXPECT_NEAR(losses.mean_run, 5, 0.4);
}

TEST(Channel, BurstsTooShortForTheRateKeepTheRate) {
  EXPECT_NEAR(measure_losses(0.8, 2).share, 0.8, 0.005);
}

TEST(Channel, ACrowdOfNewKeysMeetsTheSameRate) {
  Config config = ideal_but(&Config::loss, 0.1);
  config.burst_length = 5;
  Air air(config);
  for (std::uint64_t key = 0; key < 100'000; ++key) {
    air.offer(0, kStart, Direction::kUplink, key);
    air.channel.poll(kStart);
  }
  EXPECT_NEAR(static_cast<double>(air.drops[Drop::kLost]), 10'000, 500);
}

TEST(Channel, JitterIsUniformAboveTheDelay) {
  Config config = ideal_but(&Config::delay_ms, 2);
  config.jitter_ms = 4;
  Air air(config);
  for (int i = 0; i < 4000; ++i) {
    air.offer(0);
  }
  air.run_out();
  ASSERT_TRUE(std::is_sorted(air.delays.begin(), air.delays.end()));
  EXPECT_GE(air.delays.front(), milliseconds(2));
  EXPECT_LE(air.delays.back(), milliseconds(6));
  EXPECT_NEAR(to_seconds(air.delays[1000]), 0.003, 0.00015);
  EXPECT_NEAR(to_seconds(air.delays[3000]), 0.005, 0.00015);
}

TEST(Channel, HoldsBackTheShareToReorderAndKeepsTheOrderOfTheRest) {
  Air air(ideal_but(&Config::reorder, 0.25));
  for (int i = 0; i < 4000; ++i) {
    air.offer(0);
  }
  air.run_out();
  const auto held = std::count(air.delays.begin(), air.delays.end(), milliseconds(2));
  EXPECT_NEAR(static_cast<double>(held), 1000, 100);
  EXPECT_EQ(std::is_sorted_until(air.serials.begin(), air.serials.end()), air.serials.end() - held);
}

TEST(Channel, TheSeedAloneDecidesTheDeliveries) {
  const auto serials = [](std::uint64_t seed) {
    Config config = ideal_but(&Config::loss, 0.3);
    config.jitter_ms = 1;
    Air air(config, seed);
    for (int i = 0; i < 12; ++i) {
      air.offer(0);
    }
    air.run_out();
    return air.serials;
  };
  // Fixed, so that a platform that draws differently is noticed.
  EXPECT_EQ(serials(1), (std::vector<std::uint64_t>{2, 4, 9, 11, 5, 7, 3}));
  EXPECT_NE(serials(2), serials(1));
}

TEST(Channel, RefusesASettingOutOfRangeWithItsValueAndLimit) {
  const auto refusal = [](const Config& config) -> std::string {
    try {
      const Air air(config);
    } catch (const ConfigError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(refusal(ideal_but(&Config::loss, 1)), "link.loss: 1 must be at least 0 and under 1");
  EXPECT_EQ(refusal(ideal_but(&Config::delay_ms, -2)), "link.delay_ms: -2 must be from 0 to 60000");
  for (const auto field :
       {&Config::loss, &Config::burst_length, &Config::delay_ms, &Config::jitter_ms,
        &Config::reorder, &Config::bit_rate_mbps, &Config::overhead_us}) {
    EXPECT_NE(refusal(ideal_but(field, std::nan(""))), "");
  }
}

}  // namespace
}  // namespace cipherlane::channel
