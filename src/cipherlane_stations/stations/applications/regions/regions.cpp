// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The mean speed over several RSUs, whose sums the TMC adds before it decrypts them.

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "application.hpp"
#include "cipherlane/roles/privacy.hpp"
#include "region_rounds.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {
namespace {

class Regions final : public Application {
 public:
  Regions(const Desk& desk, const std::vector<Duration>& waits)
      : desk_(desk), regions_(desk.config.regions), prints_(waits.size()) {
    if (desk.tmc == nullptr) {
      throw ConfigError("applications.regions runs only in the TMC");
    }
    for (std::size_t region = 0; region < waits.size(); ++region) {
      rounds_.emplace_back(regions_[region], waits[region]);
      for (const std::size_t site : regions_[region].sites) {
        region_of_[site] = region;
      }
    }
  }

  void handle_result(const roles::Result& result) override {
    const auto found = region_of_.find(result.site);
    if (found == region_of_.end()) {
      return;
    }
    if (const auto drop = rounds_[found->second].add(result, desk_.scribe.host().now())) {
      desk_.scribe.drops().count(*drop);
      desk_.scribe.warn(*drop,
                        "region " + regions_[found->second].name + " leaves out a sum of RSU " +
                            desk_.config.sites[result.site].name +
                            (*drop == RegionDrop::kFull ? ": it would pass the region's capacity"
                                                        : ": it came after the region's wait_ms"));
    }
  }

  void handle_timeout(Time now) override {
    for (std::size_t region = 0; region < rounds_.size(); ++region) {
      while (const auto closed = rounds_[region].take_closed(now)) {
        if (const auto total = add_up(*closed)) {
          publish(region, *closed, *total);
        }
      }
    }
  }

  Time next_deadline() const override {
    Time deadline = kNever;
    for (const RegionRounds& rounds : rounds_) {
      deadline = std::min(deadline, rounds.next_deadline());
    }
    return deadline;
  }

 private:
  std::optional<roles::ZoneResult> add_up(const RegionRounds::Gathered& round) const {
    const roles::Reporting& reporting = desk_.config.reporting;
    if (reporting.noise) {
      // Decrypting the total would release each sum a second time.
      return roles::estimate(reporting, round.tally);
    }
    const auto total = desk_.tmc->decrypt_total(round.sites.front(), round.subtotals);
    if (!total) {
      return std::nullopt;
    }
    roles::ZoneResult all;
    std::int64_t speed_steps = 0;
    const std::size_t per_zone = roles::kFieldsPerZone + reporting.fields.size();
    for (std::size_t first = 0; first < total->size(); first += per_zone) {
      all.count += (*total)[first];
      speed_steps += (*total)[first + 1];
    }
    if (round.may_publish_mean(reporting.min_cohort)) {
      all.mean_speed_mps = speed_steps * reporting.speed_step_mps / all.count;
    }
    return all;
  }

  void publish(std::size_t region, const RegionRounds::Gathered& round,
               const roles::ZoneResult& all) {
    const roles::Reporting& reporting = desk_.config.reporting;
    records::RegionResult result;
    result.region = regions_[region].name;
    result.round = round.round;
    result.reporters = round.reporters;
    result.count = static_cast<std::uint32_t>(std::lround(desk_.of_all(all.count)));
    result.mean_speed_mps = all.mean_speed_mps.value_or(NAN);
    result.decrypted_ns = to_ns(desk_.scribe.host().now());
    result.count_sd = desk_.of_all(all.count_sd);
    result.mean_speed_sd_mps = all.mean_speed_sd_mps;
    for (const std::size_t site : round.sites) {
      result.rsus.push_back(desk_.config.sites[site].name);
    }
    std::ostringstream line;
    line << "region " << result.region << ": " << result.count;
    if (all.mean_speed_mps) {
      line << " at " << std::fixed << std::setprecision(1) << result.mean_speed_mps << " m/s";
    }
    desk_.scribe.record(result);
    if (prints_[region].due(reporting.start_of(round.round))) {
      desk_.scribe.host().log(Level::kInfo, line.str());
    }
  }

  Desk desk_;
  const std::vector<roles::Region>& regions_;
  std::vector<EverySecond> prints_;
  std::vector<RegionRounds> rounds_;
  std::map<std::size_t, std::size_t> region_of_;  ///< By site.
};

std::size_t site_named(const Field& rsu, const std::vector<roles::Site>& sites) {
  const auto found = std::find_if(sites.begin(), sites.end(),
                                  [&](const roles::Site& site) { return site.name == rsu.text(); });
  if (found == sites.end()) {
    rsu.refuse("is '" + rsu.text() + "', which is not among the RSUs");
  }
  return found - sites.begin();
}

}  // namespace

StartApplication read_regions(const Field& applications, roles::Config& config) {
  std::vector<Duration> waits;
  for (const Field& keys : applications["regions"].items()) {
    roles::Region region{keys["name"].text(), {}, keys["capacity"].count()};
    for (const Field& rsu : keys["rsus"].items()) {
      region.sites.push_back(site_named(rsu, config.sites));
    }
    config.regions.push_back(region);
    waits.push_back(keys["wait_ms"].positive_span(std::chrono::milliseconds(1)));
  }
  return starts<Regions>(waits);
}

}  // namespace cipherlane::stations
