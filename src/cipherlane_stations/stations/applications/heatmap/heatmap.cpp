// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Gathers the RSUs' latest results into a map of the city's congestion.

#include "../congestion/rule.hpp"
#include "application.hpp"

namespace cipherlane::stations {
namespace {

struct HeatmapKeys {
  CongestionRule rule;
  roles::Round interval = 0;
};

/// After a map with nothing on it, it rests until the next result.
class Heatmap final : public Application {
 public:
  Heatmap(const Desk& desk, const HeatmapKeys& keys)
      : desk_(desk), keys_(keys), latest_(desk.config.sites.size()) {}

  void handle_result(const roles::Result& result) override {
    if (result.zones.empty()) {
      return;
    }
    if (result.round >= latest_[result.site].round) {
      latest_[result.site] = result;
    }
    if (resting_) {
      resting_ = false;
      round_ = std::max(round_, result.round);
    }
  }

  /// Just after the last RSU has had to close the round.
  Time next_deadline() const override {
    const roles::Reporting& reporting = desk_.config.reporting;
    return resting_ ? kNever
                    : reporting.start_of(round_) + reporting.deadline + reporting.period / 10;
  }

  void handle_timeout(Time /*now*/) override {
    records::Heatmap map;
    map.round = round_;
    resting_ = true;
    for (std::size_t index = 0; index < latest_.size(); ++index) {
      const roles::Site& site = desk_.config.sites[index];
      const std::vector<roles::ZoneResult>& zones = latest_[index].zones;
      const bool recent = !zones.empty() && latest_[index].round + keys_.interval >= round_;
      resting_ &= !recent;
      for (std::size_t i = 0; i < site.zones.size(); ++i) {
        const roles::Point centre = site.centre(site.zones[i]);
        map.rsu.push_back(site.name);
        map.zones.push_back(site.zones[i].name);
        map.x.push_back(centre.x);
        map.y.push_back(centre.y);
        map.count.push_back(recent ? desk_.of_all(zones[i].count) : NAN);
        map.level.push_back(recent ? keys_.rule.level(zones[i], desk_.scribe.equipped_share())
                                   : NAN);
      }
    }
    round_ += keys_.interval;
    desk_.scribe.record(map);
  }

 private:
  Desk desk_;
  HeatmapKeys keys_;
  std::vector<roles::Result> latest_;  ///< By site.
  roles::Round round_ = 0;             ///< Of the next map.
  bool resting_ = true;
};

}  // namespace

StartApplication read_heatmap(const Field& applications, roles::Config& config) {
  return starts<Heatmap>(
      HeatmapKeys{CongestionRule::of(applications["congestion"]),
                  applications["heatmap"]["interval_s"].rounds(config.reporting.period)});
}

}  // namespace cipherlane::stations
