// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "he_key.hpp"
#include "roster.hpp"

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;

/// Bounds the memory that frames can take.
constexpr Duration kFurthestFrame = 120s;
/// After a longer stall, or a step of the clock, the rounds in between are not even counted.
constexpr Duration kLongestCatchUp = 60s;

bool valid(const Motion& motion) {
  return std::isfinite(motion.position.x) && std::isfinite(motion.position.y) &&
         std::isfinite(motion.speed_mps) && motion.speed_mps >= 0;
}

}  // namespace

class Fleet::State {
 public:
  State(const Config& config, FleetKeys keys, FleetOutput& output, std::uint64_t seed, Time now)
      : garage_(config, std::move(keys.trust), output, seed),
        roster_(garage_, std::move(keys.pseudonyms), std::move(keys.issue)) {
    if (keys.he_key) {
      garage_.key = open_he_key(config, garage_.trust, *keys.he_key, now);
    }
  }

  void handle_frame(Round round, const std::vector<std::string>& ids,
                    const std::vector<Motion>& motions, Time now) {
    if (ids.size() != motions.size() || (last_frame_ && round <= *last_frame_) ||
        round < reporting().round_at(now) || round > reporting().round_at(now + kFurthestFrame)) {
      garage_.drops.count(Drop::kBadFrame);
      return;
    }
    last_frame_ = round;
    warn_if_behind(round, now);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!valid(motions[i])) {
        garage_.drops.count(Drop::kBadSample);
        continue;
      }
      for (std::size_t site = 0; site < sites().size(); ++site) {
        if (sites()[site].in_range(motions[i].position)) {
          roster_.visit_of(ids[i], site, now).track.plan(round, motions[i]);
        }
      }
    }
  }

  void handle_sample(const std::string& id, const Motion& motion, Time now) {
    if (!valid(motion)) {
      garage_.drops.count(Drop::kBadSample);
      return;
    }
    for (std::size_t site = 0; site < sites().size(); ++site) {
      const auto& by_vehicle = roster_.at(site).by_vehicle;
      if (sites()[site].in_range(motion.position)) {
        roster_.visit_of(id, site, now).track.sample(motion, now);
      } else if (const auto found = by_vehicle.find(id); found != by_vehicle.end()) {
        found->second->track.leave();
      }
    }
  }

  void handle_packet(std::size_t site, ByteView packet, Time now) {
    roster_.handle_packet(site, packet, now);
    // Until the RSU's clock was read, rounds went by ours. If that is ahead, and none of them was
    // encoded, there is no need to wait for the RSU to catch up.
    if (Approach& approach = roster_.at(site); !approach.has_reported) {
      const Round next = reporting().round_at(approach.clock.to_remote(now)) + 1;
      approach.next_round = std::min(approach.next_round, next);
    }
  }

  void handle_timeout(Time now) {
    for (std::size_t site = 0; site < sites().size(); ++site) {
      Approach& approach = roster_.at(site);
      if (now >= round_due(approach)) {
        run_round(site, now);
      }
      if (now >= approach.joins.next_turn()) {
        roster_.admit(approach, now);
      }
    }
    roster_.handle_alarms(now);
  }

  Time next_deadline() const {
    Time deadline = roster_.next_alarm();
    for (const Approach& approach : roster_.approaches()) {
      deadline = std::min({deadline, round_due(approach), approach.joins.next_turn()});
    }
    return deadline;
  }

  Counters counters() const {
    Counters counters = roster_.counters();
    counters.insert({{"uplink_packets", garage_.port.sent.packets},
                     {"uplink_bytes", garage_.port.sent.bytes},
                     {"downlink_packets", garage_.port.received.packets},
                     {"downlink_bytes", garage_.port.received.bytes},
                     {"reports_sent", garage_.reports_sent},
                     {"reports_repeated", garage_.reports_repeated},
                     {"pads_sent", garage_.pads_sent},
                     {"speeds_clamped", speeds_clamped_}});
    if (!reporting().fields.empty()) {
      counters["fields_clamped"] = fields_clamped_;
    }
    return counters;
  }

  const Drops& drops() const { return garage_.drops; }

 private:
  const Reporting& reporting() const { return garage_.config.reporting; }
  const std::vector<Site>& sites() const { return garage_.config.sites; }

  Time round_due(const Approach& approach) const {
    return approach.visits.empty()
               ? kNever
               : approach.clock.to_local(reporting().start_of(approach.next_round));
  }

  /// Frames are numbered by our clock, and rounds run by the RSU's.
  void warn_if_behind(Round frame, Time now) {
    for (std::size_t site = 0; site < sites().size(); ++site) {
      const session::ClockOffset& clock = roster_.at(site).clock;
      if (const Time start = reporting().start_of(frame);
          now < start && clock.to_remote(now) >= start) {
        std::ostringstream text;
        text << "the traffic comes too late for RSU " << sites()[site].name << ", whose clock is "
             << std::round(to_seconds(clock.estimate()) * 100) / 100
             << " s ahead; synchronise the clocks, or for recorded traffic raise "
                "reporting.join_ahead_s above that";
        garage_.output.warn("clock_behind", text.str());
      }
    }
  }

  void run_round(std::size_t site, Time now) {
    Approach& approach = roster_.at(site);
    if (now > round_due(approach) + reporting().deadline + kLongestCatchUp) {
      approach.next_round = reporting().round_at(approach.clock.to_remote(now));
    }
    const bool missed = now >= round_due(approach) + reporting().deadline;
    sent_.site = site;
    sent_.round = approach.next_round++;
    sent_.in_range = 0;
    sent_.reports.clear();
    for (Visit* visit : approach.visits) {
      take_turn(*visit, missed, now);
    }
    approach.has_reported |= !sent_.reports.empty();
    if (sent_.in_range > 0) {
      garage_.output.round_sent(sent_);
    }
    roster_.dismiss(approach, now);
  }

  void take_turn(Visit& visit, bool missed, Time now) {
    if (visit.track.expire(now)) {
      garage_.output.warn(kStaleInput, "vehicle " + visit.vehicle +
                                           " has stopped reporting: its input is older than "
                                           "reporting.stale_after_s");
    }
    const std::optional<Motion>& motion = visit.track.advance(sent_.round);
    if (motion) {
      ++sent_.in_range;
      visit.present_at = now;
    }
    if (!visit.reporter) {
      return;
    }
    garage_.output.at_work(visit.number, visit.vehicle);
    if (motion && missed) {
      garage_.drops.count(Drop::kMissedRound);
    } else if (motion && visit.reporter->ready()) {
      SentReport& report = sent_.reports.emplace_back(
          visit.reporter->report(sent_.round, values_of(visit, *motion), now));
      report.position = motion->position;
      report.came_from = visit.track.came_from();
      report.speed_mps = motion->speed_mps;
      report.notices = &visit.reporter->notices();
    } else {
      visit.reporter->skip(sent_.round, roster_.next_present(visit), now);
    }
    roster_.settle(visit, now);
  }

  he::Values values_of(const Visit& visit, const Motion& motion) {
    if (motion.speed_mps > reporting().max_speed_mps) {
      ++speeds_clamped_;
      garage_.output.warn("speeds_clamped",
                          "a vehicle is faster than reporting.max_speed_mps, and reports that");
    }
    const std::uint64_t clamped_before = fields_clamped_;
    const he::Values extra = visit.track.field_values(fields_clamped_);
    if (fields_clamped_ > clamped_before) {
      garage_.output.warn(
          "fields_clamped",
          "a vehicle has a value above its max in reporting.fields, and reports that");
    }
    return sites()[visit.site].report_values(motion.position,
                                             reporting().speed_steps(motion.speed_mps), extra);
  }

  Garage garage_;
  Roster roster_;
  std::optional<Round> last_frame_;
  SentRound sent_;
  std::uint64_t speeds_clamped_ = 0;
  std::uint64_t fields_clamped_ = 0;
};

Fleet::Fleet(const Config& config, FleetKeys keys, FleetOutput& output, std::uint64_t seed,
             Time now)
    : state_(std::make_unique<State>(config, std::move(keys), output, seed, now)) {}
Fleet::~Fleet() = default;

void Fleet::handle_frame(Round round, const std::vector<std::string>& ids,
                         const std::vector<Motion>& motions, Time now) {
  state_->handle_frame(round, ids, motions, now);
}
void Fleet::handle_sample(const std::string& id, const Motion& motion, Time now) {
  state_->handle_sample(id, motion, now);
}
void Fleet::handle_packet(std::size_t site, ByteView packet, Time now,
                          std::optional<std::string_view> /*heard_by*/) {
  state_->handle_packet(site, packet, now);
}
void Fleet::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Fleet::next_deadline() const { return state_->next_deadline(); }
Counters Fleet::counters() const { return state_->counters(); }
const Drops& Fleet::drops() const { return state_->drops(); }

}  // namespace cipherlane::roles
