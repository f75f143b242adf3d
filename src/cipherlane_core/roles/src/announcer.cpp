// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "announcer.hpp"

#include <algorithm>
#include <utility>

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;
using session::Use;

/// How far ahead a call gives turns. Where packets collide, each call also takes open time.
constexpr Duration kHorizon = 25ms;
constexpr Duration kHorizonWithCollisions = 100ms;
/// Changes of seats are gathered for so long, as every vehicle has to read them.
constexpr Duration kBetweenSeatings = 60ms;
/// Others may be trying to ask too, so calls go on for so long after an ask.
constexpr Duration kCallsAfterAsk = 2s;

}  // namespace

Announcer::Announcer(const Slots& slots, Seats& seats, session::Port& port,
                     session::Listener& listener)
    : slots_(slots), seats_(seats), port_(port), listener_(listener), turns_(port.tuning) {
  if (port.tuning.answers_wait()) {
    port.hold();
  }
}

void Announcer::handle_ask(std::uint32_t link, const session::Ask& ask, bool linked, Time now) {
  asked_at_ = now;
  if (!turns_.add(link, ask, linked, now)) {
    port_.drops.count(session::Drop::kTooManyLinks);
  }
}

void Announcer::add_notice(ByteView notice) {
  const auto round_of = [](ByteView each) { return Reader(each.subview(kTypeBytes)).u64(); };
  if (Bytes& kept = notices_[notice[0]]; round_of(notice) >= round_of(kept)) {
    kept = notice.to_bytes();
  }
}

Time Announcer::seating_due() const {
  if (listener_.size() == 0) {
    return kNever;
  }
  return seats_.has_news() ? seating_at_ + kBetweenSeatings
                           : status_at_ + session::kHeartbeatInterval;
}

bool Announcer::calls() const {
  return turns_.size() > 0 || (port_.tuning.air.collides() &&
                               (listener_.size() > 0 || spoke_at_ < asked_at_ + kCallsAfterAsk));
}

Time Announcer::next_deadline() const {
  return std::max(free_at_, calls() || !notices_.empty() ? Time() : seating_due());
}

void Announcer::speak(ByteView status, Time now) {
  const session::Tuning& tuning = port_.tuning;
  // Times are those at which vehicles hear what is sent now.
  const Time heard = now + tuning.delay();
  const Time start = heard - heard.time_since_epoch() % slots_.span;
  // An RSU that sent before the last report had come in would not hear it.
  const Duration turnaround = tuning.answers_wait() ? tuning.delay() * 3 / 2 : 0ms;
  const Duration reports =
      std::min(slots_.end(seats_.seated().size()) + turnaround, slots_.latest_end());
  const Time end = start + slots_.span - tuning.small_airtime();
  if (const Duration wait = start + reports - heard; wait > Duration::zero()) {
    free_at_ = now + wait;
    return;
  }
  if (end - heard < std::min(turns_.least_room(), slots_.span / 10)) {
    free_at_ = now + (start + slots_.span + reports - heard);
    return;
  }

  spoke_at_ = now;
  Duration spent = port_.release();
  const bool status_due = listener_.size() > 0 && now >= status_at_ + session::kHeartbeatInterval;
  if (status_due || now >= seating_due()) {
    Bytes message = seats_.publish().encode();
    if (status_due) {
      Writer(message).raw(status);
      status_at_ = now;
    }
    spent += listener_.broadcast(message, Use::kBroadcast, now);
    seating_at_ = now;
  }
  for (const auto& [type, notice] : std::exchange(notices_, {})) {
    spent += listener_.broadcast(notice, Use::kBroadcast, now);
  }
  if (turns_.take_beacon_wish()) {
    spent += listener_.broadcast_beacon(now);
  }
  if (calls()) {
    spent += tuning.small_airtime() + tuning.air.airtime(turns_.call_bytes(), 0);
    const Duration horizon = tuning.air.collides() ? kHorizonWithCollisions : kHorizon;
    const session::Turns::Shared shared =
        turns_.share_out(std::min(end - heard - spent, horizon),
                         1 - to_seconds(reports) / to_seconds(slots_.span), now);
    if (shared.call.open > Duration::zero() || !shared.call.turns.empty()) {
      port_.send_open(session::kEveryPeer, link::kEveryLink, session::Type::kCall,
                      shared.call.encode(), Use::kBroadcast);
    }
    spent += shared.taken;
  }
  free_at_ = now + spent;
}

}  // namespace cipherlane::roles
