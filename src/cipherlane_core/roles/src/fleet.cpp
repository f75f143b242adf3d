// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "alarms.hpp"
#include "he_key.hpp"
#include "join_queue.hpp"
#include "reporter.hpp"

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;

/// Bounds the memory that frames can take.
constexpr Duration kFurthestFrame = 120s;
/// After a longer stall, or a step of the clock, the rounds in between are not even counted.
constexpr Duration kLongestCatchUp = 60s;
/// A link's timer can mean a millisecond's work. Between batches, a round that is due goes first.
constexpr int kAlarmsAtOnce = 2;

bool valid(const Motion& motion) {
  return std::isfinite(motion.position.x) && std::isfinite(motion.position.y) &&
         std::isfinite(motion.speed_mps) && motion.speed_mps >= 0;
}

/// One vehicle's stay at one RSU, from when it is known to come until its last round has closed.
struct Visit {
  std::uint32_t number = 0;
  std::size_t site = 0;
  std::string vehicle;
  std::deque<std::pair<Round, Motion>> planned;
  std::optional<Motion> live;
  Time live_until;
  Time present_at;  ///< The last time that it was in range, or known to be coming.
  bool queued = false;
  Time queue_at;  ///< Later, if it has found no pseudonym.
  std::optional<pq::Identity> pseudonym;
  std::optional<Reporter> reporter;
  std::optional<std::uint32_t> link;  ///< The id under which its packets find it.
  Time armed = kNever;
};

/// The fleet's view of one RSU.
struct Approach {
  explicit Approach(const Tuning& tuning) : joins(tuning.join_spacing, tuning.most_joins) {}

  ClockOffset clock;
  Round next_round = 0;
  JoinQueue joins;
  std::deque<pq::Identity> pseudonyms;  ///< The free ones, longest unused first.
  std::size_t unused_pseudonyms = 0;
  std::vector<Visit*> visits;
  std::unordered_map<std::string, Visit*> by_vehicle;
  std::unordered_map<std::uint32_t, Visit*> by_link;
};

}  // namespace

