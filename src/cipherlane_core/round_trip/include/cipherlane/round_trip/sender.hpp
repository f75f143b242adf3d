// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/round_trip/trial.hpp"
#include "cipherlane/session/output.hpp"

namespace cipherlane::round_trip {

/// RoundTrip.msg describes the fields.
struct Trial {
  roles::Round round = 0;
  std::uint32_t vehicles = 0;
  std::uint32_t value = 0;  ///< Ground truth: the sender's own.
  Time started;
  Duration encrypt{};
  Duration serialize{};
  Sent sent;

  bool answered = false;
  Duration reassemble{};
  Duration deserialize{};
  Duration decrypt{};
  /// The count, or the mean speed in m/s. None if there was no answer, or it was refused.
  std::optional<double> result;
};

class SenderOutput : public virtual session::Output {
 public:
  /// Called as soon as the result is decrypted, so the time since `trial.started` is the round
  /// trip.
  virtual void trial_ended(const Trial& trial) = 0;
};

/// The end that holds the key. It makes a key pair, of which only the public half ever leaves it,
/// dials the first site, and runs a trial in each round that has a vehicle in range there.
///
/// One trial is open at a time, for at most the deadline. A round that starts meanwhile waits for
/// it, and is missed if yet another starts.
///
/// After any call, call `handle_timeout` at `next_deadline()`, which may already be past.
class Sender {
 public:
  /// `seed` only spreads timers.
  Sender(const roles::Config& config, const pq::Trust& trust, pq::Identity pseudonym,
         SenderOutput& output, std::uint64_t seed);
  ~Sender();

  /// The vehicles of `round`. Those in range give the trial its size, and the first of them its
  /// value to the sender. Give rounds in order.
  void handle_frame(roles::Round round, const std::vector<roles::Motion>& motions);

  void handle_packet(ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;

  /// The receiver has all that it needs for a trial.
  bool ready() const;
  session::Counters counters() const;
  const Drops& drops() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::round_trip
