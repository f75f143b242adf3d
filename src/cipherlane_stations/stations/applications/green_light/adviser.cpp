// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>

#include "green_light.hpp"
#include "nearest_light.hpp"

namespace cipherlane::stations::green_light {
namespace {

double distance(roles::Point a, roles::Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

/// Each vehicle works out its own speed from the windows that reached it, and sends none of that.
class Adviser final : public Application {
 public:
  Adviser(const Desk& desk, const Keys& keys) : desk_(desk), keys_(keys) {}

  void handle_round(const roles::SentRound& round, Advice& advice) override {
    const roles::Site& site = desk_.config.sites[round.site];
    records::AdviceTruth truth;
    truth.rsu = site.name;
    truth.round = round.round;
    for (const roles::Driver& driver : round.drivers) {
      if (const auto found = driver.notices->find(kNoticeType); found != driver.notices->end()) {
        const bool advised = advise(site, driver, found->second, truth);
        if (advised && (desk_.role != Role::kVehicle ||
                        nearest_light_.take(round.site, round.round, truth.distance_m.back()))) {
          advice.add(driver.vehicle, truth.speed_mps.back());
        }
      }
    }
    if (!truth.vehicle.empty() && desk_.scribe.records_truth()) {
      desk_.scribe.record(truth);
    }
  }

 private:
  /// Adds the speed for the nearest stop line ahead, if the windows are fresh and one can be met.
  bool advise(const roles::Site& site, const roles::Driver& driver, const roles::Notice& notice,
              records::AdviceTruth& advice) {
    // The notice is of a later round if the TMC's clock is ahead.
    if (std::max(advice.round, notice.round) - std::min(advice.round, notice.round) >
        keys_.lifetime()) {
      return false;
    }
    auto zones = decode(notice.body, site.zones.size());
    if (!zones) {
      desk_.scribe.drops().count(session::Drop::kMalformedMessage);
      return false;
    }
    ZoneWindows* nearest = nullptr;
    double distance_m = 0;
    for (ZoneWindows& each : *zones) {
      const std::optional<double> to_line = distance_ahead(site.zones[each.zone], driver);
      if (to_line && (nearest == nullptr || *to_line < distance_m)) {
        nearest = &each;
        distance_m = *to_line;
      }
    }
    if (nearest == nullptr) {
      return false;
    }
    const roles::Reporting& reporting = desk_.config.reporting;
    const double age_s =
        to_seconds(reporting.start_of(advice.round) - reporting.start_of(notice.round));
    for (Window& window : nearest->windows) {
      window = {window.open_s - age_s, window.close_s - age_s};
    }
    if (const auto speed =
            green_speed_mps(keys_.rule, nearest->windows, distance_m, driver.speed_mps)) {
      advice.window_round.push_back(notice.round);
      advice.vehicle.emplace_back(driver.vehicle);
      advice.zones.push_back(site.zones[nearest->zone].name);
      advice.distance_m.push_back(distance_m);
      advice.speed_mps.push_back(*speed);
      return true;
    }
    return false;
  }

  /// To the zone's stop line, if the vehicle is in the zone and does not drive away from that.
  std::optional<double> distance_ahead(const roles::Zone& zone, const roles::Driver& driver) const {
    if (!zone.stop_line || !zone.holds(driver.position)) {
      return std::nullopt;
    }
    const double to_line = distance(driver.position, *zone.stop_line);
    // The position of a vehicle that stands may wander.
    const bool ahead = driver.speed_mps < desk_.config.reporting.stopped_below_mps ||
                       (driver.came_from && to_line < distance(*driver.came_from, *zone.stop_line));
    return ahead ? std::optional(to_line) : std::nullopt;
  }

  Desk desk_;
  Keys keys_;
  NearestLight nearest_light_;
};

}  // namespace

std::unique_ptr<Application> start_adviser(const Desk& desk, const Keys& keys) {
  return std::make_unique<Adviser>(desk, keys);
}

}  // namespace cipherlane::stations::green_light
