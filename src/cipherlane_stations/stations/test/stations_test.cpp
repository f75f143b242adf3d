// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "cipherlane/stations/factory.hpp"
#include "cipherlane/test_support/files.hpp"
#include "cipherlane/test_support/scenario.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;

class RadioStation : public ::testing::Test, public Host {
 protected:
  RadioStation() {
    const Settings settings =
        test_support::load_scenario(scratch / "scenario.yaml", {{"delay_ms", "5"}, {"mtu", "256"}});
    radio = make_radio(settings, 0, *this);
    radio->handle_timeout();
  }

  Time now() override { return time; }
  void send(Route route, ByteView) override { sent.emplace_back(route.medium, route.peer); }
  void record(std::string_view, ByteView cdr) override {
    status = records::from_cdr<records::RoleStatus>(cdr).value();
  }
  void log(Level, std::string_view) override {}
  Stopwatch& stopwatch() override { return untimed; }

  test_support::ScratchFolder scratch;
  Time time{1'000'000s};
  Stopwatch untimed;
  std::vector<std::pair<Medium, std::uint64_t>> sent;
  records::RoleStatus status;
  std::unique_ptr<Station> radio;
};

TEST_F(RadioStation, PassesPacketsBothWaysAfterTheDelayAndKeepsTheirPeers) {
  radio->handle_packet({Medium::kAir, 7}, Bytes(20));
  radio->handle_packet({Medium::kAntenna, 9}, Bytes(20));
  ASSERT_EQ(radio->next_deadline(), time + 5ms);
  time += 5ms;
  radio->handle_timeout();
  EXPECT_EQ(sent, (decltype(sent){{Medium::kAntenna, 7}, {Medium::kAir, 9}}));
}

TEST_F(RadioStation, PassesABroadcastOnAsOne) {
  radio->handle_packet({Medium::kAntenna, kEveryPeer}, Bytes(20));
  time += 5ms;
  radio->handle_timeout();
  EXPECT_EQ(sent, (decltype(sent){{Medium::kAir, kEveryPeer}}));
}

TEST_F(RadioStation, APacketMayWaitForTheDeadlineOr100MsOrTheLargestMessage) {
  // Each packet takes 1 ms, and its bytes next to no time unless there is a bit rate.
  const auto longest_wait = [&](const std::string& deadline_ms, const std::string& mbps) {
    const auto air =
        test_support::load_scenario(
            scratch / "scenario.yaml",
            {{"overhead_us", "1000"}, {"deadline_ms", deadline_ms}, {"bit_rate_mbps", mbps}})
            .start_radio();
    while (air->drops(0).all().empty()) {
      air->send({}, time);
    }
    EXPECT_EQ(air->drops(0)[radio::Drop::kStale], 1U);
    return air->busy(0) - 1ms;
  };
  EXPECT_EQ(longest_wait("80", "0"), 100ms);
  EXPECT_EQ(longest_wait("700", "0"), 700ms);
  EXPECT_GT(longest_wait("80", "0.1"), 1s);
}

TEST_F(RadioStation, RecordsForHowLongTheAirWasBusy) {
  radio = make_radio(
      test_support::load_scenario(scratch / "scenario.yaml", {{"overhead_us", "70"}}), 0, *this);
  radio->handle_packet({Medium::kAir, 7}, Bytes(20));
  radio->handle_packet({Medium::kAntenna, kEveryPeer}, Bytes(20));
  radio->finish();
  EXPECT_EQ(status.counters.at(0).name, "busy_us");
  EXPECT_EQ(status.counters.at(0).value, 140U);
}

TEST_F(RadioStation, RecordsItsDropsUnderItsOwnRole) {
  radio->handle_packet({Medium::kAir, 7}, Bytes(257));
  radio->finish();
  EXPECT_EQ(status.role, "radio");
  ASSERT_EQ(status.drops.size(), 1U);
  EXPECT_EQ(status.drops[0].name, "channel_over_mtu");
}

TEST_F(RadioStation, StopsWithAMessageWhenTheClockIsSetFarBack) {
  time -= 1h;
  ASSERT_EQ(radio->next_deadline(), time);
  try {
    radio->handle_timeout();
    FAIL() << "it would have waited for an hour";
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "the clock was set back by 3600 s; start crossing again");
  }
}

}  // namespace
}  // namespace cipherlane::stations
