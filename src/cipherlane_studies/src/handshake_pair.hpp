// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <stdexcept>
#include <utility>
#include <variant>

#include "cipherlane/pq/initiator.hpp"
#include "cipherlane/pq/responder.hpp"

namespace cipherlane::studies {

/// An RSU and the vehicles that approach it, with no packets between them.
class HandshakePair {
 public:
  static constexpr Duration kRotation = std::chrono::hours(24);

  /// What a finished handshake leaves at the two ends, beside the RSU's ticket.
  struct Session {
    pq::Initiator initiator;
    pq::Initiator::Established vehicle;
    pq::Responder::Accepted rsu;
  };

  HandshakePair(const pq::Suite& suite, const pq::SignatureScheme& signature)
      : suite_(suite),
        authority_(pq::Authority::create(signature)),
        trust_(authority_.trust()),
        responder_(suite, authority_.issue(pq::Kind::kRsu, kName, kValidity), trust_,
                   pq::Kind::kPseudonym, kFreshness, kRotation) {}

  pq::Identity issue_pseudonym() const {
    return authority_.issue(pq::Kind::kPseudonym, kName, kValidity);
  }

  /// Has the RSU make and sign new KEM keys.
  void rotate(WorkTimes& times) {
    now_ += kRotation;
    responder_.beacon(now_, times);
  }

  /// Lets the RSU forget the replies that it keeps for repeated requests.
  void leave_freshness_window() {
    now_ += 3 * kFreshness;
    responder_.handle_timeout(now_);
  }

  /// A full handshake by a vehicle that has not seen the beacon. Throws if it is refused.
  Session connect(pq::Identity pseudonym, WorkTimes& times) {
    pq::Initiator initiator(suite_, std::move(pseudonym), trust_, pq::Kind::kRsu, kName);
    if (initiator.handle_beacon(responder_.beacon(now_, times), now_, times)) {
      throw std::logic_error("the vehicle refused the beacon");
    }
    const Bytes request = initiator.request({}, now_, times).value_or(Bytes());
    auto accepted =
        std::get<pq::Responder::Accepted>(responder_.handle_request(request, {}, now_, times));
    auto established =
        std::get<pq::Initiator::Established>(initiator.handle_reply(accepted.reply, now_, times));
    accepted.reply = Bytes();
    return {std::move(initiator), std::move(established), std::move(accepted)};
  }

 private:
  static constexpr const char* kName = "rsu";
  static constexpr Duration kFreshness = std::chrono::seconds(1);
  static constexpr pq::Validity kValidity = {Time(), Time(10'000 * kRotation)};

  const pq::Suite& suite_;
  pq::Authority authority_;
  pq::Trust trust_;
  pq::Responder responder_;
  Time now_ = kValidity.from + kRotation;
};

}  // namespace cipherlane::studies
