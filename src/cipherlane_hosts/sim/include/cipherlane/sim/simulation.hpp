// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "cipherlane/sim/event_queue.hpp"
#include "cipherlane/stations/settings.hpp"
#include "cipherlane/stations/station.hpp"

namespace cipherlane::sim {

/// Virtual time starts with the year 2000.
inline constexpr Time kEpoch = Time(std::chrono::seconds(946684800));

using MakeStation = std::function<std::unique_ptr<stations::Station>(
    const stations::StationSettings& station, stations::Host& host)>;

/// Every station of a scenario but its guests, in virtual time. The same input gives the same order
/// of events.
///
/// The TMC, each RSU and each vehicle is a processor. Work keeps its processor busy for as long as
/// `Settings::costs` says, which holds back the packets that it sends and the events that wait for
/// it. Packets take no time and are never lost, until a station hands them to its radio.
class Simulation {
 public:
  /// Takes each record that a station writes.
  using Sink = std::function<void(std::string_view topic, Time time, ByteView cdr)>;

  /// `settings` must outlive it. Throws ConfigError if a kind of work has no cost.
  ///
  /// With a `clock`, work takes as long as that reads instead, so no two runs are quite the same.
  Simulation(const stations::Settings& settings, const MakeStation& make, Sink sink,
             Stopwatch* clock = nullptr);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// When the latest event began. A busy processor is further on.
  Time now() const { return now_; }

  /// Runs the next event if it comes before `limit`. Else moves on to `limit` and gives false.
  bool step(Time limit);
  /// Gives a record now to the stations that read its topic.
  void hand_record(std::string_view topic, ByteView cdr);

  /// Has every station record its final counters. The last call.
  void finish();

 private:
  class Node;

  void carry(std::size_t sender, Time time, stations::Route route, ByteView packet);

  const stations::Settings& settings_;
  Sink sink_;
  Stopwatch* clock_;
  std::array<Duration, kWorkNames.size()> costs_{};
  Time now_ = kEpoch;
  EventQueue events_;
  std::vector<std::unique_ptr<Node>> nodes_;  ///< As in `Settings::stations`.
  std::size_t fleet_ = 0;  ///< The one station that can have a radio which looks ahead.
};

}  // namespace cipherlane::sim
