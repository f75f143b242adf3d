// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <sstream>
#include <utility>

#include "roster.hpp"

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;

/// Bounds the memory that frames can take.
constexpr Duration kFurthestFrame = 120s;
/// After a longer stall, or a step of the clock, the rounds in between are not even counted.
constexpr Duration kLongestCatchUp = 60s;
/// A seat takes air in each round, so a vehicle asks for one only so long before it needs it.
constexpr double kSeatAheadS = 0.6;
/// A vehicle keeps its link through a gap in its input this long, or a jitter across the range.
constexpr Duration kLongestGap = 500ms;
constexpr double kDrivingMps = 2;

struct Frame {
  Round round;
  std::vector<std::string> ids;
  std::vector<Motion> motions;
  Duration ahead;  ///< How long before its round the vehicles are where it says.
};

bool valid(const Motion& motion) {
  return std::isfinite(motion.position.x) && std::isfinite(motion.position.y) &&
         std::isfinite(motion.speed_mps) && motion.speed_mps >= 0;
}

}  // namespace

class Fleet::State {
 public:
  State(const Config& config, FleetKeys keys, FleetOutput& output, std::uint64_t seed, Time now)
      : garage_(config, std::move(keys.trust), output, seed),
        roster_(garage_, std::move(keys.pseudonyms), keys.shown, std::move(keys.issue),
                [this](Visit& visit, Time time) { announce(visit, time); }) {
    for (const Bytes& certified : keys.he_keys) {
      garage_.keys.add(config, garage_.trust, certified, now);
    }
  }

  void handle_frame(Round round, std::vector<std::string> ids, std::vector<Motion> motions,
                    Time now) {
    if (round == kNoRound && !last_frame_ && ids.size() == motions.size()) {
      line_up(ids, motions, now);
      return;
    }
    if (ids.size() != motions.size() || (last_frame_ && round <= *last_frame_) ||
        round < reporting().round_at(now) || round > reporting().round_at(now + kFurthestFrame)) {
      garage_.drops.count(Drop::kBadFrame);
      return;
    }
    // A run starts a little before its first round, with the vehicles waiting in their places.
    frames_.push_back(
        {round, std::move(ids), std::move(motions), last_frame_ ? 0s : reporting().join_ahead});
    last_frame_ = round;
    warn_if_behind(round, now);
  }

  void handle_sample(const std::string& id, const Motion& motion, Time now) {
    see(roster_.car(id), motion, kNoRound, now);
    if (now >= forget_at_) {
      roster_.forget_cars(now);
      forget_at_ = now + reporting().stale_after;
    }
  }

  void handle_packet(std::size_t site, ByteView packet, Time now,
                     std::optional<std::string_view> heard_by) {
    roster_.handle_packet(site, packet, now, heard_by);
    // Until the RSU's clock was read, rounds went by ours. If that is ahead, and none of them was
    // encoded, there is no need to wait for the RSU to catch up.
    if (Approach& approach = roster_.at(site); !approach.has_reported) {
      const Round next = reporting().round_at(approach.clock.to_remote(now)) + 1;
      approach.next_round = std::min(approach.next_round, next);
    }
  }

  void handle_trust(const pq::Trust& trust, Time now) {
    garage_.trust = trust;
    roster_.handle_trust(now);
  }

  void handle_timeout(Time now) {
    for (; now >= frame_due(); frames_.pop_front()) {
      see(frames_.front(), now);
    }
    for (std::size_t site = 0; site < sites().size(); ++site) {
      if (now >= round_due(roster_.at(site))) {
        run_round(site, now);
      }
    }
    roster_.handle_alarms(now);
  }

  Time next_deadline() const {
    Time deadline = std::min(roster_.next_alarm(), frame_due());
    for (const Approach& approach : roster_.approaches()) {
      deadline = std::min(deadline, round_due(approach));
    }
    return deadline;
  }

