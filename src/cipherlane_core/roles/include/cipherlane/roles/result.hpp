// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

/// Under noise all its figures are estimates, and have a standard deviation.
struct ZoneResult {
  std::uint32_t count = 0;
  std::optional<double> mean_speed_mps;  ///< None of fewer than `min_cohort` vehicles.
  he::Values fields{};                   ///< The sums of `Reporting::fields`. Likewise empty.
  double count_sd = 0;
  double mean_speed_sd_mps = 0;  ///< Under noise it is NaN where there is no mean.
};

/// The noisy values of one zone, smoothed over the latest rounds. Those of zones add up.
struct Tally {
  std::vector<double> values;
  double variance = 0;  ///< Of the noise in each value.
  bool capped = false;  ///< Its traffic seems faster than `max_speed_mps`.

  Tally& operator+=(const Tally& other);
};

/// What the key holder makes of one RSU's sum of one round.
struct Result {
  std::size_t site = 0;
  Round round = 0;
  std::uint32_t reporters = 0;  ///< 0 under noise, which does not cover it.
  /// Both are empty if the sum was refused.
  std::vector<ZoneResult> zones;
  he::Values sums;  ///< Ground truth: it shows the speed of a vehicle that is alone in its zone.
  Duration decrypt{};
  ByteView encrypted{};  ///< The sum as it came. It lasts only for the call.
  // Under noise, `sums` are weighted and have the RSU's noise. These have the key holder's too.
  he::Values released{};
  std::vector<Tally> tallies{};
};

class KeyHolderOutput : public virtual session::Output {
 public:
  virtual void decrypted(const Result& result) = 0;
  /// Asked before a sum is decrypted. False if the station may have had this round before it was
  /// last started.
  virtual bool claim(std::size_t /*site*/, Round /*round*/) { return true; }
};

}  // namespace cipherlane::roles
