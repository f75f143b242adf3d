// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Counts of hard braking in each zone. A vehicle finds its own, for the field `hard_braking`.

#include "application.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {
namespace {

class HardBraking final : public Application {
 public:
  HardBraking(const Desk& desk, std::size_t field)
      : desk_(desk), field_(field), totals_(desk.config.sites.size()) {}

  void handle_result(const roles::Result& result) override {
    if (result.zones.empty()) {
      return;
    }
    auto record = zone_record<records::HardBraking>(desk_.config.sites[result.site], result.round);
    std::vector<std::uint64_t>& totals = totals_[result.site];
    totals.resize(result.zones.size());
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const roles::ZoneResult& zone = result.zones[i];
      record.events.push_back(desk_.of_all(field_sum(zone, field_)));
      totals[i] += zone.fields.empty() ? 0 : zone.fields[field_];
      record.total.push_back(total(result.site, i));
    }
    desk_.scribe.record(record);
  }

  std::string note(std::size_t site, std::size_t zone) const override {
    return totals_[site][zone] > 0 ? std::to_string(total(site, zone)) + " braked hard" : "";
  }

 private:
  std::uint64_t total(std::size_t site, std::size_t zone) const {
    return std::llround(desk_.of_all(static_cast<double>(totals_[site][zone])));
  }

  Desk desk_;
  std::size_t field_;
  std::vector<std::vector<std::uint64_t>> totals_;  ///< By site and zone.
};

}  // namespace

StartApplication read_hard_braking(const Field& applications, roles::Config& config) {
  return starts<HardBraking>(
      needed_field(applications["hard_braking"], config, roles::kHardBraking));
}

}  // namespace cipherlane::stations