  Counters counters() const {
    Counters counters = roster_.counters();
    counters.merge(garage_.port.counters(/*dialer=*/true));
    counters.insert({{"reports_sent", garage_.reports_sent},
                     {"reports_without_slot", reports_without_slot_},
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

  /// When the next frame's round starts, on whichever clock is furthest ahead.
  Time frame_due() const {
    if (frames_.empty()) {
      return kNever;
    }
    Duration ahead = frames_.front().ahead;
    for (const Approach& approach : roster_.approaches()) {
      ahead = std::max(ahead, approach.clock.estimate());
    }
    return reporting().start_of(frames_.front().round) - ahead;
  }

  /// The vehicles join where they wait for the first round, and stay until it comes.
  void line_up(const std::vector<std::string>& ids, const std::vector<Motion>& motions, Time now) {
    lined_up_ = true;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      Car& car = roster_.car(ids[i]);
      see(car, motions[i], kNoRound, now);
      for (Visit* visit : car.visits) {
        visit->track.leave();  // They have nothing to report yet.
      }
    }
  }

  void see(Frame& frame, Time now) {
    lined_up_ = false;
    const std::vector<Car*>& cars = roster_.cars_of(std::move(frame.ids));
    const auto its_visits = [&](auto act) {
      return [&, act](std::size_t i) {
        std::for_each(cars[i]->visits.begin(), cars[i]->visits.end(), act);
      };
    };
    in_stages(
        cars.size(), [&](std::size_t i) { prefetch(cars[i], sizeof(Car)); },
        [&](std::size_t i) { prefetch(static_cast<const void*>(cars[i]->visits.data()), 1); },
        its_visits([](const Visit* visit) { prefetch(visit, &visit->gate); }),
        its_visits([](const Visit* visit) { visit->track.prefetch(); }),
        [&](std::size_t i) { see(*cars[i], frame.motions[i], frame.round, now); });
    roster_.forget_cars(now);
  }

  /// A vehicle learns where it is: in `round`, or with kNoRound from now on.
  void see(Car& car, const Motion& motion, Round round, Time now) {
    if (!valid(motion)) {
      garage_.drops.count(Drop::kBadSample);
      return;
    }
    car.course.see(motion);
    car.present_until = round == kNoRound ? now + reporting().stale_after : now;
    garage_.output.moved(car.name, motion.position);
    for (Visit* visit : car.visits) {
      if (visit->gone_at == kNever) {
        follow(*visit, motion, round, now);
      }
    }
    const double listens_s = listens_ahead_s();
    for (const Site& site : sites()) {
      const std::size_t index = &site - sites().data();
      if (!car.course.is_far_from(site, listens_s) && car.visit_at(index) == nullptr &&
          car.course.enters_s(site) <= listens_s) {
        follow(start_visit(car, index, round, now), motion, round, now);
      }
    }
  }

  double listens_ahead_s() const {
    return to_seconds(reporting().join_ahead) *
           (garage_.port.tuning.air.transparent ? 1 : kHearingLead);
  }

  /// What the place that its vehicle has just learned means for a visit.
  void follow(Visit& visit, const Motion& motion, Round round, Time now) {
    const radio::Traits& air = garage_.port.tuning.air;
    const double listens_s = listens_ahead_s();
    const double seat_s = kSeatAheadS + to_seconds(reporting().period);
    const bool inside = sites()[visit.site].in_range(motion.position);
    const double enters_s = inside ? 0 : visit.car.course.enters_s(sites()[visit.site]);
    if (enters_s <= listens_s) {
      visit.wanted_at = now;
    }
    visit.drives_away = enters_s == Course::kNeverS && motion.speed_mps > kDrivingMps;
    if (!inside) {
      visit.track.leave();
    } else if (round == kNoRound) {
      visit.track.sample(motion, now);
    } else {
      visit.track.plan(round, motion);
    }
    visit.wants_seat |= enters_s <= (air.collides() ? seat_s : listens_s);
    if (visit.joining) {
      return;
    }
    const bool hears = air.collides() && visit.gate.has_heard_call();
    if (enters_s <= (hears ? listens_s : to_seconds(reporting().join_ahead))) {
      const bool begun = round != kNoRound && now >= reporting().start_of(round);
      visit.appeared_in = inside && begun && joins_within_a_round() ? round : kNoRound;
      roster_.join(visit, now);
    }
  }

  Visit& start_visit(Car& car, std::size_t site, Round round, Time now) {
    Approach& approach = roster_.at(site);
    if (approach.visits.empty()) {
      // Never backwards, whatever the clocks do: no round is encoded twice.
      const Round next = reporting().round_at(approach.clock.to_remote(now)) + 1;
      approach.next_round = std::max(approach.next_round, std::min(round, next));
    }
    return roster_.start_visit(car, site, now);
  }

  /// Whether it is worth asking the RSU to keep a round open for a vehicle that has just appeared.
  bool joins_within_a_round() const {
    const session::Tuning& tuning = garage_.port.tuning;
    const Duration join = 12 * tuning.delay() + tuning.airtime(tuning.beacon) +
                          tuning.airtime(tuning.request) +
                          tuning.air.airtime(garage_.sizes.pad_bytes);
    return garage_.slots.unseated_reports && join <= reporting().deadline * 2 / 3;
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
    start_sent(site, approach.next_round++);
    // An RSU past its capacity takes the first that come, so it is not always the same that are.
    const std::size_t visits = approach.visits.size();
    const std::size_t first =
        visits > reporting().capacity ? sent_.round % visits * reporting().capacity : 0;
    each_visit(approach.visits, first, session::Dialer::Path::kLink, [&](Visit& visit) {
      if (visit.gone_at == kNever) {
        take_turn(visit, missed, now);
      }
    });
    if (sent_.in_range > 0) {
      garage_.output.round_sent(sent_);
    }
  }

  void start_sent(std::size_t site, Round round) {
    sent_.site = site;
    sent_.round = round;
    sent_.in_range = 0;
    sent_.reports.clear();
    sent_.values.clear();
    sent_.drivers.clear();
  }

  void take_turn(Visit& visit, bool missed, Time now) {
    if (visit.track.expire(now)) {
      garage_.output.warn(kStaleInput, "vehicle " + std::string(visit.car.name) +
                                           " has stopped reporting: its input is older than "
                                           "reporting.stale_after_s");
    }
    const bool in_range = visit.track.advance(sent_.round).has_value();
    if (in_range) {
      ++sent_.in_range;
      visit.wanted_at = now;
    } else if (has_left(visit, now)) {
      roster_.leave(visit, sent_.round, now);
      return;
    }
    if (!visit.reporter || !visit.wants_seat) {
      return;
    }
    roster_.wake(visit);
    if (missed) {
      if (in_range) {
        garage_.drops.count(Drop::kMissedRound);
      }
    } else if (in_range && visit.reporter->has_slot(sent_.round)) {
      report(visit, now);
    } else {
      reports_without_slot_ +=
          in_range && visit.reporter->ready() && visit.reporter->seated() ? 1 : 0;
      visit.reporter->pass(sent_.round, now);
    }
    roster_.settle(visit, now);
    if (in_range && visit.reporter->ready() && !visit.reporter->notices().empty()) {
      const Motion& motion = *visit.track.motion();
      sent_.drivers.push_back({visit.car.name, motion.position, visit.track.came_from(),
                               motion.speed_mps, &visit.reporter->notices()});
    }
  }

  /// It keeps its link while its last report may still need repair.
  bool has_left(const Visit& visit, Time now) const {
    const Duration grace =
        visit.drives_away ? reporting().deadline : std::max(reporting().deadline, kLongestGap);
    return now - visit.wanted_at > grace && !visit.track.pending() && !lined_up_;
  }

  void report(Visit& visit, Time now) {
    const Motion& motion = *visit.track.motion();
    he::Values values = values_of(visit, motion);
    sent_.values.insert(sent_.values.end(), values.begin(), values.end());
    sent_.reports.push_back(visit.reporter->report(sent_.round, std::move(values), now));
    roster_.at(visit.site).has_reported = true;
    if (Supply& supply = visit.reporter->supply(); supply.runs_low()) {
      supply.refill(visit.car.course.crossing(sites()[visit.site]).leaves_s, now);
    }
  }

  /// A vehicle that can now report says so, with its report if the round has waited for that.
  void announce(Visit& visit, Time now) {
    const Approach& approach = roster_.at(visit.site);
    const Round round = approach.next_round - 1;
    if (visit.appeared_in == round && visit.track.motion() && visit.reporter->has_slot(round) &&
        now < approach.clock.to_local(reporting().start_of(round)) + reporting().deadline) {
      visit.appeared_in = kNoRound;
      start_sent(visit.site, round);
      report(visit, now);
      garage_.output.round_sent(sent_);
    } else {
      visit.reporter->pass(round, now);
    }
  }

  he::Values values_of(const Visit& visit, const Motion& motion) {
    if (reporting().noise) {
      // Counters and warnings are published, and no noise covers them.
      std::uint64_t uncounted = 0;
      return values_with(visit, motion, visit.track.field_values(uncounted));
    }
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
    return values_with(visit, motion, extra);
  }

  he::Values values_with(const Visit& visit, const Motion& motion, const he::Values& extra) const {
    return sites()[visit.site].report_values(motion.position,
                                             reporting().speed_steps(motion.speed_mps), extra);
  }

  Garage garage_;
  Roster roster_;
  std::deque<Frame> frames_;  ///< Those that no vehicle knows yet.
  std::optional<Round> last_frame_;
  bool lined_up_ = false;
  Time forget_at_;
  SentRound sent_;
  std::uint64_t reports_without_slot_ = 0;
  std::uint64_t speeds_clamped_ = 0;
  std::uint64_t fields_clamped_ = 0;
};

Fleet::Fleet(const Config& config, FleetKeys keys, FleetOutput& output, std::uint64_t seed,
             Time now)
    : state_(std::make_unique<State>(config, std::move(keys), output, seed, now)) {}
Fleet::~Fleet() = default;

void Fleet::handle_frame(Round round, std::vector<std::string> ids, std::vector<Motion> motions,
                         Time now) {
  state_->handle_frame(round, std::move(ids), std::move(motions), now);
}
void Fleet::handle_sample(const std::string& id, const Motion& motion, Time now) {
  state_->handle_sample(id, motion, now);
}
void Fleet::handle_packet(std::size_t site, ByteView packet, Time now,
                          std::optional<std::string_view> heard_by) {
  state_->handle_packet(site, packet, now, heard_by);
}
void Fleet::handle_trust(const pq::Trust& trust, Time now) { state_->handle_trust(trust, now); }
void Fleet::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Fleet::next_deadline() const { return state_->next_deadline(); }
Counters Fleet::counters() const { return state_->counters(); }
const Drops& Fleet::drops() const { return state_->drops(); }

}  // namespace cipherlane::roles