class Fleet::State {
 public:
  State(const Config& config, FleetKeys keys, FleetOutput& output, std::uint64_t seed, Time now)
      : garage_(config, std::move(keys.trust), output, seed),
        approaches_(config.sites.size(), Approach(garage_.port.tuning)) {
    if (keys.he_key) {
      garage_.key = open_he_key(config, garage_.trust, *keys.he_key, now);
    }
    std::map<std::string_view, Approach*> by_name;
    for (std::size_t site = 0; site < approaches_.size(); ++site) {
      by_name[config.sites[site].name] = &approaches_[site];
    }
    for (pq::Identity& pseudonym : keys.pseudonyms) {
      if (const auto found = by_name.find(pseudonym.certificate.subject); found != by_name.end()) {
        found->second->pseudonyms.push_back(std::move(pseudonym));
        ++found->second->unused_pseudonyms;
      }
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
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!valid(motions[i])) {
        garage_.drops.count(Drop::kBadSample);
        continue;
      }
      for (std::size_t site = 0; site < approaches_.size(); ++site) {
        if (garage_.config.sites[site].in_range(motions[i].position)) {
          visit_of(ids[i], site, now).planned.emplace_back(round, motions[i]);
        }
      }
    }
  }

  void handle_sample(const std::string& id, const Motion& motion, Time now) {
    if (!valid(motion)) {
      garage_.drops.count(Drop::kBadSample);
      return;
    }
    for (std::size_t site = 0; site < approaches_.size(); ++site) {
      const auto& by_vehicle = approaches_[site].by_vehicle;
      if (garage_.config.sites[site].in_range(motion.position)) {
        Visit& visit = visit_of(id, site, now);
        visit.live = motion;
        visit.live_until = now + reporting().stale_after;
      } else if (const auto found = by_vehicle.find(id); found != by_vehicle.end()) {
        found->second->live.reset();
      }
    }
  }

  void handle_packet(std::size_t site, ByteView packet, Time now) {
    const auto header = garage_.port.admit(packet);
    if (!header) {
      return;
    }
    const auto& by_link = approaches_.at(site).by_link;
    const auto found = by_link.find(header->link_id);
    if (found == by_link.end()) {
      garage_.drops.count(Drop::kUnknownLink);
      return;
    }
    Visit& visit = *found->second;
    garage_.output.at_work(visit.number);
    visit.reporter->handle_packet(*header, packet, now);
    settle(visit, now);
  }

  void handle_timeout(Time now) {
    for (std::size_t site = 0; site < approaches_.size(); ++site) {
      if (now >= round_due(approaches_[site])) {
        run_round(site, now);
      }
      if (now >= approaches_[site].joins.next_turn()) {
        admit(approaches_[site], now);
      }
    }
    for (int i = 0; i < kAlarmsAtOnce; ++i) {
      Visit* visit = alarms_.pop(visits_, now);
      if (visit == nullptr) {
        break;
      }
      garage_.output.at_work(visit->number);
      if (visit->reporter) {
        visit->reporter->handle_timeout(now);
      }
      settle(*visit, now);
    }
  }

  Time next_deadline() const {
    Time deadline = alarms_.next();
    for (const Approach& approach : approaches_) {
      deadline = std::min({deadline, round_due(approach), approach.joins.next_turn()});
    }
    return deadline;
  }

  Counters counters() const {
    const auto links = std::count_if(visits_.begin(), visits_.end(), [](const auto& entry) {
      return entry.second.reporter && entry.second.reporter->connected();
    });
    std::size_t waiting = 0;
    for (const Approach& approach : approaches_) {
      waiting += approach.joins.waiting();
    }
    return {{"uplink_packets", garage_.port.sent.packets},
            {"uplink_bytes", garage_.port.sent.bytes},
            {"downlink_packets", garage_.port.received.packets},
            {"downlink_bytes", garage_.port.received.bytes},
            {"reports_sent", garage_.reports_sent},
            {"reports_repeated", garage_.reports_repeated},
            {"pads_sent", garage_.pads_sent},
            {"speeds_clamped", speeds_clamped_},
            {"pseudonyms_reused", pseudonyms_reused_},
            {"vehicles", visits_.size()},
            {"waiting_to_join", waiting},
            {"links", links}};
  }

  const Drops& drops() const { return garage_.drops; }

 private:
  const Reporting& reporting() const { return garage_.config.reporting; }

  Time round_due(const Approach& approach) const {
    return approach.visits.empty()
               ? kNever
               : approach.clock.to_local(reporting().start_of(approach.next_round));
  }

  /// The next round in which the vehicle is known to be in range.
  Round next_present(const Visit& visit) const {
    if (visit.live) {
      return approaches_[visit.site].next_round;
    }
    return visit.planned.empty() ? kNoRound : visit.planned.front().first;
  }

  /// The first moment from `time` at which a join would not take the air from a round's reports.
  Time after_reports(const Approach& approach, Time time) const {
    const Duration busy = std::min<Duration>(
        garage_.port.tuning.report_airtime * approach.visits.size(), reporting().period / 2);
    const Round round = reporting().round_at(approach.clock.to_remote(time));
    return std::max(time, approach.clock.to_local(reporting().start_of(round)) + busy);
  }

  Visit& visit_of(const std::string& vehicle, std::size_t site, Time now) {
    Approach& approach = approaches_[site];
    Visit*& known = approach.by_vehicle[vehicle];
    if (known != nullptr) {
      return *known;
    }
    if (approach.visits.empty()) {
      // Never backwards, whatever the clocks do: no round is encoded twice.
      approach.next_round =
          std::max(approach.next_round, reporting().round_at(approach.clock.to_remote(now)) + 1);
    }
    auto number = static_cast<std::uint32_t>(visits_.size());
    if (!free_numbers_.empty()) {
      number = free_numbers_.back();
      free_numbers_.pop_back();
    }
    Visit& visit = visits_[number];
    visit.number = number;
    visit.site = site;
    visit.vehicle = vehicle;
    visit.present_at = now;
    approach.visits.push_back(&visit);
    known = &visit;
    settle(visit, now);
    return visit;
  }

  /// Lets the next vehicle in the queue dial.
  void admit(Approach& approach, Time now) {
    if (const Time clear = after_reports(approach, now); clear > now) {
      approach.joins.postpone(clear);
      return;
    }
    Visit& visit = visits_.at(approach.joins.open_turn(now));
    visit.queued = false;
    garage_.output.at_work(visit.number);
    if (visit.reporter || take_pseudonym(visit, now)) {
      visit.reporter->dial(now);
    } else {
      approach.joins.end_turn(visit.number);
      visit.queue_at = now + 1s;
    }
    settle(visit, now);
  }

  bool take_pseudonym(Visit& visit, Time now) {
    Approach& approach = approaches_[visit.site];
    if (approach.pseudonyms.empty()) {
      garage_.drops.count(Drop::kNoPseudonym);
      garage_.output.warn(name(Drop::kNoPseudonym),
                          "vehicles cannot join RSU " + garage_.config.sites[visit.site].name +
                              ": no pseudonym for it is free; make keys with more keys.pseudonyms");
      return false;
    }
    if (approach.unused_pseudonyms > 0) {
      --approach.unused_pseudonyms;
    } else {
      ++pseudonyms_reused_;
    }
    visit.pseudonym = std::move(approach.pseudonyms.front());
    approach.pseudonyms.pop_front();
    visit.reporter.emplace(garage_, visit.site, visit.vehicle, *visit.pseudonym, approach.clock,
                           now);
    return true;
  }

  /// Brings the queue, the RSU, the table of links and the alarm up to date with a visit.
  void settle(Visit& visit, Time now) {
    JoinQueue& joins = approaches_[visit.site].joins;
    if (!visit.reporter || visit.reporter->idle()) {
      if (now < visit.queue_at) {
        alarms_.set(visit.number, visit.armed, visit.queue_at);
      } else if (!std::exchange(visit.queued, true)) {
        joins.wait(visit.number);
      }
      return;
    }
    if (visit.reporter->ready()) {
      joins.end_turn(visit.number);
    }
    visit.reporter->announce(next_present(visit), now);
    if (visit.link != visit.reporter->link_id()) {
      unlist(visit);
      // If another vehicle drew the same id, this attempt hears nothing and the next draws again.
      if (approaches_[visit.site].by_link.emplace(visit.reporter->link_id(), &visit).second) {
        visit.link = visit.reporter->link_id();
      }
    }
    alarms_.set(visit.number, visit.armed, visit.reporter->next_deadline());
  }

  void unlist(Visit& visit) {
    if (visit.link) {
      approaches_[visit.site].by_link.erase(*visit.link);
      visit.link.reset();
    }
  }

  void run_round(std::size_t site, Time now) {
    Approach& approach = approaches_[site];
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
    if (sent_.in_range > 0) {
      garage_.output.round_sent(sent_);
    }
    // A vehicle that has gone keeps its link while its last report may still need repair.
    const Time gone_before = now - reporting().deadline;
    const auto gone = std::stable_partition(
        approach.visits.begin(), approach.visits.end(), [&](const Visit* visit) {
          return visit->present_at >= gone_before || next_present(*visit) != kNoRound;
        });
    std::for_each(gone, approach.visits.end(), [&](Visit* visit) { leave(*visit, now); });
    approach.visits.erase(gone, approach.visits.end());
  }

  void take_turn(Visit& visit, bool missed, Time now) {
    const std::optional<Motion> motion = take_motion(visit, now);
    if (motion) {
      ++sent_.in_range;
      visit.present_at = now;
    }
    if (!visit.reporter) {
      return;
    }
    garage_.output.at_work(visit.number);
    if (motion && missed) {
      garage_.drops.count(Drop::kMissedRound);
    } else if (motion && visit.reporter->ready()) {
      if (motion->speed_mps > reporting().max_speed_mps) {
        ++speeds_clamped_;
        garage_.output.warn("speeds_clamped",
                            "a vehicle is faster than reporting.max_speed_mps, and reports that");
      }
      const Site& site = garage_.config.sites[visit.site];
      sent_.reports.push_back(visit.reporter->report(
          sent_.round,
          site.report_values(motion->position, reporting().speed_steps(motion->speed_mps)), now));
    } else {
      visit.reporter->skip(sent_.round, next_present(visit), now);
    }
    settle(visit, now);
  }

  std::optional<Motion> take_motion(Visit& visit, Time now) {
    if (visit.live && now > visit.live_until) {
      visit.live.reset();
      garage_.output.warn("stale_input", "vehicle " + visit.vehicle +
                                             " has stopped reporting: its input is older than "
                                             "reporting.stale_after_s");
    }
    std::optional<Motion> motion = visit.live;
    for (; !visit.planned.empty() && visit.planned.front().first <= sent_.round;
         visit.planned.pop_front()) {
      if (visit.planned.front().first == sent_.round) {
        motion = visit.planned.front().second;
      }
    }
    return motion;
  }

  void leave(Visit& visit, Time now) {
    Approach& approach = approaches_[visit.site];
    if (visit.reporter) {
      garage_.output.at_work(visit.number);
      visit.reporter->close(now);
      approach.pseudonyms.push_back(std::move(*visit.pseudonym));
    }
    unlist(visit);
    approach.joins.remove(visit.number);
    approach.by_vehicle.erase(visit.vehicle);
    free_numbers_.push_back(visit.number);
    visits_.erase(free_numbers_.back());
  }

  Garage garage_;
  std::vector<Approach> approaches_;
  std::unordered_map<std::uint64_t, Visit> visits_;
  std::vector<std::uint32_t> free_numbers_;
  Alarms alarms_;
  std::optional<Round> last_frame_;
  SentRound sent_;
  std::uint64_t speeds_clamped_ = 0;
  std::uint64_t pseudonyms_reused_ = 0;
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
void Fleet::handle_packet(std::size_t site, ByteView packet, Time now) {
  state_->handle_packet(site, packet, now);
}
void Fleet::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Fleet::next_deadline() const { return state_->next_deadline(); }
Counters Fleet::counters() const { return state_->counters(); }
const Drops& Fleet::drops() const { return state_->drops(); }

}  // namespace cipherlane::roles
