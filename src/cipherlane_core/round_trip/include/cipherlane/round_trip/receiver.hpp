// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"
#include "cipherlane/round_trip/trial.hpp"
#include "cipherlane/session/output.hpp"

namespace cipherlane::round_trip {

/// RoundTripWork.msg describes the fields.
struct Answer {
  roles::Round round = 0;
  Duration reassemble{};
  Duration deserialize{};
  Duration encrypt{};
  Duration serialize{};
  Duration add{};
  Duration finish{};
  Sent sent;
};

class ReceiverOutput : public virtual session::Output {
 public:
  /// Ground truth: the other vehicles' values in a sum that is now on its way.
  virtual void added(roles::Round round, const std::vector<std::uint32_t>& values) = 0;
  /// The link is done with that sum.
  virtual void answered(const Answer& answer) = 0;
};

/// The end that computes. It serves the sender that dialed last, under that sender's public key.
///
/// It works on a few vehicles at each timeout, so its link is kept up however long a sum takes.
///
/// After any call, call `handle_timeout` at `next_deadline()`, which may already be past.
class Receiver {
 public:
  /// `seed` gives the other vehicles' values: presences at even odds, or speeds of 40 to 60 mph.
  Receiver(const roles::Config& config, const pq::Trust& trust, pq::Identity identity,
           ReceiverOutput& output, std::uint64_t seed, Time now);
  ~Receiver();

  void handle_packet(std::uint64_t peer, ByteView packet, Time now);
  /// Takes a newer revocation list, and ends the links that it rules out.
  void handle_trust(const pq::Trust& trust, Time now);
  void handle_timeout(Time now);
  Time next_deadline() const;
  /// Gives the answer that the link is not done with, if there is one. The last call.
  void close();

  session::Counters counters() const;
  const Drops& drops() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::round_trip
