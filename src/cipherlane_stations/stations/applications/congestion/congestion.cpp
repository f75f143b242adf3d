// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// A warning for each zone that is full and slow.

#include "application.hpp"
#include "rule.hpp"

namespace cipherlane::stations {
namespace {

struct CongestionKeys {
  CongestionRule rule;
  roles::Round hold = 0;
};

class Congestion final : public Application {
 public:
  Congestion(const Desk& desk, const CongestionKeys& keys) : desk_(desk), rule_(keys.rule) {
    for (const roles::Site& site : desk.config.sites) {
      warnings_.emplace_back(site.zones.size(), Warning(keys.hold));
    }
  }

  void handle_result(const roles::Result& result) override {
    if (result.zones.empty()) {
      return;
    }
    auto record = zone_record<records::Congestion>(desk_.config.sites[result.site], result.round);
    for (std::size_t i = 0; i < result.zones.size(); ++i) {
      const bool congested = rule_.level(result.zones[i], desk_.scribe.equipped_share()) >= 1;
      record.count.push_back(std::lround(desk_.of_all(result.zones[i].count)));
      record.congested.push_back(warnings_[result.site][i].update(result.round, congested) ? 1 : 0);
    }
    desk_.scribe.record(record);
  }

  std::string note(std::size_t site, std::size_t zone) const override {
    return warnings_[site][zone].on() ? "congested" : "";
  }

 private:
  Desk desk_;
  CongestionRule rule_;
  std::vector<std::vector<Warning>> warnings_;  ///< By site and zone.
};

}  // namespace

StartApplication read_congestion(const Field& applications, roles::Config& config) {
  const Field keys = applications["congestion"];
  const Field hold = keys["hold_s"];
  return starts<Congestion>(CongestionKeys{
      CongestionRule::of(keys), hold.number() > 0 ? hold.rounds(config.reporting.period) : 0});
}

}  // namespace cipherlane::stations
