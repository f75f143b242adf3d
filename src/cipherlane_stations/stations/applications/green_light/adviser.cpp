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
    lack_ = Lack::kNoWindows;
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

  NoAdvice why_no_advice(const roles::SentRound& /*round*/) const override {
    const std::string somewhere = "it can meet no green from where it is (its log says why)";
    switch (lack_) {
      case Lack::kNoWindows:
        return {"no green windows have come (a zone needs a signal, and the TMC its phases)", {}};
      case Lack::kOldWindows:
        return {"the green windows have stopped coming", {}};
      case Lack::kNoZone:
        return {"it is in no zone that has a signal and a stop_line", somewhere};
      case Lack::kDrivesAway:
        return {"it does not drive towards the stop line", somewhere};
      case Lack::kNoGreen:
        return {"its light's next green is not known, or the queue fills it", somewhere};
      case Lack::kOutOfReach:
        return {"no speed from min_speed_mps to max_speed_mps meets the next green", somewhere};
      case Lack::kNearerLight:
        return {"the light of another RSU is nearer", somewhere};
    }
    return {};
  }

 private:
  /// The steps towards advice, of which each may fail.
  enum class Lack {
    kNoWindows,
    kOldWindows,
    kNoZone,
    kDrivesAway,
    kNoGreen,
    kOutOfReach,
    kNearerLight
  };

  /// Adds the speed for the nearest stop line ahead, if the windows are fresh and one can be met.
  bool advise(const roles::Site& site, const roles::Driver& driver, const roles::Notice& notice,
              records::AdviceTruth& advice) {
    // The notice is of a later round if the TMC's clock is ahead.
    if (std::max(advice.round, notice.round) - std::min(advice.round, notice.round) >
        keys_.lifetime()) {
      lack_ = Lack::kOldWindows;
      return false;
    }
    auto zones = decode(notice.body, site.zones.size());
    if (!zones) {
      desk_.scribe.drops().count(session::Drop::kMalformedMessage);
      return false;
    }
    ZoneWindows* nearest = nullptr;
    double distance_m = 0;
    lack_ = Lack::kNoZone;
    for (ZoneWindows& each : *zones) {
      const roles::Zone& zone = site.zones[each.zone];
      if (!zone.stop_line || !zone.holds(driver.position)) {
        continue;
      }
      lack_ = Lack::kDrivesAway;
      const std::optional<double> to_line = distance_ahead(*zone.stop_line, driver);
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
      lack_ = Lack::kNearerLight;
      return true;
    }
    lack_ = nearest->windows.empty() ? Lack::kNoGreen : Lack::kOutOfReach;
    return false;
  }

  /// None if the vehicle drives away from the stop line.
  std::optional<double> distance_ahead(roles::Point line, const roles::Driver& driver) const {
    const double to_line = distance(driver.position, line);
    // The position of a vehicle that stands may wander.
    const bool ahead = driver.speed_mps < desk_.config.reporting.stopped_below_mps ||
                       (driver.came_from && to_line < distance(*driver.came_from, line));
    return ahead ? std::optional(to_line) : std::nullopt;
  }

  Desk desk_;
  Keys keys_;
  NearestLight nearest_light_;
  Lack lack_ = Lack::kNoWindows;  ///< Of the latest vehicle, if it got no advice.
};

}  // namespace

std::unique_ptr<Application> start_adviser(const Desk& desk, const Keys& keys) {
  return std::make_unique<Adviser>(desk, keys);
}

}  // namespace cipherlane::stations::green_light
