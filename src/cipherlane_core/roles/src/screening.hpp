// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "cipherlane/he/noise.hpp"
#include "messages.hpp"

namespace cipherlane::roles {

/// Finds the pseudonyms whose reports void an RSU's sums, and bars them for a while.
///
/// After void sums, some later rounds are probes: the RSU adds a random half of their reports, and
/// the key holder says only whether that sum was void. A culprit is in the void probes, and out of
/// the sound ones, more often than chance allows. No vehicle knows which rounds are probes or
/// whether it is in them, so it can neither hide nor cast the blame on another.
class Screening {
 public:
  static constexpr Duration kBarredFor = std::chrono::minutes(10);

  explicit Screening(std::uint32_t min_cohort) : min_cohort_(min_cohort) {}

  /// Decides whether a round is a probe.
  void open(Round round);
  /// Why a report is to be left out, if it is. A repeat gets the same answer.
  std::optional<DropReason> leaves_out(Round round, std::uint64_t serial, Time now);
  /// Whether the round, with so many reports in its sum, has turned out a probe.
  bool close(Round round, std::size_t reports);
  /// Gives the serial number of the pseudonym that is barred from now on, if one is.
  std::optional<std::uint64_t> handle_verdict(const Verdict& verdict, Time now);

 private:
  /// What share of its evidence each test stakes on a void probe, and on a sound one.
  struct Bet {
    double on_void;
    double on_sound;
  };
  /// For a lone culprit that never rests, one that does, several that do not, and several that do.
  static constexpr std::array<Bet, 4> kBets = {{{1, 1}, {1, 0}, {0, 1}, {1.0 / 3, 0}}};

  struct Suspect {
    std::array<double, kBets.size()> evidence{};
    Time probed_at;
  };
  /// Whether each pseudonym that reported is in the sum.
  using Probe = std::map<std::uint64_t, bool>;

  std::optional<std::uint64_t> weigh(const Probe& probe, bool is_void, Time now);

  const std::size_t min_cohort_;
  he::SecretRandom random_;
  std::uint64_t credit_ = 0;  ///< Void sums earn it, and probes spend it.
  std::size_t crowd_ = 0;     ///< How many reported in the last round.
  std::map<Round, Probe> probes_;
  std::map<std::uint64_t, Suspect> suspects_;
  std::map<std::uint64_t, Time> barred_until_;
};

}  // namespace cipherlane::roles
