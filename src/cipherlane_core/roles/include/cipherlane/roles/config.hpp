// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/time.hpp"
#include "cipherlane/he/spec.hpp"
#include "cipherlane/link/config.hpp"
#include "cipherlane/radio/traits.hpp"
#include "cipherlane/roles/drop.hpp"
#include "cipherlane/roles/site.hpp"
#include "cipherlane/session/tuning.hpp"

namespace cipherlane::roles {

using session::Counters;
using session::Hop;

using Round = std::uint64_t;
inline constexpr Round kNoRound = UINT64_MAX;

/// The fields that a vehicle fills in itself, with 0 or 1. Any other is the user's own.
inline constexpr std::string_view kStopped = "stopped";
inline constexpr std::string_view kHardBraking = "hard_braking";

/// A vehicle listens for an RSU from this many times `Reporting::join_ahead` before it is in range.
/// Where packets collide, air is short, and it joins as soon as it hears that RSU.
inline constexpr int kHearingLead = 3;

/// What an application at the TMC tells every vehicle of one RSU. The roles only carry it.
struct Notice {
  std::uint8_t type = 0;  ///< From 44 to 63. Each application that sends notices has its own.
  Round round = 0;        ///< A vehicle keeps the notice of the latest round.
  Bytes body;
};

/// A value from 0 to `max` that a report has for each zone, after presence and speed.
struct Field {
  std::string name;
  std::uint32_t max = 0;
};

/// What differential privacy comes to for one scenario. docs/explanation/privacy.md derives it.
struct Noise {
  /// The RSU adds noise of this scale to each value of a sum, and so does the key holder.
  std::uint32_t sigma = 0;
  std::uint32_t scale = 0;        ///< What one vehicle in a zone weighs. It is a multiple of 5.
  std::uint32_t field_scale = 0;  ///< What the `max` of a field weighs, except `kStopped`.
  std::uint32_t zones = 0;        ///< The most in which a vehicle counts at once.
  /// For how many rounds a vehicle reports a hard braking. A single one would be lost in the noise.
  std::uint32_t braking_rounds = 0;
  Duration smoothing{};  ///< The time constant of the filter.
};

struct Reporting {
  Duration period{};
  Duration deadline{};
  std::uint32_t min_cohort = 0;
  std::uint32_t capacity = 0;
  double speed_step_mps = 0;
  double max_speed_mps = 0;
  Duration stale_after{};  ///< How long the sample of a live vehicle holds.
  std::vector<Field> fields{};
  double stopped_below_mps = 0;         ///< For the field `kStopped`.
  double hard_braking_mps2 = 0;         ///< For the field `kHardBraking`.
  std::optional<double> abrupt_mps2{};  ///< A harder stop is not braking.
  Duration join_ahead{};  ///< A vehicle joins when its velocity brings it in range within this.
  std::optional<Noise> noise{};  ///< None if sums are exact.

  std::optional<std::size_t> field_index(std::string_view name) const;

  /// Both are on the RSU's clock.
  Time start_of(Round round) const { return Time(period * static_cast<std::int64_t>(round)); }
  Round round_at(Time time) const { return time.time_since_epoch() / period; }

  /// The nearest step, and no more than that of `max_speed_mps`.
  std::uint32_t speed_steps(double speed_mps) const;
};

struct Radio {
  /// Roles only fit their timers and parity to it. Whoever drives them applies it.
  radio::Traits channel;
  link::Recovery recovery = link::Recovery::kNone;
  double pace_mbps = 0;
  Duration repair_after{};
  Duration reassembly_timeout{};
};

/// RSUs whose sums the TMC adds before it decrypts. Their zones are disjoint, and no RSU is in two.
struct Region {
  std::string name;
  std::vector<std::size_t> sites;
  std::uint32_t capacity = 0;  ///< The most reports at all of them together.
};

/// What all the roles of a run agree on. Regions and extra fields are off unless set; the rest has
/// no defaults.
struct Config {
  std::vector<Site> sites;
  Reporting reporting;
  he::Profile profile = he::Profile::kNone;
  he::Scheme scheme = he::Scheme::kBfv;
  session::Handshake handshake;
  Radio radio;
  std::vector<Region> regions{};
  /// As `Radio::channel`, of the way to the TMC. Its MTU is that of the air.
  radio::Traits backhaul{};

  /// The number of values that a report to this site encrypts. The sums of a region must line up,
  /// so there zeros fill a report up to the longest of the region. But noisy sums are not added.
  std::size_t encrypted_values(std::size_t site) const;
  he::Spec he_spec() const;
  /// For the site with the most zones. Throws a ConfigError if the sums would not fit.
  he::Parameters he_parameters() const;
};

/// The limits and timers that suit a hop's radio and messages.
session::Tuning tune(const Config& config, Hop hop);

/// How the reports of a round share the air around one RSU.
///
/// Each vehicle that reports has a seat, and the seats are numbered from 0. Its slot is its seat,
/// unless there are more seats than slots. Then the slots move on over the seats from round to
/// round, so that all vehicles are heard equally often.
struct Slots {
  Duration length{};
  std::size_t most = 0;  ///< In one round.
  /// Only each so-manieth round has slots. It is above 1 if a cohort's reports outlast a period.
  Round stride = 1;
  Duration span{};  ///< Of that many rounds.
  /// A vehicle with no seat yet may report at the start of a round, as that disturbs nobody.
  bool unseated_reports = false;
  /// The longest in which a radio chooses the times of reports by itself, if it does.
  Duration window{};

  /// What an RSU has published. It has no more slots than seats.
  struct Size {
    std::uint32_t seats = 0;
    std::uint32_t slots = 0;
  };

  static Slots of(const Config& config);

  std::optional<std::size_t> of_seat(std::size_t seat, Size size, Round round) const;
  /// From the start of a round.
  Duration start(std::size_t slot) const { return length * static_cast<std::int64_t>(slot); }
  Duration report_at(std::size_t slot) const { return start(window > Duration::zero() ? 0 : slot); }
  Duration end(Size size) const;
  /// Whatever happens, the rest of a span is for joins.
  Duration latest_end() const { return span * 4 / 5; }
};

/// The first transmission of a report and of a pad, at the site with the most zones.
struct Footprint {
  link::Transmission report;
  link::Transmission pad;
  /// The air of the turns in which a vehicle sends a pad, and its handshake.
  Duration pad_turn{};
  Duration handshake_turn{};
};

Footprint footprint(const Config& config);

}  // namespace cipherlane::roles
