// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/responder.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"
#include "cipherlane/pq/aead.hpp"
#include "kem.hpp"
#include "messages.hpp"
#include "replay_cache.hpp"
#include "signature.hpp"
#include "ticket_store.hpp"

namespace cipherlane::pq {
namespace {

/// Keeps sums of times far from overflow.
constexpr Duration kLongestPeriod = std::chrono::hours(24 * 3650);

Duration checked_period(const std::string& what, Duration period) {
  if (period <= Duration::zero() || period > kLongestPeriod) {
    throw ConfigError("the " + what + " is " + std::to_string(to_seconds(period)) +
                      " s; it must be above 0 and at most 3650 days");
  }
  return period;
}

}  // namespace

class Responder::State {
 public:
  State(const Suite& suite, Identity identity, Trust trust, Kind peer_kind, Duration freshness,
        Duration rotation, ResponderLimits limits)
      : suite_(suite),
        identity_(std::move(identity)),
        trust_(std::move(trust)),
        peer_kinds_{peer_kind},
        freshness_(checked_period("freshness window", freshness)),
        rotation_(checked_period("rotation period", rotation)),
        ticket_lifetime_(checked_period("ticket lifetime", limits.ticket_lifetime)),
        max_recent_(limits.recent_requests),
        max_request_bytes_(largest_messages(suite).request),
        tickets_(limits.tickets) {}

  void admit(Kind kind) { peer_kinds_.push_back(kind); }

  void set_trust(Trust trust) {
    trust_ = std::move(trust);
    for (const std::uint64_t serial : trust_.revoked()) {
      tickets_.erase(serial);
    }
    if (trust_.revokes(identity_.certificate.serial)) {
      tickets_.expire(kNever);
    }
  }

  bool revoked(const Peer& peer) const {
    return suite_.encrypted() &&
           (trust_.revokes(peer.serial) || trust_.revokes(identity_.certificate.serial));
  }

  const Bytes& beacon(Time now, WorkTimes& times) {
    advance(now);
    if (generations_.empty() || now >= generations_.back().rotate_at) {
      if (generations_.size() == 2) {
        generations_.erase(generations_.begin());
      }
      generations_.push_back(make_generation(now, times));
    }
    return generations_.back().beacon;
  }

  Outcome handle_request(ByteView bytes, ByteView context, Time now, WorkTimes& times) {
    advance(now);
    const auto parsed =
        bytes.size() > max_request_bytes_ ? Refusal::kMalformed : parse_request(suite_, bytes);
    if (const auto* refusal = std::get_if<Refusal>(&parsed)) {
      return Refused{*refusal, {}, {}};
    }
    const Call call{std::get<Request>(parsed), sha256(bytes), context, now, times};
    const Time timestamp = call.request.timestamp;

    if (const auto* seen = recent_.find(call.hash)) {
      if (seen->context_hash != sha256(context)) {
        return refuse(call, Refusal::kReplay);
      }
      return Repeated{seen->reply};
    }
    // The cache has forgotten what was stale at `latest_`, even if the clock has since gone back.
    if (timestamp < latest_ - freshness_ || timestamp > now + freshness_) {
      Refused refused = refuse(call, Refusal::kStale);
      refused.clock_offset = clock_offset(timestamp, now);
      return refused;
    }
    if (recent_.size() >= max_recent_) {
      return refuse(call, Refusal::kBusy);
    }

    Outcome outcome = answer(call);
    if (const auto* accepted = std::get_if<Accepted>(&outcome)) {
      recent_.put(call.hash, timestamp + freshness_ + Duration(1),
                  {sha256(context), accepted->reply});
    }
    return outcome;
  }

  /// Erases what has expired by `now`.
  void advance(Time now) {
    if (now + freshness_ < latest_) {
      // The clock was set back, so forgotten requests would be fresh again. Start afresh: without
      // the keys and tickets, none of them can succeed.
      latest_ = now;
      expire(kNever);
    }
    latest_ = std::max(latest_, now);
    expire(latest_);
  }

