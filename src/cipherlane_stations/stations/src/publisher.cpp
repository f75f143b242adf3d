// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "publisher.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <sstream>

#include "cipherlane/roles/privacy.hpp"

namespace cipherlane::stations {

Publisher::Publisher(Scribe& scribe, const roles::Config& config, Application& applications)
    : scribe_(scribe), config_(config), applications_(applications), prints_(config.sites.size()) {
  for (const roles::Site& site : config.sites) {
    name_width_ = std::max(name_width_, static_cast<int>(site.name.size()));
  }
}

void Publisher::publish(const roles::Result& result) {
  const roles::Site& site = config_.sites[result.site];
  const bool published = !result.zones.empty();
  records::ZoneResults results;
  results.rsu = site.name;
  results.round = result.round;
  results.reporters = result.reporters;
  results.decrypted_ns = to_ns(scribe_.host().now());
  results.decrypt_ns = to_u32_ns(result.decrypt);
  for (std::size_t i = 0; i < result.zones.size(); ++i) {
    const roles::ZoneResult& zone = result.zones[i];
    results.zones.push_back({site.zones[i].name, zone.count, zone.mean_speed_mps.value_or(NAN),
                             zone.count_sd, zone.mean_speed_sd_mps});
  }
  if (published) {
    scribe_.record(results);
    record_fields(result);
  } else {
    scribe_.warn("refused_sum", "refused a sum from RSU " + site.name +
                                    " that cannot be right; the drop counters say why");
  }
  applications_.handle_result(result);
  if (published && prints_[result.site].due(config_.reporting.start_of(result.round))) {
    print(result.site, results);
  }
  if (scribe_.records_truth()) {
    scribe_.record(records::SumTruth{site.name, result.round, published, result.sums});
    if (!result.released.empty()) {
      records::NoiseTruth noise{site.name, result.round, true, result.released};
      std::transform(noise.values.begin(), noise.values.end(), result.sums.begin(),
                     noise.values.begin(), std::minus<>());
      scribe_.record(noise);
    }
  }
}

void Publisher::record_fields(const roles::Result& result) {
  if (config_.reporting.fields.empty()) {
    return;
  }
  auto record = zone_record<records::FieldResults>(config_.sites[result.site], result.round);
  for (const roles::Field& field : config_.reporting.fields) {
    record.fields.push_back(field.name);
  }
  for (std::size_t i = 0; i < result.zones.size(); ++i) {
    for (std::size_t field = 0; field < record.fields.size(); ++field) {
      record.sums.push_back(field_sum(result.zones[i], field));
      record.sums_sd.push_back(result.tallies.empty()
                                   ? 0
                                   : std::sqrt(result.tallies[i].variance) /
                                         roles::field_weight(config_.reporting, field));
    }
  }
  scribe_.record(record);
}

/// A second line has the zones in which something is happening, if there are any.
void Publisher::print(std::size_t site, const records::ZoneResults& results) {
  std::ostringstream line;
  std::string notes;
  line << std::left << std::setw(name_width_) << results.rsu << std::right << std::fixed
       << std::setprecision(1);
  for (std::size_t i = 0; i < results.zones.size(); ++i) {
    const records::ZoneResult& zone = results.zones[i];
    line << " | " << zone.name << std::setw(4) << zone.count;
    if (zone.count_sd > 0) {
      line << " +-" << std::setw(2) << std::lround(zone.count_sd);
    }
    if (std::isnan(zone.mean_speed_mps)) {
      line << std::string(12, ' ');
    } else {
      line << " at " << std::setw(4) << zone.mean_speed_mps << " m/s";
    }
    if (const std::string note = applications_.note(site, i); !note.empty()) {
      notes += " | " + zone.name + ": " + note;
    }
  }
  scribe_.host().log(Level::kInfo, line.str());
  if (!notes.empty()) {
    scribe_.host().log(Level::kInfo, std::string(name_width_, ' ') + notes);
  }
}

}  // namespace cipherlane::stations
