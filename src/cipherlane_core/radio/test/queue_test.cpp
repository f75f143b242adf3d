// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "cipherlane/base/error.hpp"
#include "cipherlane/radio/model.hpp"

namespace cipherlane::radio {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

constexpr Time kStart = time_from_ns(1'000'000'000'000);

Keys ideal() {
  return {{{"radio", "queue"},
           {"loss", 0.0},
           {"burst_length", 1.0},
           {"delay_ms", 0.0},
           {"jitter_ms", 0.0},
           {"reorder", 0.0},
           {"bit_rate_mbps", 0.0},
           {"overhead_us", 0.0},
           {"queue_packets", 4096.0},
           {"mtu", 1400.0}}};
}

Keys ideal_but(const std::string& key, double value) {
  Keys keys = ideal();
  keys.values[key] = value;
  return keys;
}

/// Two RSUs 1 km apart. The packets of the first carry their serial number as the vehicle.
struct Air {
  explicit Air(const Keys& keys, std::uint64_t seed = 1)
      : radio(read_model(keys).start({{{0, 0}, 300, seed}, {{1000, 0}, 300, seed + 1}})) {}

  void offer(std::size_t size, Time now = kStart, Direction direction = Direction::kUplink,
             std::uint64_t link = 0) {
    radio->send({direction, 0, offered++, link, Bytes(size)}, now);
  }

  void run_out() {
    while (const auto delivery = radio->poll(0, radio->next_deadline(0))) {
      serials.push_back(delivery->packet.vehicle);
      delays.push_back(delivery->due - kStart);
    }
  }

