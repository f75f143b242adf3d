// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The length of each zone's queue, from the number of its vehicles that are stopped.

#include "application.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {
namespace {

struct QueuesKeys {
  std::size_t stopped_field = 0;
  double spacing_m = 0;                ///< From one stopped vehicle's front to the next one's.
  std::optional<std::uint32_t> lanes;  ///< Of a zone that gives none.
};

class Queues final : public Application {
 public:
  Queues(const Desk& desk, const QueuesKeys& keys) : desk_(desk), keys_(keys) {}

  void handle_result(const roles::Result& result) override {
    if (result.zones.empty()) {
      return;
    }
    const roles::Site& site = desk_.config.sites[result.site];
    latest_ = zone_record<records::Queues>(site, result.round);
    for (std::size_t i = 0; i < result.zones.size(); ++i) {
      const double stopped = desk_.of_all(field_sum(result.zones[i], keys_.stopped_field));
      const auto lanes = site.zones[i].lanes ? site.zones[i].lanes : keys_.lanes;
      latest_.stopped.push_back(stopped);
      // A queue is as long as its longest lane.
      latest_.length_m.push_back(lanes ? std::ceil(std::round(stopped) / *lanes) * keys_.spacing_m
                                       : NAN);
    }
    desk_.scribe.record(latest_);
  }

  std::string note(std::size_t /*site*/, std::size_t zone) const override {
    if (!(latest_.stopped[zone] > 0)) {
      return "";
    }
    return std::isnan(latest_.length_m[zone])
               ? std::to_string(std::lround(latest_.stopped[zone])) + " stopped"
               : "queue of " + std::to_string(std::lround(latest_.length_m[zone])) + " m";
  }

 private:
  Desk desk_;
  QueuesKeys keys_;
  records::Queues latest_;
};

}  // namespace

StartApplication read_queues(const Field& applications, roles::Config& config) {
  const Field keys = applications["queues"];
  return starts<Queues>(QueuesKeys{needed_field(keys, config, roles::kStopped),
                                   keys["spacing_m"].positive(), keys["lanes"].count_or_null()});
}

}  // namespace cipherlane::stations
