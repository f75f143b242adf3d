// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/config.hpp"

#include <algorithm>
#include <cmath>

#include "cipherlane/base/error.hpp"
#include "cipherlane/he/context.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/session/turns.hpp"
#include "messages.hpp"

namespace cipherlane::roles {
namespace {

std::uint32_t capacity_of(const Region& region) {
  return static_cast<std::uint32_t>(he::capacity_for_total(region.capacity, region.sites.size()));
}

/// Names the keys beside `reporting.capacity` that set a Spec's limits.
std::string what_widened(const Config& config, const he::Spec& spec) {
  const Reporting& reporting = config.reporting;
  if (reporting.noise) {
    return ". The noise of `privacy` takes room too";
  }
  std::string causes;
  for (const Region& region : config.regions) {
    if (capacity_of(region) == spec.capacity && spec.capacity > reporting.capacity) {
      causes = ". The capacity is that of the region '" + region.name +
               "' in applications.regions (" + std::to_string(region.capacity) +
               "), and 1 for each RSU after its first";
    }
  }
  for (const Field& field : reporting.fields) {
    if (field.max == spec.max_value && field.max > reporting.speed_steps(reporting.max_speed_mps)) {
      return causes + ". The largest value is the max of '" + field.name + "' in reporting.fields";
    }
  }
  return causes;
}

}  // namespace

std::optional<std::size_t> Reporting::field_index(std::string_view name) const {
  const auto found = std::find_if(fields.begin(), fields.end(),
                                  [&](const Field& field) { return field.name == name; });
  return found == fields.end() ? std::nullopt : std::optional<std::size_t>(found - fields.begin());
}

std::uint32_t Reporting::speed_steps(double speed_mps) const {
  const double steps = std::floor(std::min(speed_mps, max_speed_mps) / speed_step_mps + 0.5);
  return static_cast<std::uint32_t>(std::clamp<double>(steps, 0, UINT32_MAX));
}

std::size_t Config::encrypted_values(std::size_t site) const {
  std::size_t values = sites.at(site).fields(reporting.fields.size());
  for (const Region& region : regions) {
    if (!reporting.noise &&
        std::find(region.sites.begin(), region.sites.end(), site) != region.sites.end()) {
      for (const std::size_t other : region.sites) {
        values = std::max(values, sites.at(other).fields(reporting.fields.size()));
      }
    }
  }
  return values;
}

he::Spec Config::he_spec() const {
  if (const auto& noise = reporting.noise) {
    return {profile, scheme, reporting.capacity, noise->scale, noise->sigma};
  }
  const std::uint32_t top_speed = reporting.speed_steps(reporting.max_speed_mps);
  he::Spec spec{profile, scheme, reporting.capacity, std::max<std::uint32_t>(top_speed, 1)};
  for (const Field& field : reporting.fields) {
    spec.max_value = std::max(spec.max_value, field.max);
  }
  for (const Region& region : regions) {
    spec.capacity = std::max(spec.capacity, capacity_of(region));
  }
  return spec;
}

he::Parameters Config::he_parameters() const {
  if (!regions.empty() && profile != he::Profile::kNone && scheme == he::Scheme::kCkksMean) {
    throw ConfigError(
        "applications.regions: under ckks-mean each RSU has divided its sum by its own count, so "
        "the sums cannot be added; use ckks");
  }
  std::size_t fields = 0;
  for (const Site& site : sites) {
    fields = std::max(fields, site.fields(reporting.fields.size()));
  }
  try {
    return he::Context(he_spec()).parameters(fields);
  } catch (const ConfigError& error) {
    throw ConfigError(error.what() + what_widened(*this, he_spec()));
  }
}

Footprint footprint(const Config& config) {
  const he::Parameters sizes = config.he_parameters();
  const session::Tuning air = tune(config, Hop::kAir);
  Footprint result;
  result.report = air.plan(kReportOverhead + sizes.report_bytes);
  if (sizes.pad_bytes > 0) {
    result.pad = air.plan(kTypeBytes + sizes.pad_bytes);
    result.pad_turn = air.airtime(result.pad) + session::answer_time(air, true);
  }
  result.handshake_turn = air.airtime(air.request) + session::answer_time(air, false);
  return result;
}

}  // namespace cipherlane::roles
