// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "cipherlane/roles/tmc.hpp"

namespace cipherlane::roles {

/// Turns signal phases and published results into green windows.
///
/// It goes by the signals' rounds and not by the results, so that a vehicle that is too alone for a
/// sum is advised too.
class WindowPlanner {
 public:
  /// `config` has guidance, and outlives the planner.
  explicit WindowPlanner(const Config& config);

  /// False if they are stale, far ahead or of a zone that is not there.
  bool handle_signals(Round round, std::vector<Signal> signals, Time now);
  void handle_result(const Result& result);

  Time next_deadline() const;
  /// The windows that are due, by site. Call it when `next_deadline()` has come.
  std::map<std::size_t, GreenWindows> plan();

 private:
  ZoneWindows plan_zone(Round round, const Signal& signal);

  const Config& config_;
  const Guidance& guidance_;
  std::size_t stopped_field_;
  std::deque<std::pair<Round, std::vector<Signal>>> coming_;
  Round next_round_ = 0;
  std::vector<Result> latest_;                                     ///< By site.
  std::map<std::pair<std::size_t, std::size_t>, double> green_s_;  ///< By site and zone.
};

}  // namespace cipherlane::roles
