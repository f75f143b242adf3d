// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

/// Whether honest vehicles could give these sums, each of which `he::Decryptor` has found to be in
/// its own range. Past `own_values` they only fill a report up, with zeros.
inline bool plausible_sums(const Reporting& reporting, const he::Values& sums,
                           std::size_t own_values, std::uint32_t reporters,
                           std::int64_t tolerance) {
  const std::int64_t top_speed = reporting.speed_steps(reporting.max_speed_mps);
  for (std::size_t at = 0; at < sums.size();) {
    const std::int64_t most = at < own_values ? reporters : 0;
    const std::int64_t count = sums[at++];
    if (count > most || sums[at++] > count * top_speed + tolerance) {
      return false;
    }
    for (const Field& field : reporting.fields) {
      if (sums[at++] > count * field.max + tolerance) {
        return false;
      }
    }
  }
  return true;
}

/// The same for sums with both noises, which pass this margin with a chance of 10^-12. So whether
/// an honest sum is refused does not depend on what is in it.
inline bool plausible_noisy_sums(const Noise& noise, const he::Values& released,
                                 std::uint32_t reporters) {
  const std::int64_t margin = 10 * std::int64_t{noise.sigma};
  return std::all_of(released.begin(), released.end(), [&](std::int64_t value) {
    return value >= -margin && value <= std::int64_t{reporters} * noise.scale + margin;
  });
}

}  // namespace cipherlane::roles
