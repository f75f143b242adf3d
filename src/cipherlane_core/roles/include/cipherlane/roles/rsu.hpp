// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/result.hpp"

namespace cipherlane::roles {

struct CountedReport {
  std::uint32_t link = 0;
  Time arrived_at;
  Duration reassemble{};
  Duration deserialize{};
  Duration add{};
};

/// RsuRound.msg describes the fields. A round with no report is given only under noise.
struct ClosedRound {
  Round round = 0;
  bool complete = false;
  bool withheld = false;
  std::vector<CountedReport> reports;
  Duration finish{};
  std::size_t sum_bytes = 0;
  he::Values noise{};  ///< Ground truth: what the RSU added to the sum.
};

class RsuOutput : public KeyHolderOutput {
 public:
  virtual void round_closed(const ClosedRound& round) = 0;
};

struct RsuKeys {
  pq::Trust trust;
  pq::Identity identity;
  Bytes he_key;                ///< certified
  pq::Secret he_secret_key{};  ///< Empty, unless this RSU is a key holder.
};

/// A roadside unit. It adds up each round's reports, sends the sum to the TMC, and passes the
/// TMC's advisories and notices on to its vehicles. If it is given the HE secret key, it decrypts
/// the sum itself and needs no TMC.
///
/// After any call, call `handle_timeout` at `next_deadline()`, which may already be past.
class Rsu {
 public:
  /// Throws a ConfigError for keys that do not fit. `seed` only spreads timers.
  Rsu(const Config& config, std::size_t site, RsuKeys keys, RsuOutput& output, std::uint64_t seed,
      Time now);
  ~Rsu();

  void handle_packet(Hop hop, std::uint64_t peer, ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

  /// It has the key, or a link to the TMC on which they agree on the terms.
  bool ready() const;
  Counters counters() const;
  const Drops& drops() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::roles
