// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <deque>
#include <utility>

#include "green_light.hpp"

namespace cipherlane::stations::green_light {
namespace {

using roles::Round;

/// Bounds the memory that signals can take.
constexpr Duration kFurthestSignals = std::chrono::seconds(120);

/// Signal phases that are unreadable, stale, far ahead or of an unknown zone.
constexpr DropReason kBadSignals = "bad_signals";

/// The light at each stop line, by site and then by zone.
using Signals = std::map<std::size_t, std::map<std::size_t, Phase>>;

/// Nothing if the arrays do not run in parallel, or name a zone that is not there, or one twice.
std::optional<Signals> read_signals(const std::vector<roles::Site>& sites,
                                    const records::SignalPhases& phases) {
  std::size_t count = phases.rsu.size();
  if (phases.zones.size() != count || phases.green_from_s.size() != count ||
      phases.green_until_s.size() != count || phases.cycle_s.size() != count) {
    return std::nullopt;
  }
  std::map<std::pair<std::string_view, std::string_view>, Phase> by_name;
  for (std::size_t i = 0; i < count; ++i) {
    by_name[{phases.rsu[i], phases.zones[i]}] = {phases.green_from_s[i], phases.green_until_s[i],
                                                 phases.cycle_s[i]};
  }
  Signals signals;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    for (std::size_t zone = 0; zone < sites[site].zones.size(); ++zone) {
      const auto found = by_name.find({sites[site].name, sites[site].zones[zone].name});
      if (found != by_name.end()) {
        signals[site][zone] = found->second;
        --count;
      }
    }
  }
  return count == 0 ? std::optional(std::move(signals)) : std::nullopt;
}

/// Turns signal phases and published results into green windows.
///
/// It goes by the signals' rounds and not by the results, so that a vehicle that is too alone for a
/// sum is advised too.
class Planner final : public Application {
 public:
  Planner(const Desk& desk, const Keys& keys)
      : desk_(desk),
        keys_(keys),
        reporting_(desk.config.reporting),
        latest_(desk.config.sites.size()) {}

  void handle_signals(ByteView cdr) override {
    const Time now = desk_.scribe.host().now();
    const auto phases = records::from_cdr<records::SignalPhases>(cdr);
    auto signals = phases ? read_signals(desk_.config.sites, *phases) : std::nullopt;
    if (!signals || phases->round > reporting_.round_at(now + kFurthestSignals) ||
        phases->round + keys_.lifetime() < reporting_.round_at(now)) {
      desk_.scribe.drops().count(kBadSignals);
    } else if (phases->round >= next_round_) {
      next_round_ = phases->round + keys_.interval;
      coming_.emplace_back(phases->round, std::move(*signals));
    }
  }

  void handle_result(const roles::Result& result) override {
    if (!result.zones.empty() && result.round >= latest_[result.site].round) {
      latest_[result.site] = result;
    }
  }

  /// Halfway through the round its result is usually in, and the air is quiet.
  Time next_deadline() const override {
    return coming_.empty() ? kNever
                           : reporting_.start_of(coming_.front().first) + reporting_.period / 2;
  }

  void handle_timeout(Time now) override {
    const auto& [round, signals] = coming_.front();
    const Time expires = now + reporting_.period * keys_.lifetime();
    for (const auto& [site, phases] : signals) {
      // A zone without a window is sent too, as that withdraws the ones before.
      std::vector<ZoneWindows> zones;
      for (const auto& [zone, phase] : phases) {
        zones.push_back(plan(round, site, zone, phase));
      }
      if (desk_.tmc->notify(site, {kNoticeType, round, encode(zones)}, expires, now)) {
        record(desk_.config.sites[site], round, zones);
      }
    }
    coming_.pop_front();
  }

 private:
  ZoneWindows plan(Round round, std::size_t site, std::size_t zone, const Phase& phase) {
    const roles::Result& result = latest_[site];
    const Round longest_age = keys_.lifetime() + reporting_.deadline / reporting_.period;
    ZoneWindows planned{zone, {}};
    std::uint64_t stopped = 0;
    // Only what is published: windows would give away the queue of a zone below min_cohort.
    if (!result.zones.empty() && result.round + longest_age >= round &&
        result.zones[zone].mean_speed_mps) {
      const roles::ZoneResult& seen = result.zones[zone];
      stopped = seen.fields[keys_.stopped_field];
      const auto fewest =
          std::max(reporting_.min_cohort, static_cast<std::uint32_t>(2 * seen.count_sd));
      planned.traffic_mps = moving_speed_mps(seen.count, *seen.mean_speed_mps, stopped, fewest);
    }
    double& green_s = green_s_[{site, zone}];
    green_s = green_length_s(phase, green_s);
    const auto lanes = desk_.config.sites[site].zones[zone].lanes.value_or(keys_.lanes);
    planned.windows =
        green_windows(keys_.rule, phase, green_s,
                      std::llround(desk_.of_all(static_cast<double>(stopped))), lanes);
    return planned;
  }

  void record(const roles::Site& site, Round round, const std::vector<ZoneWindows>& zones) {
    records::GreenWindows record;
    record.rsu = site.name;
    record.round = round;
    for (const ZoneWindows& zone : zones) {
      for (const Window& window : zone.windows) {
        record.zones.push_back(site.zones[zone.zone].name);
        record.open_s.push_back(window.open_s);
        record.close_s.push_back(window.close_s);
        record.mean_speed_mps.push_back(zone.traffic_mps.value_or(NAN));
      }
    }
    desk_.scribe.record(record);
  }

  Desk desk_;
  Keys keys_;
  const roles::Reporting& reporting_;
  std::deque<std::pair<Round, Signals>> coming_;
  Round next_round_ = 0;
  std::vector<roles::Result> latest_;                              ///< By site.
  std::map<std::pair<std::size_t, std::size_t>, double> green_s_;  ///< By site and zone.
};

}  // namespace

std::unique_ptr<Application> start_planner(const Desk& desk, const Keys& keys) {
  return std::make_unique<Planner>(desk, keys);
}

}  // namespace cipherlane::stations::green_light
