// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "repairs.hpp"

#include <algorithm>

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;

constexpr int kMostRequests = 12;

}  // namespace

Duration lull(const session::Tuning& tuning, const Slots& slots) {
  // Where the radio loses nothing, a report that is missing is far more often late than lost.
  const Duration hosts = tuning.air.collides() ? 0ms : tuning.air.loss > 0 ? 1ms : 15ms;
  return from_seconds(tuning.air.jitter_ms / 1e3) + slots.start(2) + hosts;
}

Repairs::Repairs(const Config& config, std::size_t site, const session::Tuning& tuning,
                 const Slots& slots)
    : tuning_(tuning), slots_(slots), lull_(lull(tuning, slots)) {
  const auto sizes = he::Context(config.he_spec()).parameters(config.encrypted_values(site));
  if (tuning.repairs() && tuning.plan(kReportOverhead + sizes.report_bytes).packets == 1) {
    first_after_ = config.radio.repair_after;
  }
}

void Repairs::open(OpenRound& round, Time start) const {
  if (first_after_) {
    const Duration slots_end = slots_.end(round.size) + slots_.length;
    round.ask_at = start + std::max(*first_after_, slots_end) + tuning_.delay();
    round.air_until = start + slots_.latest_end() - tuning_.delay();
  }
}

void Repairs::heard(OpenRound& round, Time now) const {
  if (round.ask_at != kNever) {
    round.ask_at = std::max(round.ask_at, now + lull_);
    round.asked_in_vain = 0;
  }
}

std::optional<Repairs::Request> Repairs::ask(Round number, OpenRound& round, Time now) const {
  const Duration flight = 2 * tuning_.delay() + tuning_.small_airtime();
  const Duration left = round.deadline - now - flight;
  const std::int64_t missing = static_cast<std::int64_t>(round.awaited.values().size());
  const std::int64_t fit = left < slots_.length ? 0 : left / std::max<Duration>(slots_.length, 1us);

  // Losses come in bursts, so those that are asked again send more copies, while there is room.
  Missing request{number};
  request.copies = static_cast<std::uint8_t>(std::clamp<std::int64_t>(
      std::min<std::int64_t>(round.asked + 1, fit / (2 * missing + 1)), 1, Missing::kMostCopies));
  std::int64_t named = 0;
  for (std::size_t i = 0; i < round.seated.size() && named < fit && !round.congested(); ++i) {
    // If not all fit, it is not always the same that are left out.
    const std::size_t seat = (i + number * 37) % round.seated.size();
    if (round.awaited.contains(round.seated[seat])) {
      request.add(seat);
      ++named;
    }
  }
  const Duration repeats = slots_.length * named * request.copies;
  ++round.asked_in_vain;
  const bool again =
      ++round.asked < kMostRequests && fit > 0 && missing > 0 && !tuning_.answers_wait();
  round.ask_at = again ? now + flight + repeats + lull_ : kNever;
  if (named == 0) {
    return std::nullopt;
  }
  return Request{std::move(request), repeats};
}

}  // namespace cipherlane::roles
