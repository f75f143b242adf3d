// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include "cipherlane/link/config.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/roles/output.hpp"

namespace cipherlane::roles {

/// The limits and timers of one hop, which all follow from the scenario.
struct Tuning {
  link::Config sealed;
  link::Config open;
  std::size_t tag_bytes = 0;
  std::size_t max_links = 0;
  /// The first wait for an answer to a handshake message or a question.
  Duration retry_after{};
  /// From asking for a report to its arrival.
  Duration repair_time{};
  /// After this long without a report, the rest are not merely queued behind the last.
  Duration lull{};
  Duration report_airtime{};
  /// Between the vehicles of a crowd that reaches one RSU at once.
  Duration join_spacing{};
  std::size_t most_joins = 0;  ///< that are under way at once
  /// Of one sender; 0 for no limit.
  double bytes_per_second = 0;

  bool repairs() const;
  link::Transmission plan(std::size_t message_bytes) const;
  /// After this a message of that size, with its repairs, is not going to arrive.
  Duration patience(std::size_t message_bytes) const;
};

Tuning tune(const Config& config, Hop hop);

}  // namespace cipherlane::roles
