// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/initiator.hpp"

#include <algorithm>
#include <utility>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/pq/aead.hpp"
#include "kem.hpp"
#include "messages.hpp"
#include "signature.hpp"

namespace cipherlane::pq {

struct Initiator::State {
  /// What is kept of a good beacon.
  struct Offer {
    Digest hash;
    Time expires;
    Peer peer;
    Bytes public_keys;
  };

  /// A request that awaits its reply.
  struct Attempt {
    Digest request_hash;
    Peer peer;
    std::optional<Schedule> schedule;  ///< absent under the suite `none`
    Secret next_ticket;                ///< empty unless it is a resumption
  };

  std::optional<Refusal> check(const Beacon& beacon, Time now, WorkTimes& times) const {
    const Certificate& peer = *beacon.certificate;
    if (const auto refusal = trust.check(peer, peer_kind, peer_subject, now, times)) {
      return refusal;
    }
    const bool signed_by_peer = times.measure(Work::kVerify, [&] {
      return verify(*peer.scheme, peer.public_key, kBeaconPurpose, beacon.head, beacon.signature);
    });
    return signed_by_peer ? std::nullopt : std::optional(Refusal::kBadSignature);
  }

  Suite suite;
  Identity identity;
  Trust trust;
  Kind peer_kind;
  std::string peer_subject;
  std::optional<Offer> offer;
  std::optional<Attempt> attempt;
};

Initiator::Initiator(const Suite& suite, Identity identity, Trust trust, Kind peer_kind,
                     std::string peer_subject)
    : state_(std::make_unique<State>(State{suite,
                                           std::move(identity),
                                           std::move(trust),
                                           peer_kind,
                                           std::move(peer_subject),
                                           {},
                                           {}})) {}

Initiator::Initiator(Initiator&&) noexcept = default;
Initiator& Initiator::operator=(Initiator&&) noexcept = default;
Initiator::~Initiator() = default;

bool Initiator::has_beacon(Time now) const { return state_->offer && now < state_->offer->expires; }

std::optional<Initiator::Refused> Initiator::handle_beacon(ByteView beacon, Time now,
                                                           WorkTimes& times) {
  const Digest hash = sha256(beacon);
  if (has_beacon(now) && state_->offer->hash == hash) {
    return std::nullopt;
  }
  const auto parsed = parse_beacon(state_->suite, beacon);
  if (const auto* refusal = std::get_if<Refusal>(&parsed)) {
    return Refused{*refusal, {}};
  }
  const auto& fields = std::get<Beacon>(parsed);
  Time expires = fields.expires;
  Peer peer = fields.peer;
  if (state_->suite.encrypted()) {
    if (const auto refusal = state_->check(fields, now, times)) {
      return Refused{*refusal, {}};
    }
    expires = std::min(expires, fields.certificate->validity.until);
    peer.until =
        std::min(fields.certificate->validity.until, state_->identity.certificate.validity.until);
  }
  if (now >= expires) {
    return Refused{Refusal::kExpiredBeacon, clock_offset(expires, now)};
  }
  state_->offer = {hash, expires, std::move(peer), fields.public_keys.to_bytes()};
  return std::nullopt;
}

std::optional<Bytes> Initiator::request(ByteView context, Time now, WorkTimes& times) {
  if (!has_beacon(now)) {
    return std::nullopt;
  }
  const Suite& suite = state_->suite;
  const State::Offer& offer = *state_->offer;
  const Certificate& certificate = state_->identity.certificate;
  if (!suite.encrypted()) {
    Bytes bytes = plain_request(suite, now, certificate);
    state_->attempt = {sha256(bytes), offer.peer, {}, {}};
    return bytes;
  }

  const auto encapsulation = times.measure(
      Work::kEncapsulate, [&] { return kem_of(suite)->encapsulate(offer.public_keys); });
  if (!encapsulation) {
    state_->offer.reset();
    return std::nullopt;
  }
  Bytes bytes = request_head(suite, now, id_of(offer.hash), encapsulation->ciphertext);
  auto derived = times.measure(Work::kDeriveKeys, [&] {
    Schedule made(suite, context, offer.hash, bytes, encapsulation->secret);
    Aead aead(made.proof_key());
    return std::pair(std::move(made), std::move(aead));
  });
  Schedule& schedule = derived.first;
  const Bytes signature = times.measure(Work::kSign, [&] {
    return sign(*certificate.scheme, state_->identity.secret_key, kRequestPurpose,
                signed_request(schedule.transcript(), certificate));
  });
  const Bytes credentials = encode_credentials(certificate, signature);
  Bytes proof(credentials.size() + Aead::kTagBytes);
  derived.second.seal(0, {}, credentials, proof.data());
  Writer(bytes).blob(proof);
  state_->attempt = {sha256(bytes), offer.peer, std::move(schedule), {}};
  return bytes;
}

std::optional<Bytes> Initiator::resume(Ticket& ticket, ByteView context, Time now,
                                       WorkTimes& times) {
  if (!ticket.usable(now)) {
    return std::nullopt;
  }
  return times.measure(Work::kDeriveKeys, [&] {
    TicketStep step = step_ticket(ticket.secret_);
    Bytes bytes = resumption_head(state_->suite, now, step.id);
    Schedule schedule(state_->suite, context, {}, bytes, ticket.secret_);
    Writer(bytes).raw(schedule.resumption_mac());
    ticket.secret_ = step.next;
    --ticket.attempts_;
    state_->attempt = {sha256(bytes), ticket.peer_, std::move(schedule), std::move(step.next)};
    return bytes;
  });
}

void Initiator::set_trust(Trust trust) {
  state_->trust = std::move(trust);
  if (state_->offer && revoked(state_->offer->peer)) {
    state_->offer.reset();
  }
  if (state_->attempt && revoked(state_->attempt->peer)) {
    state_->attempt.reset();
  }
}

bool Initiator::revoked(const Peer& peer) const {
  return state_->suite.encrypted() && (state_->trust.revokes(peer.serial) ||
                                       state_->trust.revokes(state_->identity.certificate.serial));
}

Initiator::Outcome Initiator::handle_reply(ByteView reply, Time now, WorkTimes& times) {
  const auto parsed = parse_reply(state_->suite, reply);
  if (const auto* refusal = std::get_if<Refusal>(&parsed)) {
    return Refused{*refusal, {}};
  }
  const auto& fields = std::get<Reply>(parsed);
  auto& attempt = state_->attempt;
  if (!attempt || fields.request != id_of(attempt->request_hash)) {
    return Refused{Refusal::kUnexpectedReply, {}};
  }
  if (fields.refusal == Refusal::kStale) {
    return Refused{Refusal::kStale, clock_offset(fields.time, now)};
  }
  if (fields.refusal) {
    return Refused{*fields.refusal, {}};
  }

  Established established{{}, attempt->peer, {}, fields.time, !attempt->next_ticket.empty()};
  if (attempt->schedule) {
    Schedule::Session session = times.measure(Work::kDeriveKeys, [&] {
      return attempt->schedule->finish(attempt->request_hash, fields.head);
    });
    if (!equal_in_constant_time(session.reply_mac, fields.mac)) {
      return Refused{Refusal::kBadMac, {}};
    }
    established.keys = {std::move(session.initiator_key), std::move(session.responder_key)};
    Ticket& ticket = established.ticket;
    ticket.secret_ = std::move(established.resumed ? attempt->next_ticket : session.ticket);
    ticket.peer_ = attempt->peer;
    ticket.expires_ = fields.ticket_expires;
    ticket.attempts_ = Ticket::kAttempts;
  }
  attempt.reset();
  return established;
}

}  // namespace cipherlane::pq
