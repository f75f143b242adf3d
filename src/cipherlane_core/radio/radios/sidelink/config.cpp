// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "config.hpp"

#include <algorithm>
#include <cmath>

namespace cipherlane::radio::sidelink {
namespace {

/// A packet goes in the subframe after the one in which it comes, and arrives at its end.
constexpr double kLongestDelayMs = 2;

Schedule read_schedule(const Keys& keys) {
  Schedule schedule;
  schedule.subchannels = static_cast<int>(keys.number("sidelink.subchannels", 1, kMostSubchannels));
  schedule.window = std::llround(keys.number("sidelink.window_ms", kShortestWindow, kPeriodStep));
  schedule.period = std::llround(keys.number("sidelink.period_ms", kPeriodStep, kSensingWindow));
  keys.require(schedule.period % kPeriodStep == 0, "sidelink.period_ms", "a multiple of 100");
  schedule.keep_probability = keys.number("sidelink.keep_probability", 0, 1);
  return schedule;
}

/// Each broadcast is to be out before the next comes.
Background read_background(const Keys& keys, Schedule schedule) {
  const double rate_hz = keys.number("background.rate_hz");
  keys.require(rate_hz >= 0.1 && rate_hz <= 50, "background.rate_hz", "from 0.1 to 50");
  const Subframe interval = std::llround(1000 / rate_hz);
  schedule.window = std::min(interval, kPeriodStep);
  schedule.period = std::clamp(interval / kPeriodStep * kPeriodStep, kPeriodStep, kSensingWindow);
  return {from_seconds(1 / rate_hz),
          static_cast<std::size_t>(keys.number("background.bytes", 1, 2000)), schedule};
}

Traits read_traits(const Keys& keys, const Config& config) {
  Traits traits;
  traits.mtu = static_cast<std::size_t>(keys.number("mtu", 256, 65'000));
  // A wider block holds a little more for each subchannel, so this is safe to plan with.
  traits.step_us = 1000.0 / config.schedule.subchannels;
  traits.bit_rate_mbps = 8 * static_cast<double>(capacity(1)) / traits.step_us;
  // Without headers, half a byte keeps it above 0.
  traits.slot_overhead_us =
      8 * std::max(static_cast<double>(config.header_bytes), 0.5) / traits.bit_rate_mbps;
  traits.overhead_us = traits.slot_overhead_us + traits.step_us / 2;
  traits.delay_ms = kLongestDelayMs;
  traits.window_ms = config.assigned ? 0 : static_cast<double>(config.schedule.window);
  traits.loss = keys.number("sidelink.expected_loss");
  keys.require(traits.loss >= 0 && traits.loss < 1, "sidelink.expected_loss",
               "at least 0 and under 1");
  return traits;
}

}  // namespace

Config read_config(const Keys& keys) {
  Config config;
  config.power_dbm = keys.number("sidelink.power_dbm", -30, 23);
  config.rsu_height_m = keys.number("sidelink.rsu_height_m", 1, 100);
  config.assigned = keys.text("sidelink.resources") == "assigned";
  config.shadowing_db = keys.number("sidelink.shadowing_db", 0, 12);
  config.sensitivity_dbm = keys.number("sidelink.sensitivity_dbm", -110, -40);
  config.header_bytes = static_cast<std::size_t>(keys.number("sidelink.header_bytes", 0, 1000));
  config.queue_packets = static_cast<std::size_t>(keys.number("queue_packets", 1, 1'000'000));
  config.schedule = read_schedule(keys);
  config.lifetime = std::llround(
      keys.number("sidelink.lifetime_ms", static_cast<int>(config.schedule.window), 600'000));
  if (keys.values.count("background.rate_hz") > 0) {
    config.background = read_background(keys, config.schedule);
  }
  config.traits = read_traits(keys, config);
  return config;
}

}  // namespace cipherlane::radio::sidelink
