// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/config.hpp"

#include <algorithm>
#include <cmath>

#include "cipherlane/he/context.hpp"
#include "messages.hpp"
#include "tuning.hpp"

namespace cipherlane::roles {

std::uint32_t Reporting::speed_steps(double speed_mps) const {
  const double steps = std::floor(std::min(speed_mps, max_speed_mps) / speed_step_mps + 0.5);
  return static_cast<std::uint32_t>(std::clamp<double>(steps, 0, UINT32_MAX));
}

he::Spec Config::he_spec() const {
  const std::uint32_t top_speed = reporting.speed_steps(reporting.max_speed_mps);
  return {profile, scheme, reporting.capacity, std::max<std::uint32_t>(top_speed, 1)};
}

he::Parameters Config::he_parameters() const {
  std::size_t fields = 0;
  for (const Site& site : sites) {
    fields = std::max(fields, site.fields());
  }
  return he::Context(he_spec()).parameters(fields);
}

Footprint footprint(const Config& config) {
  const he::Parameters sizes = config.he_parameters();
  const Tuning air = tune(config, Hop::kAir);
  Footprint result;
  result.report = air.plan(kReportOverhead + sizes.report_bytes);
  if (sizes.pad_bytes > 0) {
    result.pad = air.plan(kTypeBytes + sizes.pad_bytes);
  }
  return result;
}

}  // namespace cipherlane::roles
