// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/session/listener.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "cipherlane/pq/aead.hpp"

namespace cipherlane::session {
namespace {

using namespace std::chrono_literals;
using Step = LinkEvent::Step;

constexpr Duration kForgetWhenUnheard = 7s;

}  // namespace

Listener::Listener(Port& port, pq::Responder responder, Handler& handler)
    : port_(port),
      responder_(std::move(responder)),
      handler_(handler),
      handshake_times_(port.timer()) {}

void Listener::handle_packet(std::uint64_t peer, ByteView packet, Time now) {
  const auto header = port_.admit(packet);
  if (!header) {
    return;
  }
  if (header->kind == link::Kind::kSealed) {
    Link* const* const found = by_id_.find(header->link_id);
    if (found == nullptr || now >= (*found)->certified.until) {
      port_.drops.count(Drop::kUnknownLink);
    } else {
      handle_sealed(**found, peer, packet, now);
    }
  } else if (const auto message = port_.assemble(peer, packet, now)) {
    handle_open(peer, header->link_id, *message, now);
  }
}

void Listener::handle_open(std::uint64_t peer, std::uint32_t link_id, ByteView message, Time now) {
  Reader reader(message);
  const Type type = read_type(reader);
  const auto ask = type == Type::kAsk && broadcasts_ ? Ask::decode(reader) : std::nullopt;
  if (link_id == link::kEveryLink) {
    port_.drops.count(Drop::kUnknownLink);
  } else if (type == Type::kRequest) {
    handle_request(peer, link_id, reader.rest(), now);
  } else if (ask) {
    handler_.handle_ask({link_id, by_id_.find(link_id) != nullptr, peer}, *ask, now);
  } else if (type == Type::kProbe && reader.done() && !broadcasts_) {
    send_beacon(peer, link_id, now);
  } else {
    port_.drops.count(Drop::kMalformedMessage);
  }
}

void Listener::share_medium() {
  if (port_.tuning.handshake.suite->encrypted()) {
    group_key_ = pq::Secret(pq::random_bytes(pq::Aead::kKeyBytes));
  }
  // The numbers go on, as dialers refuse those from before their first welcome.
  broadcasts_ = port_.make_endpoint(link::kEveryLink, {group_key_, group_key_},
                                    broadcasts_ ? broadcasts_->next_number() : 0);
  group_key_until_ = kNever;
}

/// A dialer that misses its welcome can read no broadcast, so it soon pings and gets another.
void Listener::rotate_group_key(Time now) {
  share_medium();
  for (auto& [session, link] : links_) {
    heartbeat(link, 0, now);
    flush(link, now);
  }
}

void Listener::handle_trust(const pq::Trust& trust, Time now) {
  responder_.set_trust(trust);
  for (auto entry = links_.begin(); entry != links_.end();) {
    if (Link& link = (entry++)->second; responder_.revoked(link.certified)) {
      port_.cut_off(pq::Refusal::kRevokedCertificate, other_end());
      lose(link);
    }
  }
  // One that is revoked may have left long ago, with the key.
  if (broadcasts_) {
    rotate_group_key(now);
  }
}

Duration Listener::broadcast(ByteView message, Use use, Time now) {
  Bytes heartbeat;
  compose(heartbeat, Type::kHeartbeat).i64(0).i64(to_ns(now)).raw(message);
  link::SendOptions options = for_use(use, now + kHeartbeatInterval);
  options.reliable = false;
  const link::Transmission sent = broadcasts_->send(heartbeat, options, now);
  WorkTimes times = port_.timer();
  port_.flush(kEveryPeer, *broadcasts_, now, times);
  return port_.tuning.airtime(sent);
}

Duration Listener::send_beacon(std::uint64_t peer, std::uint32_t link_id, Time now) {
  return port_.tuning.airtime(
      port_.send_open(peer, link_id, Type::kBeacon, responder_.beacon(now, handshake_times_)));
}

void Listener::handle_timeout(Time now) {
  if (now >= responder_.next_deadline()) {
    responder_.handle_timeout(now);
  }
  if (broadcasts_) {
    WorkTimes times = port_.timer();
    port_.flush(kEveryPeer, *broadcasts_, now, times);
  }
  while (Link* link = alarms_.pop(links_, now)) {
    if (now >= forget_at(*link)) {
      if (now >= link->certified.until) {
        port_.cut_off(pq::Refusal::kExpiredCertificate, other_end());
      }
      lose(*link);
      continue;
    }
    link->endpoint.handle_timeout(now);
    if (now >= link->heartbeat_at) {
      heartbeat(*link, 0, now);
    }
    flush(*link, now);
  }
  if (now >= group_key_until_) {
    rotate_group_key(now);
  }
}

Time Listener::next_deadline() const {
  return std::min({alarms_.next(), responder_.next_deadline(), group_key_until_,
                   broadcasts_ ? broadcasts_->next_deadline() : kNever});
}

void Listener::send(Session session, ByteView message, const link::SendOptions& options, Time now) {
  Link& link = links_.at(session);
  link.endpoint.send(message, options, now);
  flush(link, now);
}

void Listener::prefetch() const {
  in_stages(
      by_id_.size(), [&](std::size_t i) { cipherlane::prefetch(by_id_.value(i), sizeof(Link)); },
      [&](std::size_t i) { by_id_.value(i)->endpoint.prefetch(); },
      [&](std::size_t i) { by_id_.value(i)->endpoint.prefetch_keys(); });
}

void Listener::handle_request(std::uint64_t peer, std::uint32_t link_id, ByteView request,
                              Time now) {
  if (links_.size() >= port_.tuning.max_links && by_id_.find(link_id) == nullptr) {
    port_.drops.count(Drop::kTooManyLinks);
    return;
  }
  const pq::Responder::Outcome outcome =
      responder_.handle_request(request, handshake_context(link_id), now, handshake_times_);
  ByteView reply;
  if (const auto* accepted = std::get_if<pq::Responder::Accepted>(&outcome)) {
    if (open(peer, link_id, *accepted, now)) {
      reply = accepted->reply;
    }
  } else if (const auto* repeated = std::get_if<pq::Responder::Repeated>(&outcome)) {
    port_.drops.count(name(pq::Refusal::kRepeated));
    Link* const* const link = by_id_.find(link_id);
    if (link != nullptr && (*link)->reply == repeated->reply) {
      reply = repeated->reply;
    }
  } else {
    const auto& refused = std::get<pq::Responder::Refused>(outcome);
    port_.refuse(refused.reason, refused.clock_offset, other_end());
    reply = refused.reply;
  }
  if (!reply.empty()) {
    port_.send_open(peer, link_id, Type::kReply, reply);
  }
}

bool Listener::open(std::uint64_t peer, std::uint32_t link_id,
                    const pq::Responder::Accepted& accepted, Time now) {
  Link* const* const holder = by_id_.find(link_id);
  if (holder != nullptr && (*holder)->certified.serial != accepted.peer.serial) {
    port_.drops.count(Drop::kLinkInUse);
    return false;
  }
  if (const auto old = by_serial_.find(accepted.peer.serial); old != by_serial_.end()) {
    remove(*old->second);
  }
  const Session session = next_session_++;
  if (!handler_.handle_opened(session, accepted.peer, link_id)) {
    return false;
  }
  Link& link = links_
                   .emplace(session, Link{session, peer, accepted.peer, accepted.reply,
                                          port_.make_endpoint(link_id, accepted.keys), now})
                   .first->second;
  by_id_.insert(link_id, &link);
  by_serial_[accepted.peer.serial] = &link;
  alarms_.set(session, link.armed, forget_at(link));

  LinkEvent opened = event(accepted.resumed ? Step::kResumed : Step::kEstablished, link);
  opened.times = &handshake_times_;
  port_.output.link_event(opened);
  handshake_times_ = port_.timer();
  return true;
}

void Listener::handle_sealed(Link& link, std::uint64_t peer, ByteView packet, Time now) {
  WorkTimes times = port_.timer();
  const link::Received received = link.endpoint.handle_packet(packet, now, times);
  if (received.authentic) {
    link.heard_at = now;
    link.peer = peer;
  }
  if (received.message) {
    Reader reader(*received.message);
    const Type type = read_type(reader);
    if (type == Type::kClose) {
      remove(link);
      return;
    }
    if (type == Type::kPing) {
      heartbeat(link, reader.i64(), now);
    } else {
      handler_.handle_message(link.session, received, now);
    }
  }
  flush(link, now);
}

void Listener::heartbeat(Link& link, std::int64_t echo, Time now) {
  const ByteView status = handler_.status(link.session);
  Writer writer = compose(port_.scratch, broadcasts_ ? Type::kWelcome : Type::kHeartbeat);
  writer.i64(echo).i64(to_ns(now));
  if (broadcasts_) {
    writer.u32(broadcasts_->next_number()).blob(group_key_);
    group_key_until_ = std::min(group_key_until_, link.certified.until);
  }
  writer.raw(status);
  link.endpoint.send(port_.scratch, {link::Priority::kUrgent, now + kHeartbeatInterval, false},
                     now);
  link.heartbeat_at = broadcasts_ ? kNever : now + kHeartbeatInterval;
}

void Listener::flush(Link& link, Time now) {
  WorkTimes times = port_.timer();
  port_.flush(link.peer, link.endpoint, now, times);
  alarms_.set(link.session, link.armed,
              std::min({link.endpoint.next_deadline(), link.heartbeat_at, forget_at(link)}));
}

void Listener::lose(Link& link) {
  port_.output.link_event(event(Step::kLost, link));
  remove(link);
}

std::string_view Listener::other_end() const {
  return port_.tuning.hop == Hop::kAir ? "a vehicle" : "an RSU or the fleet";
}

void Listener::remove(Link& link) {
  const Session session = link.session;
  by_id_.erase(link.endpoint.link_id());
  by_serial_.erase(link.certified.serial);
  links_.erase(session);
  handler_.handle_closed(session);
}

Time Listener::forget_at(const Link& link) const {
  return std::min(link.heard_at + kForgetWhenUnheard + port_.tuning.retry_after,
                  link.certified.until);
}

LinkEvent Listener::event(Step step, const Link& link) const {
  LinkEvent event;
  event.step = step;
  event.hop = port_.tuning.hop;
  // The subject of a pseudonym is its RSU, and that of any other is its own name.
  event.rsu = link.certified.subject;
  event.link = link.endpoint.link_id();
  return event;
}

}  // namespace cipherlane::session
