// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/roles/result.hpp"

namespace cipherlane::roles {

/// The subject of the TMC's certificate, and of that of its HE public key.
inline constexpr std::string_view kTmcSubject = "tmc";

struct TmcKeys {
  pq::Trust trust;
  pq::Identity identity;
  pq::Secret he_secret_key;
};

/// The traffic management centre. It decrypts the RSUs' sums, and sends advisories back.
///
/// After any call, call `handle_timeout` at `next_deadline()`.
class Tmc {
 public:
  /// Takes what a `Signaller` has sent. It must not call the TMC.
  using TakeSignals = std::function<void(ByteView phases)>;

  /// Throws a ConfigError for keys that do not fit.
  Tmc(const Config& config, TmcKeys keys, KeyHolderOutput& output, TakeSignals take_signals = {});
  ~Tmc();

  void handle_packet(std::uint64_t peer, ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

  /// Adds encrypted sums of the region that `site` is in, and decrypts their total. Nothing if
  /// honest vehicles could not have given it.
  std::optional<he::Values> decrypt_total(std::size_t site, const std::vector<he::Subtotal>& sums);
  /// Sends it once, with no repair, to the vehicles of a site. False if its RSU has no link.
  bool notify(std::size_t site, const Notice& notice, Time expires, Time now);

  Counters counters() const;
  const Drops& drops() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::roles
