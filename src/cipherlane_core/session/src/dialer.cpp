// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/session/dialer.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "cipherlane/pq/aead.hpp"

namespace cipherlane::session {
namespace {

using namespace std::chrono_literals;
using Step = LinkEvent::Step;

constexpr Duration kPingWhenUnheard = 1s;
constexpr Duration kLostWhenUnheard = 2s;
constexpr Duration kPingWhenIdle = 2s;
/// By how much more than twice the freshness window a heartbeat's time may be off.
constexpr Duration kClockLeeway = 10s;
/// An RSU that gives turns is there and has room, so only loss explains the first few retries.
constexpr std::uint32_t kQuickRetries = 6;
/// As a packet.
constexpr std::size_t kResumptionBytes = 109;

}  // namespace

Dialer::Dialer(Port& port, std::uint64_t peer, std::string_view rsu, pq::Initiator initiator,
               ClockOffset& clock, Gate* gate)
    : port_(port),
      peer_(peer),
      rsu_(rsu),
      initiator_(std::move(initiator)),
      clock_(clock),
      gate_(gate),
      backoff_(port.tuning.retry_after) {}

void Dialer::dial(Time now) {
  link_id_ = draw_link_id();
  attempt_ = std::make_unique<Attempt>(port_.output.stopwatch(), now);
  make_request(now);
  transmit(now);
}

void Dialer::ask_for_turn(Time now) {
  const bool resumes = ticket_.usable(now);
  const bool prepared = (resumes || initiator_.has_beacon(now)) && !(attempt_ && attempt_->refused);
  gate_->want(resumes ? link::Transmission{1, kResumptionBytes} : port_.tuning.request, now,
              !prepared);
  if (attempt_) {
    attempt_->retry_at = kNever;
  }
}

void Dialer::take_turn(Time now) {
  if (idle()) {
    link_id_ = gate_->link_id();
    attempt_ = std::make_unique<Attempt>(port_.output.stopwatch(), now);
  }
  if (const auto beacon = gate_->take_beacon();
      beacon && take_beacon(beacon->bytes, beacon->heard_at, now)) {
    attempt_->traffic.packets += port_.tuning.beacon.packets;
    attempt_->traffic.bytes += port_.tuning.beacon.bytes;
    attempt_->refused = false;
  }
  if (attempt_->request.empty() || is_stale(now)) {
    make_request(now);
  }
  if (attempt_->request.empty()) {
    attempt_->retry_at = now + backoff_;
  } else {
    transmit(now);
  }
}

std::optional<ByteView> Dialer::handle_broadcast(const link::Header& header, ByteView packet,
                                                 Time now) {
  if (!link_ || !link_->broadcasts || header.number < link_->first_broadcast) {
    return std::nullopt;
  }
  WorkTimes times = port_.timer();
  const auto message = link_->broadcasts->handle_packet(packet, now, times).message;
  if (!message) {
    return std::nullopt;
  }
  Reader reader(*message);
  if (read_type(reader) != Type::kHeartbeat) {
    port_.drops.count(Drop::kMalformedMessage);
    return std::nullopt;
  }
  return handle_heartbeat(reader, false, now);
}

std::optional<ByteView> Dialer::handle_packet(const link::Header& header, ByteView packet,
                                              Time now) {
  if (header.link_id != link_id_ ||
      (header.kind == link::Kind::kSealed && (!link_ || now >= link_->certified.until))) {
    port_.drops.count(Drop::kUnknownLink);
    return std::nullopt;
  }
  if (header.kind == link::Kind::kSealed) {
    return handle_sealed(packet, now);
  }
  // Once the link is up, an open packet is spare parity or the answer to a retry.
  if (attempt_) {
    ++attempt_->traffic.packets;
    attempt_->traffic.bytes += packet.size();
    if (const auto message = port_.assemble(peer_, packet, now)) {
      handle_open(*message, now);
    }
  }
  return std::nullopt;
}

void Dialer::handle_trust(const pq::Trust& trust) {
  initiator_.set_trust(trust);
  if (initiator_.revoked(ticket_.peer())) {
    ticket_ = {};
  }
  if (link_ && initiator_.revoked(link_->certified)) {
    port_.cut_off(pq::Refusal::kRevokedCertificate, other_end());
    lose_link();
  }
}

void Dialer::lose_link() {
  port_.output.link_event(event(Step::kLost));
  link_.reset();
}

void Dialer::handle_timeout(Time now) {
  if (link_ && now >= lost_at()) {
    if (now >= link_->certified.until) {
      port_.cut_off(pq::Refusal::kExpiredCertificate, other_end());
    }
    lose_link();
  }
  if (link_) {
    link_->endpoint.handle_timeout(now);
    WorkTimes times = port_.timer();
    flush(now, times);
    if (now >= ping_due()) {
      ping(now);
    }
  } else if (attempt_ && now >= give_up_at()) {
    end_attempt(Step::kFailed, now);
  } else if (attempt_ && now >= attempt_->retry_at) {
    retry(now);
  }
}

void Dialer::retry(Time now) {
  if (gate_ != nullptr && gate_->busy()) {
    attempt_->retry_at = now + backoff_;
    return;
  }
  if (++attempt_->retries > (gate_ != nullptr ? kQuickRetries : 0)) {
    backoff_ = std::max(backoff_, std::min(backoff_ * 3 / 2, kLongestBackoff));
  }
  // A request that has gone stale is not replaced until a beacon or a turn shows that the other end
  // is there: each new one costs a signature or a step of the ticket.
  if (is_stale(now)) {
    attempt_->request.clear();
  }
  if (gate_ != nullptr) {
    ask_for_turn(now);
  } else {
    transmit(now);
  }
}

bool Dialer::is_stale(Time now) const {
  return now - attempt_->requested_at >= port_.tuning.handshake.freshness / 2;
}

Time Dialer::next_deadline() const {
  if (idle()) {
    return kNever;
  }
  return link_ ? std::min({link_->endpoint.next_deadline(), ping_due(), lost_at()})
               : std::min(attempt_->retry_at, give_up_at());
}

link::Transmission Dialer::send(ByteView message, const link::SendOptions& options, Time now,
                                WorkTimes& times) {
  const link::Transmission transmission = link_->endpoint.send(message, options, now);
  flush(now, times);
  link_->sent_at = now;
  return transmission;
}

void Dialer::send_scratch(Time now) {
  WorkTimes times = port_.timer();
  send(port_.scratch, for_use(Use::kUpkeep), now, times);
}

void Dialer::leave(Time now) {
  if (link_) {
    port_.output.link_event(event(Step::kLeft));
  } else if (attempt_) {
    end_attempt(Step::kAbandoned, now);
  }
}

LinkEvent Dialer::event(Step step) const {
  LinkEvent event;
  event.step = step;
  event.hop = port_.tuning.hop;
  event.dialer = true;
  event.rsu = rsu_;
  event.link = link_id_;
  return event;
}

std::string Dialer::other_end() const {
  return port_.tuning.hop == Hop::kAir ? "RSU " + std::string(rsu_) : "the TMC";
}

void Dialer::end_attempt(Step step, Time now) {
  LinkEvent ended = event(step);
  ended.duration = now - attempt_->started;
  ended.traffic = attempt_->traffic;
  ended.retries = attempt_->retries;
  ended.outage = heard_at_ ? now - *heard_at_ : Duration::zero();
  ended.times = &attempt_->times;
  port_.output.link_event(ended);
  attempt_.reset();
}

void Dialer::make_request(Time now) {
  const Bytes context = handshake_context(link_id_);
  std::optional<Bytes> request = initiator_.resume(ticket_, context, now, attempt_->times);
  if (!request && initiator_.has_beacon(now)) {
    request = initiator_.request(context, now, attempt_->times);
  }
  attempt_->request = std::move(request).value_or(Bytes());
  attempt_->requested_at = now;
}

void Dialer::transmit(Time now) {
  const Type type = attempt_->request.empty() ? Type::kProbe : Type::kRequest;
  for (const Bytes& packet : port_.split_open(link_id_, type, attempt_->request)) {
    ++attempt_->traffic.packets;
    attempt_->traffic.bytes += packet.size();
    put(packet, Use::kHandshake, now);
  }
  attempt_->sent_at = gate_ != nullptr ? std::max(now, gate_->turn_end()) : now;
  attempt_->retry_at = attempt_->sent_at + port_.spread(backoff_, backoff_ * 5 / 4);
}

void Dialer::put(ByteView packet, Use use, Time now) {
  if (gate_ != nullptr) {
    gate_->put(packet, use, now);
  } else {
    port_.send(peer_, packet, use);
  }
}

void Dialer::flush(Time now, WorkTimes& times) {
  while (const auto packet = link_->endpoint.poll_packet(now, times)) {
    put(*packet, static_cast<Use>(link_->endpoint.label()), now);
  }
}

/// One that was overheard a while ago may have expired since, which is nobody's fault.
bool Dialer::take_beacon(ByteView beacon, Time heard_at, Time now) {
  const auto refused = initiator_.handle_beacon(beacon, now, attempt_->times);
  if (refused && (refused->reason != pq::Refusal::kExpiredBeacon ||
                  now - heard_at < port_.tuning.handshake.freshness / 2)) {
    port_.refuse(refused->reason, refused->clock_offset, other_end());
  }
  return !refused;
}

/// After an outage, a prompt answer shows that the other end is back and that no queue is in the
/// way. Each packet that the rest of the handshake loses would otherwise cost the longest wait.
/// Only for a while: an end that refuses us answers promptly too.
void Dialer::end_backoff_if_prompt(Time now) {
  const Duration first_wait = port_.tuning.retry_after;
  if (!heard_at_ || now - attempt_->sent_at >= first_wait) {
    return;
  }
  back_since_ = back_since_.value_or(now);
  if (now - *back_since_ < kAttemptTimeout) {
    backoff_ = first_wait;
    attempt_->retry_at = std::min(attempt_->retry_at, now + first_wait);
  }
}

void Dialer::handle_open(ByteView message, Time now) {
  end_backoff_if_prompt(now);
  Reader reader(message);
  const Type type = read_type(reader);
  if (type == Type::kReply) {
    handle_reply(reader.rest(), now);
  } else if (type != Type::kBeacon) {
    port_.drops.count(Drop::kMalformedMessage);
  } else if (attempt_->request.empty() && take_beacon(reader.rest(), now, now)) {
    make_request(now);
    if (!attempt_->request.empty()) {
      transmit(now);
    }
  }
}

void Dialer::handle_reply(ByteView reply, Time now) {
  pq::Initiator::Outcome outcome = initiator_.handle_reply(reply, now, attempt_->times);
  if (const auto* refused = std::get_if<pq::Initiator::Refused>(&outcome)) {
    port_.refuse(refused->reason, refused->clock_offset, other_end());
    if (refused->reason == pq::Refusal::kUnknownTicket) {
      ticket_ = {};
    }
    if (refused->reason == pq::Refusal::kUnknownTicket ||
        refused->reason == pq::Refusal::kUnknownKey) {
      attempt_->request.clear();
      attempt_->refused = true;
    }
    return;
  }
  auto& established = std::get<pq::Initiator::Established>(outcome);
  ticket_ = std::move(established.ticket);
  end_attempt(established.resumed ? Step::kResumed : Step::kEstablished, now);
  link_.emplace(
      Link{port_.make_endpoint(link_id_, established.keys), established.peer, now, now, now});
  heard_at_ = now;
  back_since_.reset();
  backoff_ = port_.tuning.retry_after;
  if (gate_ != nullptr) {
    gate_->set_linked(true);
  }
  ping(now);
}

std::optional<ByteView> Dialer::handle_sealed(ByteView packet, Time now) {
  WorkTimes times = port_.timer();
  const link::Received received = link_->endpoint.handle_packet(packet, now, times);
  flush(now, times);
  if (received.authentic) {
    heard_at_ = now;
  }
  if (!received.message) {
    return std::nullopt;
  }
  Reader reader(*received.message);
  const Type type = read_type(reader);
  if (type != Type::kHeartbeat && type != Type::kWelcome) {
    return received.message;
  }
  const std::optional<ByteView> rest = handle_heartbeat(reader, true, now);
  return rest && type == Type::kWelcome ? handle_welcome(*rest) : rest;
}

std::optional<ByteView> Dialer::handle_welcome(ByteView welcome) {
  Reader reader(welcome);
  const std::uint32_t first = reader.u32();
  const pq::Secret key(reader.blob().to_bytes());
  const bool encrypted = port_.tuning.handshake.suite->encrypted();
  if (!reader.ok() || key.size() != (encrypted ? pq::Aead::kKeyBytes : 0)) {
    port_.drops.count(Drop::kMalformedMessage);
    return std::nullopt;
  }
  // A new one, as a forged number may have moved its window out of reach. It is never polled, so it
  // seals nothing under the key that all share.
  link_->broadcasts = port_.make_endpoint(link::kEveryLink, {key, key});
  link_->first_broadcast = std::max(link_->first_broadcast, first);
  return reader.rest();
}

/// Only one that came over the link itself can be the answer to a ping.
std::optional<ByteView> Dialer::handle_heartbeat(Reader& reader, bool own, Time now) {
  const Time echo = time_from_ns(reader.i64());
  const Time remote = time_from_ns(reader.i64());
  // A handshake has shown that the clocks are within the freshness window, so a time far outside it
  // is a fault of the other end's, and would throw our rounds off.
  const Duration far = 2 * port_.tuning.handshake.freshness + kClockLeeway;
  if (!reader.ok() || remote < now - far || remote > now + far) {
    port_.drops.count(Drop::kMalformedMessage);
    return std::nullopt;
  }
  if (own && echo <= now && echo > now - far) {
    read_clock(echo, remote, now);
  } else if (link_->steps && link_->steps->shows_step(remote, now)) {
    link_->clock_due = now;
  }
  return reader.rest();
}

void Dialer::read_clock(Time echo, Time remote, Time now) {
  clock_.observe(echo, remote, now);
  link_->clock_due = now + port_.tuning.clock_interval;
  link_->unanswered_since = kNever;
  link_->steps.emplace(echo, remote, now);
  port_.output.clock_read({port_.tuning.hop, rsu_, link_id_, echo, remote, now, clock_.estimate()});
}

void Dialer::ping(Time now) {
  compose(port_.scratch, Type::kPing).i64(to_ns(now));
  send_scratch(now);
  link_->pinged_at = now;
  link_->unanswered_since = std::min(link_->unanswered_since, now);
}

Time Dialer::ping_due() const {
  return std::max(
      link_->pinged_at + port_.tuning.retry_after,
      std::min({*heard_at_ + kPingWhenUnheard, link_->sent_at + kPingWhenIdle, link_->clock_due,
                link_->broadcasts ? link_->unanswered_since : kNever}));
}

Time Dialer::lost_at() const {
  // Broadcasts go on after the other end has forgotten the link, but answers do not.
  const Time silent =
      link_->broadcasts ? std::min(*heard_at_, link_->unanswered_since) : *heard_at_;
  return std::min(silent + kLostWhenUnheard + port_.tuning.retry_after, link_->certified.until);
}

Time Dialer::give_up_at() const {
  return attempt_->started + kAttemptTimeout + 4 * port_.tuning.retry_after;
}

}  // namespace cipherlane::session
