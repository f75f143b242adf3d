// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/config.hpp"

namespace cipherlane::roles {

/// The subject of the warning that a live vehicle has stopped reporting.
inline constexpr std::string_view kStaleInput = "stale_input";

/// The latest notice of each type that came over a link.
using Notices = std::map<std::uint8_t, Notice>;

struct SentReport {
  std::uint32_t link = 0;
  link::Transmission transmission;
  Duration encrypt{};
  Duration serialize{};
  Duration fragment{};
  std::string_view vehicle;  ///< Ground truth.
};

/// What only a vehicle knows, for its applications.
struct Driver {
  std::string_view vehicle;
  Point position{};
  std::optional<Point> came_from{};  ///< The last position that was not the present one.
  double speed_mps = 0;
  const Notices* notices = nullptr;
};

/// What the vehicles in range of one site did in one round.
struct SentRound {
  std::size_t site = 0;
  Round round = 0;
  std::uint32_t in_range = 0;
  std::vector<SentReport> reports;
  he::Values values{};            ///< Ground truth: those of each report in turn.
  std::vector<Driver> drivers{};  ///< Those that have heard a notice, with a report or without.
};

struct Advisory {
  std::size_t site = 0;
  std::string_view vehicle;
  Round round = 0;
  std::vector<double> speed_mps;  ///< One for each zone; NaN where the mean is withheld.
};

class FleetOutput : public virtual session::Output {
 public:
  virtual void round_sent(const SentRound& round) = 0;
  virtual void advised(const Advisory& advisory) = 0;
  /// The work and the packets that follow are those of one vehicle, on its visit to one RSU.
  /// The numbers of visits are small and reused.
  virtual void at_work(std::uint32_t /*visit*/, std::string_view /*vehicle*/) {}
  /// Where a vehicle is from now on, in or out of range. No position means that it has gone, and
  /// has sent its last packet.
  virtual void moved(std::string_view /*vehicle*/, std::optional<Point> /*position*/) {}
  /// One of `FleetKeys::pseudonyms` is about to be shown for the first time.
  virtual void showing(std::uint64_t /*serial*/) {}
  /// Asked for each vehicle near the RSU, about a broadcast that was handed to the whole fleet.
  virtual bool hears(std::size_t /*site*/, std::string_view /*vehicle*/) { return true; }
};

/// Gives a new pseudonym for the RSU of this name.
using IssuePseudonym = std::function<pq::Identity(std::string_view rsu)>;

struct FleetKeys {
  pq::Trust trust;
  /// Each is for the one RSU that it names, and serves one vehicle at a time. They serve in this
  /// order, but those that are `shown` come last.
  std::vector<pq::Identity> pseudonyms;
  /// The certified HE public keys: the TMC's, or each RSU's own. A vehicle asks an RSU for one that
  /// it lacks.
  std::vector<Bytes> he_keys;
  /// For when `pseudonyms` are used up. Without it, those of vehicles that have left serve again.
  IssuePseudonym issue{};
  /// The serials of those that earlier runs have used.
  std::set<std::uint64_t> shown{};
};

/// The vehicle role, for one vehicle or thousands. Each has its own pseudonym, link and pads at
/// every RSU that it passes. It knows only its own past, what it has heard and what came with its
/// certificates.
///
/// After any call, call `handle_timeout` at `next_deadline()`, which may already be past.
class Fleet {
 public:
  /// Throws a ConfigError for keys that do not fit. `seed` only spreads timers.
  Fleet(const Config& config, FleetKeys keys, FleetOutput& output, std::uint64_t seed, Time now);
  ~Fleet();

  /// Where vehicles will be in `round`; `ids` and `motions` run in parallel. Give rounds in order
  /// and before they start. The vehicles learn it when the round starts. Only those of the first
  /// frame are in their places `Reporting::join_ahead` sooner. Before that, a frame with `kNoRound`
  /// may tell them those places, so that they join at once.
  void handle_frame(Round round, std::vector<std::string> ids, std::vector<Motion> motions,
                    Time now);
  /// Where a live vehicle is now. It holds until it is replaced or stale.
  void handle_sample(const std::string& id, const Motion& motion, Time now);

  /// A broadcast goes to `heard_by` alone, if a radio has decided who hears it.
  void handle_packet(std::size_t site, ByteView packet, Time now,
                     std::optional<std::string_view> heard_by = std::nullopt);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  /// Throws a ConfigError if a vehicle needs a pseudonym and there is none to be had.
  void handle_timeout(Time now);
  Time next_deadline() const;

  Counters counters() const;
  const Drops& drops() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::roles