  Time next_deadline() const {
    return std::min({generations_.empty() ? kNever : generations_.front().erase_at,
                     recent_.next_deadline(), tickets_.next_deadline()});
  }

  Usage usage() const {
    return {suite_.encrypted() ? generations_.size() : 0, recent_.size(), tickets_.size()};
  }

 private:
  /// One set of KEM keys, and the beacon that advertises them.
  struct Generation {
    Time rotate_at;
    Time erase_at;
    Bytes beacon;
    Digest beacon_hash;
    std::unique_ptr<Kem::SecretKey> secret_key;
  };

  /// A well-formed request, while it is being answered.
  struct Call {
    const Request& request;
    Digest hash;
    ByteView context;
    Time now;
    WorkTimes& times;
  };

  void expire(Time now) {
    while (!generations_.empty() && generations_.front().erase_at <= now) {
      generations_.erase(generations_.begin());
    }
    recent_.expire(now);
    tickets_.expire(now);
  }

  Generation make_generation(Time now, WorkTimes& times) const {
    // The beacon outlasts its turn by one window, for a clock that is ahead, and the keys outlast
    // the beacon by another, for a request that is under way.
    const Time rotate_at = now + rotation_;
    const Time expires = rotate_at + freshness_;
    Kem::KeyPair keys;
    if (suite_.encrypted()) {
      keys = times.measure(Work::kKemKeygen, [&] { return kem_of(suite_)->generate(); });
    }
    Bytes bytes = beacon_head(suite_, expires, identity_.certificate, keys.public_key);
    if (suite_.encrypted()) {
      Writer(bytes).raw(times.measure(Work::kSign, [&] {
        return sign(*identity_.certificate.scheme, identity_.secret_key, kBeaconPurpose, bytes);
      }));
    }
    const Digest hash = sha256(bytes);
    return {rotate_at, expires + freshness_, std::move(bytes), hash, std::move(keys.secret_key)};
  }

  Outcome answer(const Call& call) {
    if (!suite_.encrypted()) {
      return Accepted{
          reply_head(suite_, id_of(call.hash), call.now, {}), {}, call.request.claimed, false};
    }
    return call.request.ticket ? answer_resumption(call) : answer_full(call);
  }

  Outcome answer_full(const Call& call) {
    const Request& request = call.request;
    const auto keys = std::find_if(generations_.begin(), generations_.end(), [&](const auto& each) {
      return id_of(each.beacon_hash) == request.beacon;
    });
    if (keys == generations_.end()) {
      return refuse(call, Refusal::kUnknownKey);
    }
    const auto material = call.times.measure(
        Work::kDecapsulate, [&] { return keys->secret_key->decapsulate(request.ciphertexts); });
    if (!material) {
      return refuse(call, Refusal::kDecryptionFailed);
    }

    Bytes plain(request.proof.size() - Aead::kTagBytes);
    bool opened = false;
    const Schedule schedule = call.times.measure(Work::kDeriveKeys, [&] {
      Schedule made(suite_, call.context, keys->beacon_hash, request.head, *material);
      opened = Aead(made.proof_key()).open(0, {}, request.proof, plain.data());
      return made;
    });
    if (!opened) {
      return refuse(call, Refusal::kDecryptionFailed);
    }
    const auto credentials = parse_credentials(plain);
    if (!credentials) {
      return refuse(call, Refusal::kMalformed);
    }
    if (const auto refusal = check(call, *credentials, schedule)) {
      return refuse(call, *refusal);
    }

    const Certificate& peer = credentials->certificate;
    const Time until = std::min(peer.validity.until, identity_.certificate.validity.until);
    const Time expires = std::min(call.now + ticket_lifetime_, until);
    return accept(call, schedule, {{peer.serial, peer.subject, peer.kind, until}, expires, {}});
  }

