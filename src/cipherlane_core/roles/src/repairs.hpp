// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <optional>

#include "messages.hpp"
#include "open_round.hpp"

namespace cipherlane::roles {

/// After this long without a report, the rest are not merely on their way.
Duration lull(const session::Tuning& tuning, const Slots& slots);

/// When an RSU asks for the reports that a round lacks, and for which.
class Repairs {
 public:
  /// `tuning` and `slots` outlive it.
  Repairs(const Config& config, std::size_t site, const session::Tuning& tuning,
          const Slots& slots);

  void open(OpenRound& round, Time start) const;
  /// The round has heard from a vehicle.
  void heard(OpenRound& round, Time now) const;

  struct Request {
    Missing missing;
    Duration airtime;  ///< Until the last of the repeats has been sent.
  };
  /// Call it at `round.ask_at`.
  std::optional<Request> ask(Round number, OpenRound& round, Time now) const;

 private:
  const session::Tuning& tuning_;
  const Slots& slots_;
  Duration lull_;
  std::optional<Duration> first_after_;  ///< None if reports are not repaired, or only by the link.
};

}  // namespace cipherlane::roles
