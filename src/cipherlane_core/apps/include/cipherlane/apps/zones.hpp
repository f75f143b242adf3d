// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

/// What the applications make of a zone's published figures.
namespace cipherlane::apps {

/// A zone is congested if it is both full and slow.
struct CongestionRule {
  std::uint32_t min_vehicles = 1;
  std::optional<double> below_mps;  ///< None where the count alone decides.

  /// From 0, empty or moving freely, to 1, congested. Where the mean is withheld, the count
  /// decides.
  double level(std::uint32_t count, std::optional<double> mean_speed_mps) const;
  bool congested(std::uint32_t count, std::optional<double> mean_speed_mps) const {
    return level(count, mean_speed_mps) >= 1;
  }
};

/// Stays on for `hold` rounds after its last cause, so that a zone at a threshold does not flicker.
class Warning {
 public:
  explicit Warning(std::uint64_t hold) : hold_(hold) {}

  /// Tells whether it is on in this round.
  bool update(std::uint64_t round, bool cause);
  /// In the round last given.
  bool on() const { return on_; }

 private:
  std::uint64_t hold_;
  std::optional<std::uint64_t> last_cause_;
  bool on_ = false;
};

/// `spacing_m` is from one stopped vehicle's front to the next one's.
double queue_length_m(std::uint64_t stopped, double spacing_m, std::uint32_t lanes);

/// The mean speed of the vehicles that are not stopped. None of fewer than `min_cohort`.
std::optional<double> moving_speed_mps(std::uint32_t count, double mean_speed_mps,
                                       std::uint64_t stopped, std::uint32_t min_cohort);

/// Whether a mean over all of these zones may be published beside the zones' own. It may not if
/// subtracting those would leave the mean of fewer than `min_cohort` vehicles.
bool may_publish_overall_mean(const std::vector<std::uint32_t>& counts, std::uint32_t min_cohort);

}  // namespace cipherlane::apps