  std::optional<Refusal> check(const Call& call, const Credentials& credentials,
                               const Schedule& schedule) const {
    const Certificate& peer = credentials.certificate;
    const bool admitted = std::count(peer_kinds_.begin(), peer_kinds_.end(), peer.kind) > 0;
    const Kind kind = admitted ? peer.kind : peer_kinds_.front();
    std::optional<std::string_view> subject;
    if (kind == Kind::kPseudonym) {
      subject = identity_.certificate.subject;
    }
    if (const auto refusal = trust_.check(peer, kind, subject, call.now, call.times)) {
      return refusal;
    }
    const bool signed_by_peer = call.times.measure(Work::kVerify, [&] {
      return verify(*peer.scheme, peer.public_key, kRequestPurpose,
                    signed_request(schedule.transcript(), peer), credentials.signature);
    });
    return signed_by_peer ? std::nullopt : std::optional(Refusal::kBadSignature);
  }

  Outcome answer_resumption(const Call& call) {
    auto ticket = tickets_.find(*call.request.ticket);
    if (!ticket) {
      return refuse(call, Refusal::kUnknownTicket);
    }
    bool proved = false;
    const Schedule schedule = call.times.measure(Work::kDeriveKeys, [&] {
      Schedule made(suite_, call.context, {}, call.request.head, ticket->secret);
      proved = equal_in_constant_time(made.resumption_mac(), call.request.proof);
      return made;
    });
    if (!proved) {
      return refuse(call, Refusal::kBadMac);
    }
    return accept(call, schedule, std::move(*ticket));
  }

  /// `ticket` is the one that was used, or after a full handshake a new one without its secret.
  Accepted accept(const Call& call, const Schedule& schedule, TicketStore::Entry ticket) {
    return call.times.measure(Work::kDeriveKeys, [&] {
      const bool resumed = call.request.ticket.has_value();
      Bytes reply = reply_head(suite_, id_of(call.hash), call.now, ticket.expires);
      Schedule::Session session = schedule.finish(call.hash, reply);
      Writer(reply).raw(session.reply_mac);
      Peer peer = ticket.peer;
      ticket.secret = resumed ? step_ticket(ticket.secret).next : std::move(session.ticket);
      tickets_.put(std::move(ticket));
      return Accepted{std::move(reply),
                      {std::move(session.responder_key), std::move(session.initiator_key)},
                      std::move(peer),
                      resumed};
    });
  }

  Refused refuse(const Call& call, Refusal reason) const {
    return {reason, refusal_message(suite_, id_of(call.hash), call.now, reason), {}};
  }

  const Suite suite_;
  const Identity identity_;
  Trust trust_;
  std::vector<Kind> peer_kinds_;
  const Duration freshness_;
  const Duration rotation_;
  const Duration ticket_lifetime_;
  const std::size_t max_recent_;
  const std::size_t max_request_bytes_;

  Time latest_ = Time::min();
  std::vector<Generation> generations_;  // oldest first
  ReplayCache recent_;
  TicketStore tickets_;
};

Responder::Responder(const Suite& suite, Identity identity, Trust trust, Kind peer_kind,
                     Duration freshness, Duration rotation, ResponderLimits limits)
    : state_(std::make_unique<State>(suite, std::move(identity), std::move(trust), peer_kind,
                                     freshness, rotation, limits)) {}

Responder::Responder(Responder&&) noexcept = default;
Responder& Responder::operator=(Responder&&) noexcept = default;
Responder::~Responder() = default;

void Responder::admit(Kind kind) { state_->admit(kind); }
void Responder::set_trust(Trust trust) { state_->set_trust(std::move(trust)); }
bool Responder::revoked(const Peer& peer) const { return state_->revoked(peer); }

const Bytes& Responder::beacon(Time now, WorkTimes& times) { return state_->beacon(now, times); }

Responder::Outcome Responder::handle_request(ByteView request, ByteView context, Time now,
                                             WorkTimes& times) {
  return state_->handle_request(request, context, now, times);
}

Time Responder::next_deadline() const { return state_->next_deadline(); }
void Responder::handle_timeout(Time now) { state_->advance(now); }
Responder::Usage Responder::usage() const { return state_->usage(); }

}  // namespace cipherlane::pq
