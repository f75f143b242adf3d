// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cipherlane/base/time.hpp"
#include "cipherlane/channel/channel.hpp"
#include "cipherlane/he/spec.hpp"
#include "cipherlane/link/config.hpp"
#include "cipherlane/pq/suite.hpp"
#include "cipherlane/roles/site.hpp"

namespace cipherlane::roles {

using Round = std::uint64_t;
inline constexpr Round kNoRound = UINT64_MAX;

struct Reporting {
  Duration period{};
  Duration deadline{};
  std::uint32_t min_cohort = 0;
  std::uint32_t capacity = 0;
  double speed_step_mps = 0;
  double max_speed_mps = 0;
  Duration stale_after{};  ///< How long the sample of a live vehicle holds.

  /// Both are on the RSU's clock.
  Time start_of(Round round) const { return Time(period * static_cast<std::int64_t>(round)); }
  Round round_at(Time time) const { return time.time_since_epoch() / period; }

  /// The nearest step, and no more than that of `max_speed_mps`.
  std::uint32_t speed_steps(double speed_mps) const;
};

struct Handshake {
  const pq::Suite* suite = nullptr;
  const pq::SignatureScheme* signature = nullptr;
  Duration freshness{};
  Duration rotation{};
};

struct Radio {
  /// Roles only fit their timers and parity to it. Whoever drives them applies it.
  channel::Config channel;
  link::Recovery recovery = link::Recovery::kNone;
  double pace_mbps = 0;
  Duration repair_after{};
  Duration reassembly_timeout{};
};

/// What all the roles of a run agree on. There are no defaults: set every field.
struct Config {
  std::vector<Site> sites;
  Reporting reporting;
  he::Profile profile = he::Profile::kNone;
  he::Scheme scheme = he::Scheme::kBfv;
  Handshake handshake;
  Radio radio;

  he::Spec he_spec() const;
  /// For the site with the most zones. Throws a ConfigError if the sums would not fit.
  he::Parameters he_parameters() const;
};

/// The first transmission of a report and of a pad, at the site with the most zones.
struct Footprint {
  link::Transmission report;
  link::Transmission pad;
};

Footprint footprint(const Config& config);

}  // namespace cipherlane::roles
