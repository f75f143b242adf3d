// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cipherlane/records/records.hpp"

namespace cipherlane::recording {

/// How much a series of latencies varies.
class Jitter {
 public:
  void add(double latency);

  /// The running estimate of RFC 3550, section 6.4.1.
  double rfc3550() const { return estimate_; }
  /// The population standard deviation.
  double stddev() const;

 private:
  std::uint64_t count_ = 0;
  double last_ = 0;
  double estimate_ = 0;
  double mean_ = 0;
  double squares_ = 0;  ///< the sum of squared distances from the mean
};

/// Joins what the vehicles, the RSU and the TMC say about a round into its metrics.
///
/// The records may come in any order. A round is complete once it has its RsuRound, its ZoneResults
/// and, from any number of ReportsSent, the sending side of every report that the RSU counted. Each
/// `add` gives the metrics of the round that it completes, if it does.
class Meter {
 public:
  /// Ignores RSUs other than `rsus`. Keeps at most `window` incomplete rounds for each, and
  /// forgets the earliest.
  Meter(const std::vector<std::string>& rsus, std::size_t window);

  // The arrays of a record must be `parallel`.
  std::optional<records::RoundMetrics> add(const records::ReportsSent& sent);
  std::optional<records::RoundMetrics> add(const records::RsuRound& closed);
  std::optional<records::RoundMetrics> add(const records::ZoneResults& results);
  /// Completes no round. From now on, that RSU's latencies are corrected for the TMC's clock.
  std::optional<records::RoundMetrics> add(const records::ClockReading& reading);

  std::size_t incomplete_rounds() const;

 private:
  struct Sent {
    std::uint32_t link;
    std::int64_t sampled_ns;
    std::uint32_t encrypt_ns;
    std::uint32_t serialize_ns;
    std::uint32_t fragment_ns;
    std::uint32_t packets;
    std::uint32_t bytes;
  };
  struct Round {
    std::vector<Sent> sent;  ///< ordered by link
    std::optional<records::RsuRound> closed;
    std::optional<records::ZoneResults> results;
  };
  struct Rsu {
    std::map<std::uint64_t, Round> rounds;
    Jitter jitter;
    std::int64_t tmc_ahead_ns = 0;
  };

  template <typename Change>
  std::optional<records::RoundMetrics> update(const std::string& name, std::uint64_t number,
                                              Change change);
  static std::optional<records::RoundMetrics> measure(const Round& round,
                                                      std::int64_t tmc_ahead_ns);

  std::map<std::string, Rsu> rsus_;
  std::size_t window_;
};

/// Whether the arrays that run in parallel have one length.
bool parallel(const records::ReportsSent& sent);
bool parallel(const records::RsuRound& closed);

}  // namespace cipherlane::recording
