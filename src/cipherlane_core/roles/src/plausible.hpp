// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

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

}  // namespace cipherlane::roles
