// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cipherlane/roles/fleet.hpp"
#include "cipherlane/roles/rsu.hpp"
#include "cipherlane/roles/tmc.hpp"

namespace cipherlane::roles {

/// A fleet, one RSU and the TMC joined in memory under virtual time, for tests and measurements.
/// Packets take `kFlight`, and work takes no time.
class Testbed {
 public:
  static constexpr Duration kFlight = std::chrono::microseconds(200);

  struct Packet {
    Hop hop = Hop::kAir;
    bool uplink = true;
    Bytes bytes;
    /// The one vehicle that hears a broadcast, where not all do.
    std::optional<std::string> heard_by{};
  };

  /// All that the roles gave back. The views in it are emptied, as they would not last.
  struct Log {
    std::vector<SentRound> sent;
    std::vector<ClosedRound> closed;
    std::vector<Result> results;
    std::vector<Advisory> advisories;
    std::vector<session::LinkEvent> events;
    std::vector<std::string> warnings;
    std::vector<session::ClockReading> clocks;
    Notices notices;  ///< Of the vehicle that reported last.
  };

  /// `stopwatch` outlives the testbed.
  Testbed(Stopwatch& stopwatch, Time start);
  ~Testbed();

  // Each replaces the role that was running, as a restart would. `config` has one site.
  void start_fleet(const Config& config, FleetKeys keys, Duration clock_ahead = {});
  void start_rsu(const Config& config, RsuKeys keys);
  void start_tmc(const Config& config, TmcKeys keys);

  Fleet& fleet() { return fleet_.value(); }
  Rsu& rsu() { return rsu_.value(); }
  Tmc& tmc() { return tmc_.value(); }

  Time now() const { return now_; }
  Time fleet_now() const { return now_ + clock_ahead_; }
  void step_fleet_clock(Duration step) { clock_ahead_ += step; }
  void run_for(Duration span);
  /// Sends a packet past the filter.
  void inject(Packet packet);

  /// Sees every packet that a role sends, and may change it. False loses it.
  std::function<bool(Packet&)> filter;
  Log log;

 private:
  class Outlet;

  void deliver(const Packet& packet);
  Time next_event() const;

  Time now_;
  Duration clock_ahead_{};
  std::deque<std::pair<Time, Packet>> in_flight_;
  std::unique_ptr<Outlet> from_fleet_;
  std::unique_ptr<Outlet> from_rsu_;
  std::unique_ptr<Outlet> from_tmc_;
  std::optional<Fleet> fleet_;
  std::optional<Rsu> rsu_;
  std::optional<Tmc> tmc_;
};

}  // namespace cipherlane::roles
