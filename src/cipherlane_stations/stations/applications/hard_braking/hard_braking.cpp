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
    const roles::Reporting& reporting = desk_.config.reporting;
    const auto& noise = reporting.noise;
    const double rounds = noise ? noise->braking_rounds : 1;  // In which a vehicle reports each.
    Totals& totals = totals_[result.site];
    totals.of_zones.resize(result.zones.size());
    for (std::size_t i = 0; i < result.zones.size(); ++i) {
      const double events = field_sum(result.zones[i], field_) / rounds;
      if (noise) {
        // Not the published events, which are never negative, and so would add up the noise.
        const std::size_t at =
            (roles::kFieldsPerZone + reporting.fields.size()) * i + roles::kFieldsPerZone + field_;
        totals.of_zones[i] +=
            static_cast<double>(result.released[at]) / (rounds * noise->field_scale);
      } else if (!std::isnan(events)) {
        totals.of_zones[i] += events;
      }
      record.events.push_back(desk_.of_all(events));
      record.total.push_back(total(result.site, i));
    }
    totals.variance += noise ? 2 * std::pow(noise->sigma / (rounds * noise->field_scale), 2) : 0;
    record.total_sd = desk_.of_all(std::sqrt(totals.variance));
    desk_.scribe.record(record);
  }

  std::string note(std::size_t site, std::size_t zone) const override {
    const bool clear = totals_[site].of_zones[zone] > 3 * std::sqrt(totals_[site].variance);
    return clear ? std::to_string(total(site, zone)) + " braked hard" : "";
  }

 private:
  struct Totals {
    std::vector<double> of_zones;
    double variance = 0;
  };

  std::uint64_t total(std::size_t site, std::size_t zone) const {
    return std::llround(desk_.of_all(std::max(totals_[site].of_zones[zone], 0.0)));
  }

  Desk desk_;
  std::size_t field_;
  std::vector<Totals> totals_;  ///< By site.
};

}  // namespace

StartApplication read_hard_braking(const Field& applications, roles::Config& config) {
  return starts<HardBraking>(
      needed_field(applications["hard_braking"], config, roles::kHardBraking));
}

}  // namespace cipherlane::stations
