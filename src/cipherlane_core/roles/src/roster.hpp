// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "cipherlane/session/alarms.hpp"
#include "course.hpp"
#include "reporter.hpp"
#include "track.hpp"

namespace cipherlane::roles {

struct Visit;

/// What a vehicle carries from one RSU to the next.
struct Car {
  std::string_view name;
  Course course;
  Time present_until;  ///< As far as its input tells.
  HeKeys keys;         ///< Those that it has fetched.
  std::vector<Visit*> visits;
  std::size_t place = 0;  ///< In the last frame that had it.

  /// Not one that it is leaving.
  Visit* visit_at(std::size_t site) const;
};

/// One vehicle's stay at one RSU, from when it starts to listen until its goodbye.
struct Visit {
  Visit(Garage& garage, Car& its_car, std::size_t its_site, std::uint32_t its_number,
        std::uint64_t serial, Time now);

  Car& car;
  const std::size_t site;
  const std::uint32_t number;
  Track track;
  Time wanted_at;            ///< The last time that it was in range, or heading there.
  bool drives_away = false;  ///< It is out of range, and not only for a jitter or a gap.
  bool joining = false;
  bool wants_seat = false;
  Round appeared_in = kNoRound;  ///< The round that it has asked to wait for it.
  Time gone_at = kNever;         ///< Set by its goodbye.
  // To learn where it is, a vehicle needs no member from here on.
  session::Gate gate;
  std::optional<Reporter> reporter;
  std::optional<std::uint32_t> link;  ///< The id under which its packets find it.
  Time armed = kNever;
  std::optional<pq::Identity> pseudonym;  ///< Kept only if it is to serve again.
};

/// Calls `act` for each visit, from the one at `first` around, with all that it needs to send or
/// take a packet on `path` in the cache.
template <typename Act>
void each_visit(const std::vector<Visit*>& visits, std::size_t first, session::Dialer::Path path,
                Act act) {
  const auto each = [&](auto stage) {
    return [&, stage](std::size_t i) { stage(*visits[(first + i) % visits.size()]); };
  };
  in_stages(visits.size(), each([](const Visit& visit) { prefetch(&visit, &visit.pseudonym); }),
            each([path](const Visit& visit) {
              prefetch(&visit.car, sizeof visit.car);
              visit.track.prefetch();
              if (visit.reporter) {
                visit.reporter->prefetch(path);
              }
            }),
            each([path](const Visit& visit) {
              if (visit.reporter) {
                visit.reporter->prefetch_keys(path);
              }
            }),
            each(act));
}

inline Visit* Car::visit_at(std::size_t site) const {
  for (Visit* visit : visits) {
    if (visit->site == site && visit->gone_at == kNever) {
      return visit;
    }
  }
  return nullptr;
}

/// The fleet's view of one RSU.
struct Approach {
  /// Each link reads it for itself before its first report. The vehicles have one clock, so it is
  /// the same for all.
  session::ClockOffset clock;
  Round next_round = 0;
  bool has_reported = false;
  std::deque<pq::Identity> pseudonyms;  ///< The free ones, longest unused first.
  std::size_t unused_pseudonyms = 0;
  std::vector<Visit*> visits;
  std::unordered_map<std::uint32_t, Visit*> by_link;
};

/// Which vehicles of a fleet are at which RSU, with their pseudonyms, packets and timers. The
/// rounds are the fleet's.
class Roster {
 public:
  /// For a vehicle that has just become able to report.
  using Announce = std::function<void(Visit& visit, Time now)>;

  /// `garage` outlives the roster.
  Roster(Garage& garage, std::vector<pq::Identity> pseudonyms, const std::set<std::uint64_t>& shown,
         IssuePseudonym issue, Announce announce);

  Approach& at(std::size_t site) { return approaches_[site]; }
  const std::vector<Approach>& approaches() const { return approaches_; }

  Car& car(const std::string& name);
  /// `car` for each name of a frame. It is quick where they follow the order of the frame before.
  const std::vector<Car*>& cars_of(std::vector<std::string> names);
  /// Forgets those that have no input and no visit left.
  void forget_cars(Time now);

  Visit& start_visit(Car& car, std::size_t site, Time now);
  /// Asks for the turn for a handshake.
  void join(Visit& visit, Time now);
  /// Says goodbye in this round. The visit ends when that is through.
  void leave(Visit& visit, Round round, Time now);
  /// Call it before a vehicle does anything, and `settle` after.
  void wake(const Visit& visit) { garage_.output.at_work(visit.number, visit.car.name); }
  /// Brings the RSU, the table of links and the alarm up to date with a visit.
  void settle(Visit& visit, Time now);

  void handle_packet(std::size_t site, ByteView packet, Time now,
                     std::optional<std::string_view> heard_by);
  /// Call it when the garage has a newer revocation list.
  void handle_trust(Time now);
  /// Serves a few of the vehicles whose timers are due.
  void handle_alarms(Time now);
  Time next_alarm() const { return alarms_.next(); }

  Counters counters() const;

 private:
  void hand_over(Visit& visit, const link::Header& header, ByteView packet, Time now);
  void serve(Visit& visit, Time now);
  pq::Identity take_pseudonym(std::size_t site);
  void unlist(Visit& visit);
  void end(Visit& visit);

  Garage& garage_;
  IssuePseudonym issue_;
  Announce announce_;
  std::vector<Approach> approaches_;
  std::unordered_map<std::string, Car> cars_;
  std::vector<std::string> last_names_;
  std::vector<Car*> last_cars_;  ///< Empty once one of them has been forgotten.
  std::unordered_map<std::uint64_t, Visit> visits_;
  std::vector<std::uint32_t> free_numbers_;
  session::Alarms alarms_;
  std::uint64_t visits_made_ = 0;
  std::uint64_t pseudonyms_reused_ = 0;
};

}  // namespace cipherlane::roles
