// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/roles/tmc.hpp"
#include "seen_rounds.hpp"

namespace cipherlane::roles {

/// Gathers the encrypted sums of one region, round by round.
///
/// A round closes when every RSU is heard, or `Region::wait` after the first. An RSU that withholds
/// its sum says nothing, so that looks like one that is late.
class RegionRounds {
 public:
  struct Gathered {
    Round round = 0;
    Time deadline;
    std::size_t heard = 0;
    // Of the sums that count.
    std::uint32_t reporters = 0;
    std::vector<std::size_t> sites;
    std::vector<he::Subtotal> subtotals;
    std::vector<std::uint32_t> zone_counts;
  };

  /// `region` outlives this.
  explicit RegionRounds(const Region& region) : region_(region) {}

  /// Takes an RSU's one sum of a round, or says why not. One that the TMC has refused is left out,
  /// but no longer waited for.
  std::optional<Drop> add(const Result& result, ByteView sum, Time now);
  /// The next round that has closed with a sum in it.
  std::optional<Gathered> take_closed(Time now);
  Time next_deadline() const;

 private:
  const Region& region_;
  std::map<Round, Gathered> open_;
  SeenRounds opened_;
};

}  // namespace cipherlane::roles
