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
/// Changes of seats are gathered for so long, as every vehicle has to read them. With more than a
/// thousand vehicles it grows with their number.
constexpr Duration kBetweenSeatings = 60ms;
/// Others may be trying to ask too, so calls go on for so long after an ask.
constexpr Duration kCallsAfterAsk = 2s;
constexpr double kMostUsed = 0.95;
constexpr std::size_t kShareForACrowd = 8;

}  // namespace

Announcer::Announcer(const Slots& slots, Seats& seats, session::Port& port,
                     session::Listener& listener)
    : slots_(slots), seats_(seats), port_(port), listener_(listener), turns_(port.tuning) {
  if (port.tuning.answers_wait()) {
    port.hold();
  }
}

void Announcer::handle_ask(const session::Asker& asker, const session::Ask& ask, Time now) {
  asked_at_ = now;
  if (!turns_.add(asker, ask, now)) {
    port_.drops.count(session::Drop::kTooManyLinks);
  }
}

void Announcer::add_notice(ByteView notice) {
  const auto round_of = [](ByteView each) { return Reader(each.subview(kTypeBytes)).u64(); };
  if (Bytes& kept = notices_[notice[0]]; round_of(notice) >= round_of(kept)) {
    kept = notice.to_bytes();
  }
}

void Announcer::request(Repairs::Request request, Time now) {
  const session::Tuning& tuning = port_.tuning;
  if (tuning.answers_wait()) {
    request_ = std::move(request);
    return;
  }
  // Where packets collide, a second copy would meet the first repeat.
  const int copies = tuning.air.loss > 0 && !tuning.air.collides() ? 2 : 1;
  Duration spent = request.repeats;
  for (int copy = 0; copy < copies; ++copy) {
    spent += listener_.broadcast(request.missing.encode(), Use::kRepair, now);
  }
  free_at_ = std::max(free_at_, now + spent);
}

Time Announcer::seating_due() const {
  if (listener_.size() == 0) {
    return kNever;
  }
  const Duration gathering =
      kBetweenSeatings * static_cast<int>(std::max<std::size_t>(listener_.size(), 1000)) / 1000;
  const Duration wait = std::min(gathering, session::kHeartbeatInterval);
  return seats_.has_news() ? seating_at_ + wait : status_at_ + session::kHeartbeatInterval;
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
  const Duration reports = std::min(slots_.end(seats_.size()) + turnaround, slots_.latest_end());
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
  auto [spent, answers] = port_.release();
  spent += publish(status, now);
  Duration after{};  // From the call, for which the air is still taken.
  if (const auto request = std::exchange(request_, std::nullopt)) {
    after = request->repeats;
    spent += listener_.broadcast(request->missing.encode(), Use::kRepair, now);
  }
  if (!calls()) {
    free_at_ = now + spent;
    return;
  }
  answers.resize(std::min(answers.size(), session::Call::kMostAnswers));
  after += tuning.small_airtime() * static_cast<int>(answers.size());
  spent += tuning.small_airtime() + tuning.air.airtime(turns_.call_bytes(), 0) + after;
  const Duration left = end - heard - spent;
  const Duration horizon =
      std::max(tuning.air.collides() ? kHorizonWithCollisions : kHorizon, turns_.least_room());
  const Duration owed = excess(now);
  const Duration room = owed > Duration::zero() ? left - owed : std::max(left, turns_.least_room());
  session::Turns::Shared shared = turns_.share_out(
      after, std::min(room, horizon), 1 - to_seconds(reports) / to_seconds(slots_.span), now);
  shared.call.answers = std::move(answers);
  send(shared, now);
  free_at_ =
      now + spent + (room < turns_.least_room() ? std::max(left, shared.taken) : shared.taken);
}

Duration Announcer::publish(ByteView status, Time now) {
  Duration spent{};
  const bool status_due = listener_.size() > 0 && now >= status_at_ + session::kHeartbeatInterval;
  if (status_due || now >= seating_due()) {
    // Those that have seats must not keep a crowd from joining for ever.
    const std::size_t share = slots_.most / kShareForACrowd;
    const bool crowd = turns_.overdue(now) > share;
    Bytes message = seats_.publish(slots_.most - (crowd ? share : 0)).encode();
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
  if (turns_.take_beacon_wish() && !port_.tuning.air.copies_broadcasts) {
    spent += listener_.send_beacon(session::kEveryPeer, link::kEveryLink, now);
  }
  return spent;
}

void Announcer::send(const session::Turns::Shared& shared, Time now) {
  const radio::Traits& air = port_.tuning.air;
  if (air.copies_broadcasts) {
    for (std::size_t i = 0; i < shared.named.size(); ++i) {
      const auto& [asker, ask] = shared.named[i];
      const session::Call own{{}, {}, {shared.call.turns[i]}};
      if (ask.wants_beacon && own.turns[0].packets > 0) {
        listener_.send_beacon(asker.peer, asker.link, now);
      }
      port_.send_open(asker.peer, asker.link, session::Type::kCall, own.encode(), Use::kUpkeep);
    }
  } else if (air.collides() || !shared.call.turns.empty()) {
    port_.send_open(session::kEveryPeer, link::kEveryLink, session::Type::kCall,
                    shared.call.encode(), Use::kBroadcast);
  }
}

/// Where small packets go at any time, they take air that was given to others, and a queue would
/// grow until every report was late. So what the air has carried beyond its share comes off the
/// turns.
Duration Announcer::excess(Time now) {
  const session::Tuning& tuning = port_.tuning;
  if (!tuning.air.collides() && now >= used_at_ + slots_.span) {
    const Duration used =
        tuning.airtime(port_.sent) +
        from_seconds(to_seconds(tuning.airtime(port_.received)) / (1 - tuning.air.loss));
    const Duration allowed = from_seconds(to_seconds(now - used_at_) * kMostUsed);
    excess_ = std::clamp<Duration>(excess_ + used - used_ - allowed, 0ms, slots_.span);
    used_ = used;
    used_at_ = now;
  }
  return excess_;
}

}  // namespace cipherlane::roles
