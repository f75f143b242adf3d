// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <optional>
#include <sstream>
#include <utility>

#include "cipherlane/roles/tmc.hpp"
#include "cipherlane/stations/factory.hpp"
#include "key_files.hpp"
#include "reporting.hpp"
#include "role_settings.hpp"
#include "scribe.hpp"

namespace cipherlane::stations {
namespace {

constexpr Duration kPrintInterval = std::chrono::seconds(1);

class TmcStation final : public Station, private Scribe, private roles::TmcOutput {
 public:
  TmcStation(const Settings& settings, Host& host)
      : Scribe(settings, host, "tmc", "tmc"), print_at_(settings.rsus.size()) {
    for (const RsuSettings& rsu : settings.rsus) {
      name_width_ = std::max(name_width_, static_cast<int>(rsu.name.size()));
    }
    roles::TmcKeys keys = load_tmc_keys(settings, host);
    start_role([&] {
      tmc_.emplace(settings.roles->config, std::move(keys), static_cast<TmcOutput&>(*this));
    });
  }

  void handle_packet(Route route, ByteView packet) override {
    tmc_->handle_packet(route.peer, packet, host_.now());
  }

  void handle_timeout() override {
    const Time now = host_.now();
    tmc_->handle_timeout(now);
    if (now >= status_due()) {
      tell_status();
    }
  }

  Time next_deadline() const override { return std::min(tmc_->next_deadline(), status_due()); }

  void finish() override { tell_status(); }

 private:
  void tell_status() { record_status(true, tmc_->counters(), {&tmc_->drops()}); }

  void decrypted(const roles::Result& result) override {
    const roles::Config& config = settings_.roles->config;
    const roles::Site& site = config.sites[result.site];
    const bool published = !result.zones.empty();
    if (published) {
      records::ZoneResults results{site.name, result.round,       result.reporters,
                                   {},        to_ns(host_.now()), to_u32_ns(result.decrypt)};
      for (std::size_t i = 0; i < result.zones.size(); ++i) {
        const roles::ZoneResult& zone = result.zones[i];
        results.zones.push_back(
            {site.zones[i].name, zone.count, zone.mean_speed_mps.value_or(std::nan(""))});
      }
      record(results);
      if (const Time start = config.reporting.start_of(result.round);
          start >= print_at_[result.site]) {
        print_at_[result.site] = start + kPrintInterval;
        print(results);
      }
    } else {
      warn("refused_sum", "withheld a sum from RSU " + site.name +
                              " that cannot be right; the drop counters say why");
    }
    if (settings_.record_truth) {
      record(records::SumTruth{site.name, result.round, published, result.sums});
    }
  }

  void print(const records::ZoneResults& results) {
    std::ostringstream line;
    line << std::left << std::setw(name_width_) << results.rsu << std::right << std::fixed
         << std::setprecision(1);
    for (const records::ZoneResult& zone : results.zones) {
      line << " | " << zone.name << std::setw(4) << zone.count;
      if (std::isnan(zone.mean_speed_mps)) {
        line << std::string(12, ' ');
      } else {
        line << " at " << std::setw(4) << zone.mean_speed_mps << " m/s";
      }
    }
    host_.log(Level::kInfo, line.str());
  }

  std::optional<roles::Tmc> tmc_;
  std::vector<Time> print_at_;
  int name_width_ = 0;
};

}  // namespace

std::unique_ptr<Station> make_decrypting_tmc(const Settings& settings, Host& host) {
  return std::make_unique<TmcStation>(settings, host);
}

}  // namespace cipherlane::stations
