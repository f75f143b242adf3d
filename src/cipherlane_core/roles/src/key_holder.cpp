// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "key_holder.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "plausible.hpp"

namespace cipherlane::roles {

KeyHolder::KeyHolder(const Config& config, const pq::Secret& he_secret_key, KeyHolderOutput& output,
                     Drops& drops)
    : config_(config),
      output_(output),
      drops_(drops),
      decryptor_(he::Context(config.he_spec()), he_secret_key),
      tolerance_(config.he_parameters().tolerance) {
  for (std::size_t site = 0; site < config.sites.size(); ++site) {
    const Status status{Terms::of(config, site, decryptor_.fingerprint()), 0, {}};
    sources_.push_back({status, status.encode()});
    if (config.reporting.noise) {
      sources_.back().smoother.emplace(config_.reporting);
    }
  }
}

KeyHolder::Answer KeyHolder::handle_sum(std::size_t site, Round round, std::uint32_t reporters,
                                        ByteView sum, bool probe, Time now) {
  if (const auto drop = admit(site, round, reporters, probe, now)) {
    drops_.count(*drop);
    return {};
  }
  Result result{site, round, reporters, {}, {}, {}, sum};
  const bool sound = decrypt(result);
  if (probe) {
    return {false, Verdict{round, !sound}};
  }
  ++counters_["sums_decrypted"];
  counters_["results_published"] += sound ? 1 : 0;
  if (config_.reporting.noise) {
    result.reporters = 0;
  }
  if (sound) {
    config_.reporting.noise ? smooth(result) : divide(result);
  }
  output_.decrypted(result);
  if (!sound) {
    return {false, Verdict{round, true}};
  }
  const bool newer = round > sources_[site].status.round;
  if (newer) {
    advise(result);
  }
  return {newer};
}

/// Each round of a site is decrypted once, and only while it is recent.
std::optional<DropReason> KeyHolder::admit(std::size_t site, Round round, std::uint32_t reporters,
                                           bool probe, Time now) {
  const Reporting& reporting = config_.reporting;
  Source& source = sources_[site];
  // A result that is missing would show that there were few.
  const bool any_cohort = reporting.noise && !probe;
  if ((reporters < reporting.min_cohort && !any_cohort) || reporters > reporting.capacity) {
    return Drop::kBadCohort;
  }
  const Duration skew = 2 * config_.handshake.freshness;
  if (round > reporting.round_at(now + skew) + 1) {
    return Drop::kEarlySum;
  }
  // The earliest that it can be now, on the RSU's clock.
  const Time there = std::max(now - skew, reporting.start_of(source.newest) - reporting.period);
  if (reporting.start_of(round) + reporting.deadline + kSumLifetime < there) {
    return Drop::kLateSum;
  }
  if (!source.rounds.first_time(round) || !output_.claim(site, round)) {
    return Drop::kDuplicateSum;
  }
  source.newest = std::max(source.newest, round);
  return std::nullopt;
}

std::optional<he::Values> KeyHolder::decrypt_total(std::size_t site,
                                                   const std::vector<he::Subtotal>& sums) {
  std::uint32_t reporters = 0;
  for (const auto& [sum, count] : sums) {
    reporters += count;
  }
  WorkTimes times(output_.stopwatch());
  const std::size_t values = sources_[site].status.terms.values;
  std::optional<he::Values> total = decryptor_.decrypt_total(sums, values, times, drops_);
  return plausible(total, values, reporters) ? total : std::nullopt;
}

/// False if the sum is void: honest vehicles could not have given it.
bool KeyHolder::decrypt(Result& result) {
  WorkTimes times(output_.stopwatch());
  std::optional<he::Values> sums = decryptor_.decrypt(
      result.encrypted, sources_[result.site].status.terms.values, result.reporters, times, drops_);
  result.decrypt = times[Work::kDeserialize] + times[Work::kDecrypt];
  const Reporting& reporting = config_.reporting;
  const std::size_t own_values = config_.sites[result.site].fields(reporting.fields.size());
  if (sums && reporting.noise) {
    // The RSU knows its own noise, so nothing may depend on the sums before ours is in them.
    he::Values released = random_.gaussians(own_values, reporting.noise->sigma);
    std::transform(released.begin(), released.end(), sums->begin(), released.begin(),
                   std::plus<>());
    if (!plausible_noisy_sums(*reporting.noise, released, result.reporters)) {
      drops_.count(he::Drop::kImplausibleSum);
      return false;
    }
    result.released = std::move(released);
  } else if (!plausible(sums, own_values, result.reporters)) {
    return false;
  }
  result.sums = std::move(*sums);
  result.sums.resize(own_values);
  return true;
}

void KeyHolder::divide(Result& result) const {
  const Reporting& reporting = config_.reporting;
  const std::size_t per_zone = kFieldsPerZone + reporting.fields.size();
  for (auto first = result.sums.begin(); first != result.sums.end(); first += per_zone) {
    ZoneResult& zone = result.zones.emplace_back();
    zone.count = static_cast<std::uint32_t>(first[0]);
    if (zone.count > 0 && zone.count >= reporting.min_cohort) {
      zone.mean_speed_mps = first[1] * reporting.speed_step_mps / zone.count;
      zone.fields.assign(first + kFieldsPerZone, first + per_zone);
    }
  }
}

void KeyHolder::smooth(Result& result) {
  result.tallies = sources_[result.site].smoother->add(result.round, result.released);
  for (const Tally& tally : result.tallies) {
    result.zones.push_back(estimate(config_.reporting, tally));
    if (tally.capped) {
      output_.warn(
          "speeds_capped",
          "the traffic at RSU " + config_.sites[result.site].name +
              " is about as fast as reporting.max_speed_mps or faster, so its mean speed is "
              "withheld; raise that key");
    }
  }
}

bool KeyHolder::plausible(const std::optional<he::Values>& sums, std::size_t own_values,
                          std::uint32_t reporters) {
  if (sums && !plausible_sums(config_.reporting, *sums, own_values, reporters, tolerance_)) {
    drops_.count(he::Drop::kImplausibleSum);
    return false;
  }
  return sums.has_value();
}

/// The advisory for a zone is the speed that its traffic keeps.
void KeyHolder::advise(const Result& result) {
  Source& source = sources_[result.site];
  source.status.round = result.round;
  source.status.speed_mmps.clear();
  for (const ZoneResult& zone : result.zones) {
    source.status.speed_mmps.push_back(
        zone.mean_speed_mps ? static_cast<std::uint32_t>(std::llround(*zone.mean_speed_mps * 1e3))
                            : Status::kWithheld);
  }
  source.encoded_status = source.status.encode();
}

}  // namespace cipherlane::roles
