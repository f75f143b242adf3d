// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "cipherlane/base/locality.hpp"
#include "cipherlane/he/sum.hpp"
#include "cipherlane/roles/rsu.hpp"

namespace cipherlane::roles {

/// A set that allocates nothing for each element. Rounds fill and empty theirs ten times a second.
class FlatSet {
 public:
  FlatSet() = default;
  /// The values are distinct.
  explicit FlatSet(std::vector<std::uint64_t> values) : values_(std::move(values)) {
    std::sort(values_.begin(), values_.end());
  }

  bool contains(std::uint64_t value) const { return holds(place_of(value), value); }
  void insert(std::uint64_t value) {
    if (const auto place = place_of(value); !holds(place, value)) {
      values_.insert(place, value);
    }
  }
  /// Tells whether it was there.
  bool erase(std::uint64_t value) {
    const auto place = place_of(value);
    if (!holds(place, value)) {
      return false;
    }
    values_.erase(place);
    return true;
  }
  const std::vector<std::uint64_t>& values() const { return values_; }

 private:
  using Place = std::vector<std::uint64_t>::const_iterator;

  Place place_of(std::uint64_t value) const {
    return first_failing(values_, [value](std::uint64_t each) { return each < value; });
  }
  bool holds(Place place, std::uint64_t value) const {
    return place != values_.end() && *place == value;
  }

  std::vector<std::uint64_t> values_;
};

/// A round that an RSU still takes reports for.
struct OpenRound {
  Time deadline;
  std::optional<he::Sum> sum;  ///< From the first report.
  std::vector<CountedReport> reports;
  FlatSet counted;  ///< By certificate, so that a new link does not count a vehicle twice.
  FlatSet awaited;  ///< By session.
  /// By link id: those that have just come in range, and are joining to report.
  FlatSet newcomers;
  std::vector<std::uint64_t> seated;  ///< The session on each seat.
  Slots::Size size;
  /// A report came that was not announced, so there may be more: wait for the deadline.
  bool surprised = false;
  Time ask_at = kNever;  ///< When to ask for the awaited reports.
  int asked = 0;
  int asked_in_vain = 0;  ///< Since the last report came.
  Time air_until;         ///< The longest that its repairs keep the air from joins.

  /// Loss takes a share of the reports and of the repeats. When nearly all are missing they are
  /// stuck in a queue, and asking for them would only make it longer.
  bool congested() const {
    const std::size_t missing = awaited.values().size();
    return missing > 4 && missing > 3 * reports.size();
  }

  bool holds_air() const {
    return ask_at != kNever && asked_in_vain <= 2 && !awaited.values().empty();
  }

  bool complete() const {
    return !reports.empty() && awaited.values().empty() && newcomers.values().empty() && !surprised;
  }
};

}  // namespace cipherlane::roles
