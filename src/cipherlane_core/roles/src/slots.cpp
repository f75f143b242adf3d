// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>

#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

namespace {

/// That of C-V2X mode 4.
constexpr Duration kShortestWindow = std::chrono::milliseconds(20);

}  // namespace

Slots Slots::of(const Config& config) {
  const Reporting& reporting = config.reporting;
  const link::Transmission report = footprint(config).report;
  radio::Traits air = config.radio.channel;
  if (air.collides()) {
    air.overhead_us = air.slot_overhead_us;
  }
  Slots slots{air.airtime(report.bytes, report.packets), SIZE_MAX, 1, reporting.period};
  if (const Duration step = from_seconds(air.step_us / 1e6); step > Duration::zero()) {
    slots.length = (slots.length + step - Duration(1)) / step * step;
  }
  slots.window = from_seconds(air.window_ms / 1e3);
  slots.unseated_reports = !air.collides() && 16 * slots.length <= reporting.period;
  if (slots.length == Duration::zero()) {
    return slots;
  }
  // The last reports need time to arrive, and the lost ones room to be sent again.
  const Duration in_time =
      slots.window > Duration::zero()
          ? slots.window
          : std::max(reporting.deadline * 19 / 20 - from_seconds(air.delay_ms / 1e3),
                     reporting.deadline / 4);
  const double repeated = report.packets == 1 ? std::min(air.loss, 0.5) : 0;  // Others have parity.
  for (;; slots.span = reporting.period * ++slots.stride) {
    const double fit = to_seconds(std::min(in_time, slots.latest_end())) * (1 - repeated) /
                       to_seconds(slots.length);
    slots.most = std::max<std::size_t>(1, static_cast<std::size_t>(fit));
    if (fit >= reporting.min_cohort || slots.latest_end() >= in_time) {
      slots.unseated_reports &= slots.stride == 1;
      return slots;
    }
  }
}

Duration Slots::end(Size size) const {
  const Duration taken = start(size.slots);
  if (window == Duration::zero() || size.slots == 0) {
    return taken;
  }
  // Those that choose for themselves need some room to choose from.
  const Duration roomy = std::chrono::ceil<std::chrono::milliseconds>(taken * 8 / 7);
  return std::min(window, std::max<Duration>(roomy, kShortestWindow));
}

std::optional<std::size_t> Slots::of_seat(std::size_t seat, Size size, Round round) const {
  if (round % stride != 0) {
    return std::nullopt;
  }
  if (size.slots == size.seats) {
    return seat;
  }
  const std::uint64_t seats = size.seats;
  const std::size_t slot = (seat + seats - round / stride % seats * size.slots % seats) % seats;
  return slot < size.slots ? std::optional(slot) : std::nullopt;
}

}  // namespace cipherlane::roles
