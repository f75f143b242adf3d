// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cipherlane/roles/result.hpp"

/// What a report holds under noise, and what is made of noisy sums. All of it needs
/// `Reporting::noise`. docs/explanation/privacy.md gives the reasons.
namespace cipherlane::roles {

/// Turns the plain values of a report into those that are encrypted. With s the scale and x the
/// speed as a share of the top speed, a zone's (1, speed) becomes (s - sx, sx). So count and speed
/// are hidden by the same noise, and the pair is no longer than s.
he::Values weigh(const Reporting& reporting, const he::Values& plain);

/// What one step of a field weighs.
double field_weight(const Reporting& reporting, std::size_t field);

/// The figures that a tally gives. It has a mean and fields only if its count stands out.
ZoneResult estimate(const Reporting& reporting, const Tally& tally);

/// Turns the released sums of one site into a tally for each zone.
class Smoother {
 public:
  /// `reporting` outlives it.
  explicit Smoother(const Reporting& reporting);

  /// Rounds may be missing, or out of order.
  std::vector<Tally> add(Round round, const he::Values& released);

 private:
  /// A mean in which each round weighs `decay` times as much as the next.
  struct Mean {
    double decay = 0;
    Round newest = 0;
    std::vector<double> sums{};
    double weights = 0;
    double squared_weights = 0;

    void add(Round round, const he::Values& values);
  };

  Tally tally(const Mean& mean, std::size_t first) const;

  const Reporting& reporting_;
  Mean recent_;
  Mean lasting_;  ///< Steady enough to tell that the traffic is at the top speed.
};

}  // namespace cipherlane::roles
