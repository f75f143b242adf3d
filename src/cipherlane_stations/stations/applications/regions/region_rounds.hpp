// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cipherlane/base/drops.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/roles/result.hpp"
#include "cipherlane/roles/seen_rounds.hpp"

namespace cipherlane::stations {

struct RegionDrop {
  /// A sum, after its region's round had closed.
  static constexpr DropReason kLate = "late_for_region";
  /// A sum that would take its region past its capacity.
  static constexpr DropReason kFull = "region_full";
};

/// Gathers the encrypted sums of one region, round by round.
///
/// A round closes when every RSU is heard, or `wait` after the first. An RSU that withholds
/// its sum says nothing, so that looks like one that is late.
class RegionRounds {
 public:
  struct Gathered {
    roles::Round round = 0;
    Time deadline;
    std::size_t heard = 0;
    // Of the sums that count.
    std::uint32_t reporters = 0;
    std::vector<std::size_t> sites;
    std::vector<he::Subtotal> subtotals;
    std::vector<std::uint32_t> zone_counts;
    roles::Tally tally{};  ///< Of all zones. Under noise it stands in for the subtotals.

    /// The region's mean may not be published beside the zones' own if subtracting those would
    /// leave the mean of fewer than `min_cohort` vehicles.
    bool may_publish_mean(std::uint32_t min_cohort) const;
  };

  /// `region` outlives this.
  RegionRounds(const roles::Region& region, Duration wait) : region_(region), wait_(wait) {}

  /// Takes an RSU's one sum of a round, or says why not. One that the TMC has refused is left out,
  /// but no longer waited for.
  std::optional<DropReason> add(const roles::Result& result, Time now);
  /// The next round that has closed with a sum in it.
  std::optional<Gathered> take_closed(Time now);
  Time next_deadline() const;

 private:
  const roles::Region& region_;
  Duration wait_;
  std::map<roles::Round, Gathered> open_;
  roles::SeenRounds opened_;
};

}  // namespace cipherlane::stations