  std::unique_ptr<Radio> radio;
  const Drops& drops = radio->drops(0);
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
  Keys keys = ideal_but("loss", loss);
  keys.values["burst_length"] = burst_length;
  Air air(keys);
  double lost = 0;
  double runs = 0;
  bool lost_last = false;
  for (int i = 0; i < 4 * kPackets; ++i) {
    air.offer(0, kStart, i % 2 == 0 ? Direction::kUplink : Direction::kDownlink, i / 2 % 2);
    const bool lost_now = !air.radio->poll(0, kStart);
    if (i % 4 == 0) {
      lost += lost_now ? 1 : 0;
      runs += lost_now && !lost_last ? 1 : 0;
      lost_last = lost_now;
    }
  }
  return {lost / kPackets, lost / runs};
}

TEST(Queue, IsTransparentOnlyWhenItChangesNothing) {
  EXPECT_TRUE(read_model(ideal()).traits.transparent);
  for (const char* key :
       {"loss", "delay_ms", "jitter_ms", "reorder", "bit_rate_mbps", "overhead_us"}) {
    EXPECT_FALSE(read_model(ideal_but(key, 0.5)).traits.transparent);
  }
}

TEST(Queue, HandsBackBytesVehicleAndDirectionAfterTheDelay) {
  Air air(ideal_but("delay_ms", 2));
  air.radio->send({Direction::kDownlink, 0, UINT64_MAX - 1, 0, bytes_of("hello")}, kStart);
  const Time due = kStart + milliseconds(2);
  EXPECT_EQ(air.radio->next_deadline(0), due);
  EXPECT_FALSE(air.radio->poll(0, due - Duration(1)));
  const Delivery delivery = air.radio->poll(0, due + milliseconds(5)).value();
  EXPECT_EQ(air.radio->next_deadline(0), kNever);
  air.offer(100, due + milliseconds(5));
  EXPECT_EQ(delivery.packet.bytes.to_text(), "hello");
  EXPECT_EQ(delivery.packet.vehicle, UINT64_MAX - 1);
  EXPECT_EQ(delivery.packet.direction, Direction::kDownlink);
  EXPECT_EQ(delivery.due, due);
}

TEST(Queue, EachRsuHasAQueueOfItsOwn) {
  Air air(ideal_but("overhead_us", 100));
  air.offer(10);
  air.offer(10);
  air.radio->send({Direction::kUplink, 1, 7, 0, Bytes(10)}, kStart);
  air.run_out();
  EXPECT_EQ(air.serials, (std::vector<std::uint64_t>{0, 1}));
  EXPECT_EQ(air.radio->next_deadline(1), kStart + microseconds(100));
}

TEST(Queue, ABroadcastTakesTheAirOnceAndLeavesItsLossToTheVehicles) {
  Keys keys = ideal_but("overhead_us", 100);
  keys.values["loss"] = 0.9;
  keys.values["burst_length"] = 20.0;
  Air air(keys);
  for (int i = 0; i < 50; ++i) {
    air.radio->send({Direction::kDownlink, 0, kEveryVehicle, 0, Bytes(10)}, kStart);
  }
  air.run_out();
  EXPECT_EQ(air.serials, std::vector<std::uint64_t>(50, kEveryVehicle));
  EXPECT_EQ(air.delays.back(), milliseconds(5));
  const Model model = read_model(keys);
  EXPECT_EQ(model.side, Side::kRsu);
  EXPECT_EQ(model.broadcast_loss.share, 0.9);
  EXPECT_EQ(model.broadcast_loss.burst_length, 20);
}

TEST(Queue, APacketThatWouldOutwaitItsLifetimeTakesNoAirtime) {
  const auto radio =
      read_model(ideal_but("overhead_us", 1000)).start({{{}, 300, 1, milliseconds(10)}});
  for (int i = 0; i < 100; ++i) {
    radio->send({Direction::kUplink, 0, 1, 1, Bytes(10)}, kStart);
  }
  EXPECT_EQ(radio->drops(0)[Drop::kStale], 89U);
  EXPECT_EQ(radio->busy(0), milliseconds(11));

  const Time later = kStart + milliseconds(11);
  while (radio->poll(0, later)) {
  }
  radio->send({Direction::kUplink, 0, 1, 1, Bytes(10)}, later);
  EXPECT_EQ(radio->next_deadline(0), later + milliseconds(1));
}

TEST(Queue, BothDirectionsTakeTurnsOnOneMedium) {
  Keys keys = ideal_but("bit_rate_mbps", 8);
  keys.values["overhead_us"] = 40.0;
  Air air(keys);
  air.offer(1000);
  air.offer(100, kStart, Direction::kDownlink);
  air.offer(10, kStart + milliseconds(5));
  air.run_out();
  EXPECT_EQ(air.delays,
            (std::vector<Duration>{microseconds(1040), microseconds(1180), microseconds(5050)}));
}

TEST(Queue, ALostPacketStillTakesItsAirtime) {
  Keys keys = ideal_but("overhead_us", 100);
  keys.values["loss"] = 0.5;
  Air air(keys);
  for (int i = 0; i < 100; ++i) {
    air.offer(10);
  }
  air.run_out();
  EXPECT_GT(air.drops[Drop::kLost], 0U);
  EXPECT_EQ(air.radio->busy(0), milliseconds(10));
  EXPECT_EQ(air.radio->busy(1), Duration::zero());
  EXPECT_EQ(air.drops[Drop::kLost] + air.serials.size(), 100U);
  EXPECT_EQ(air.delays.back(), microseconds(100 * (air.serials.back() + 1)));
}

TEST(Queue, OverloadIsDroppedAndTheWaitStaysBounded) {
  Keys keys = ideal_but("bit_rate_mbps", 8);
  keys.values["queue_packets"] = 10.0;
  Air air(keys);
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

TEST(Queue, BoundsWhatIsUnderWayWithoutABitRate) {
  Air air(ideal_but("delay_ms", 1000));
  for (int i = 0; i < 4096 + 131'072 + 5; ++i) {
    air.offer(0);
  }
  EXPECT_EQ(air.drops[Drop::kQueueFull], 5U);
}

TEST(Queue, DropsAPacketPastTheMtu) {
  Air air(ideal());
  air.offer(1401);
  air.offer(1400);
  air.run_out();
  EXPECT_EQ(air.serials, std::vector<std::uint64_t>{1});
  EXPECT_EQ(air.drops[Drop::kOverMtu], 1U);
}

TEST(Queue, IndependentLossHasItsRateAndChanceRuns) {
  const Losses losses = measure_losses(0.1, 1);
  EXPECT_NEAR(losses.share, 0.1, 0.005);
  EXPECT_NEAR(losses.mean_run, 1 / 0.9, 0.02);
}

TEST(Queue, BurstLossHasItsRateAndLengthInEachFlow) {
  const Losses losses = measure_losses(0.1, 5);
  EXPECT_NEAR(losses.share, 0.1, 0.012);
  EXPECT_NEAR(losses.mean_run, 5, 0.4);
}

TEST(Queue, BurstsTooShortForTheRateKeepTheRate) {
  EXPECT_NEAR(measure_losses(0.8, 2).share, 0.8, 0.005);
}

TEST(Queue, ACrowdOfNewKeysMeetsTheSameRate) {
  Keys keys = ideal_but("loss", 0.1);
  keys.values["burst_length"] = 5.0;
  Air air(keys);
  for (std::uint64_t key = 0; key < 100'000; ++key) {
    air.offer(0, kStart, Direction::kUplink, key);
    air.radio->poll(0, kStart);
  }
  EXPECT_NEAR(static_cast<double>(air.drops[Drop::kLost]), 10'000, 500);
}

TEST(Queue, JitterIsUniformAboveTheDelay) {
  Keys keys = ideal_but("delay_ms", 2);
  keys.values["jitter_ms"] = 4.0;
  Air air(keys);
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

TEST(Queue, HoldsBackTheShareToReorderAndKeepsTheOrderOfTheRest) {
  Air air(ideal_but("reorder", 0.25));
  for (int i = 0; i < 4000; ++i) {
    air.offer(0);
  }
  air.run_out();
  const auto held = std::count(air.delays.begin(), air.delays.end(), milliseconds(2));
  EXPECT_NEAR(static_cast<double>(held), 1000, 100);
  EXPECT_EQ(std::is_sorted_until(air.serials.begin(), air.serials.end()), air.serials.end() - held);
}

TEST(Queue, TheSeedAloneDecidesTheDeliveries) {
  const auto serials = [](std::uint64_t seed) {
    Keys keys = ideal_but("loss", 0.3);
    keys.values["jitter_ms"] = 1.0;
    Air air(keys, seed);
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

TEST(Queue, RefusesASettingOutOfRangeWithItsValueAndLimit) {
  const auto refusal = [](const Keys& keys) -> std::string {
    try {
      const Air air(keys);
    } catch (const ConfigError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(refusal(ideal_but("loss", 1)), "link.loss: 1 must be at least 0 and under 1");
  EXPECT_EQ(refusal(ideal_but("delay_ms", -2)), "link.delay_ms: -2 must be from 0 to 60000");
  for (const auto field : {"loss", "burst_length", "delay_ms", "jitter_ms", "reorder",
                           "bit_rate_mbps", "overhead_us"}) {
    EXPECT_NE(refusal(ideal_but(field, std::nan(""))), "");
  }
  EXPECT_EQ(refusal({{{"radio", "queue"}}}), "link.loss is missing");
  EXPECT_EQ(refusal({{{"radio", "smoke"}}}).find("link.radio: 'smoke' is not one of "), 0U);
}

}  // namespace
}  // namespace cipherlane::radio
