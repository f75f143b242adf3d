// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/roles/output.hpp"
#include "cipherlane/roles/windows.hpp"

namespace cipherlane::roles {

/// The subject of the TMC's certificate, and of that of its HE public key.
inline constexpr std::string_view kTmcSubject = "tmc";

struct ZoneResult {
  std::uint32_t count = 0;
  std::optional<double> mean_speed_mps;  ///< None of fewer than `min_cohort` vehicles.
  he::Values fields{};                   ///< The sums of `Reporting::fields`. Likewise empty.
};

struct Result {
  std::size_t site = 0;
  Round round = 0;
  std::uint32_t reporters = 0;
  /// Both are empty if the sum was refused.
  std::vector<ZoneResult> zones;
  he::Values sums;  ///< Ground truth: it shows the speed of a vehicle that is alone in its zone.
  Duration decrypt{};
};

/// RegionResult.msg describes the fields.
struct RegionResult {
  std::size_t region = 0;
  Round round = 0;
  std::vector<std::size_t> sites;
  std::uint32_t reporters = 0;
  std::uint32_t count = 0;
  std::optional<double> mean_speed_mps;
};

class TmcOutput : public virtual Output {
 public:
  virtual void decrypted(const Result& result) = 0;
  virtual void region_decrypted(const RegionResult& /*result*/) {}
  virtual void windows_sent(std::size_t /*site*/, const GreenWindows& /*windows*/) {}
};

struct TmcKeys {
  pq::Trust trust;
  pq::Identity identity;
  pq::Secret he_secret_key;
};

/// The traffic management centre. It decrypts the RSUs' sums and the regions' totals, and sends
/// advisories and green windows back.
///
/// After any call, call `handle_timeout` at `next_deadline()`.
class Tmc {
 public:
  /// Throws a ConfigError for keys that do not fit.
  Tmc(const Config& config, TmcKeys keys, TmcOutput& output);
  ~Tmc();

  void handle_packet(std::uint64_t peer, ByteView packet, Time now);
  /// The lights as they will be at the start of `round`. Give them before it starts.
  void handle_signals(Round round, std::vector<Signal> signals, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

  Counters counters() const;
  const Drops& drops() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::roles
