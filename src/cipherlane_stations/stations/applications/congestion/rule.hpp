// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "cipherlane/roles/result.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {

/// A zone is congested if it is both full and slow.
struct CongestionRule {
  std::uint32_t min_vehicles = 0;
  double below_mps = 0;

  static CongestionRule of(const Field& keys) {
    return {keys["min_vehicles"].count(), keys["below_mps"].positive()};
  }

  /// From 0, empty or moving freely, to 1, congested.
  ///
  /// Where the mean is withheld, the reported count decides: one vehicle that stands for ten shows
  /// no jam. But under noise, such a zone is nearly empty or very fast. A noisy mean lags behind a
  /// jam, and gets the benefit of the doubt.
  double level(const roles::ZoneResult& zone, double equipped_share = 1) const {
    constexpr double kRoundingMps = 1e-9;  // 28 steps of 0.1 come to more than 2.8.
    constexpr double kDoubt = 0.75;  // Warnings are then missed about as often as they are false.
    const auto fullness = [&](double count) { return std::min(1.0, count / min_vehicles); };
    if (!zone.mean_speed_mps) {
      return zone.count_sd > 0 ? 0 : fullness(zone.count);
    }
    const double full = fullness(std::round(zone.count / equipped_share));
    const double speed = *zone.mean_speed_mps - kDoubt * zone.mean_speed_sd_mps;
    return speed > below_mps + kRoundingMps ? full * below_mps / speed : full;
  }
};

/// Stays on for `hold` rounds after its last cause, so that a zone at a threshold does not flicker.
class Warning {
 public:
  explicit Warning(roles::Round hold) : hold_(hold) {}

  /// Tells whether it is on in this round.
  bool update(roles::Round round, bool cause) {
    if (cause) {
      last_cause_ = std::max(round, last_cause_.value_or(0));
    }
    on_ = cause || (last_cause_ && round > *last_cause_ && round - *last_cause_ <= hold_);
    return on_;
  }

  /// In the round last given.
  bool on() const { return on_; }

 private:
  roles::Round hold_;
  std::optional<roles::Round> last_cause_;
  bool on_ = false;
};

}  // namespace cipherlane::stations
