// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include "cipherlane/base/drops.hpp"

namespace cipherlane::roles {

/// Why a role dropped something that its session had let through.
struct Drop {
  /// The other end has another HE key, rate, speed step, zones, fields or privacy.
  static constexpr DropReason kTermsMismatch = "terms_mismatch";
  static constexpr DropReason kLateReport = "late_report";
  static constexpr DropReason kEarlyReport = "early_report";
  static constexpr DropReason kDuplicateReport = "duplicate_report";
  /// Of a vehicle that was found to void sums.
  static constexpr DropReason kBarredReport = "barred_report";
  /// Left out of a probe, in the search for such a vehicle.
  static constexpr DropReason kProbedReport = "probed_report";
  /// A sum or signal phases, while there was no link to the TMC.
  static constexpr DropReason kNoBackhaul = "no_backhaul";
  /// A certified RSU that is not in the scenario.
  static constexpr DropReason kUnknownRsu = "unknown_rsu";
  static constexpr DropReason kEarlySum = "early_sum";
  /// For a round that is long past.
  static constexpr DropReason kLateSum = "late_sum";
  static constexpr DropReason kDuplicateSum = "duplicate_sum";
  /// A sum of fewer reports than `min_cohort`, or of more than the capacity.
  static constexpr DropReason kBadCohort = "bad_cohort";
  static constexpr DropReason kBadHeKey = "bad_he_key";
  /// Not finite, or a negative speed.
  static constexpr DropReason kBadSample = "bad_sample";
  /// For a round that is past, out of order or far ahead.
  static constexpr DropReason kBadFrame = "bad_frame";
  /// A report that the vehicle could not make before the deadline.
  static constexpr DropReason kMissedRound = "missed_round";
};

}  // namespace cipherlane::roles
