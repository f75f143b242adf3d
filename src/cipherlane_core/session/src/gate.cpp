// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/session/gate.hpp"

#include <algorithm>
#include <utility>

#include "cipherlane/session/turns.hpp"

namespace cipherlane::session {
namespace {

using namespace std::chrono_literals;

/// Time enough to make a request or a pad.
constexpr Duration kPreparation = 2ms;
/// An RSU that has not called for this long after its slots has nobody to call, or is out of reach.
constexpr Duration kSilence = 150ms;
constexpr Duration kSpreadInSilence = 100ms;
constexpr Duration kFirstSpread = 50ms;
constexpr std::size_t kMostSmall = 4;

}  // namespace

Gate::Gate(Port& port, std::uint64_t peer, std::string_view rsu, std::uint64_t vehicle, Time now)
    : port_(port),
      peer_(peer),
      rsu_(rsu),
      vehicle_(vehicle),
      silent_at_(now + port.tuning.slots_within + kSilence) {}

void Gate::set_linked(bool linked) {
  linked_ = linked;
  long_.clear();
  wanted_ = 0;
  ask_at_ = turn_.prepare_at = kNever;
  turn_.packets = 0;
  if (linked) {
    beacon_.reset();
  } else {
    link_id_ = draw_link_id();
    small_.clear();
    slotted_.clear();
  }
}

void Gate::want(const link::Transmission& message, Time now, bool beacon, std::uint64_t round) {
  ask_.wants_beacon = beacon;
  ask_.round = round;
  ask_for(message.packets, message.bytes / message.packets, now);
}

void Gate::ask_for(std::size_t packets, std::size_t bytes_each, Time now) {
  ask_.bytes_each = static_cast<std::uint16_t>(bytes_each);
  if (std::exchange(wanted_, packets) == 0) {
    // A crowd that comes at once is served in a random order, and not in that of its names.
    const bool first = !std::exchange(has_asked_, true) && ask_.round == 0;
    const Duration spread =
        first ? std::min(200 * port_.tuning.small_airtime(), kFirstSpread) : 0ms;
    ask_at_ = asking_since_ = wanted_since_ = now + port_.spread({}, spread);
    asks_ = 0;
  }
  send_due(now);
}

bool Gate::take_turn(Time now) {
  if (now < turn_.prepare_at) {
    return false;
  }
  turn_.prepare_at = kNever;
  return long_.empty();
}

std::optional<Gate::Beacon> Gate::take_beacon() { return std::exchange(beacon_, std::nullopt); }

void Gate::put(ByteView packet, Use use, Time now) {
  if (use == Use::kHandshake || use == Use::kPad) {
    long_.push_back({packet.to_bytes(), use, {}});
    send_due(now);
  } else if (use == Use::kReport || use == Use::kRepair) {
    if (now >= slot_) {
      port_.send(peer_, packet, use, within_);
    } else {
      slotted_.push_back({packet.to_bytes(), use, slot_});
    }
  } else if (use == Use::kControl && !long_.empty()) {
    // A poll that overtook its message would only have all of it asked for again.
  } else if (may_send_small(now)) {
    port_.send(peer_, packet, use);
  } else if (small_.size() < kMostSmall) {
    small_.push_back({packet.to_bytes(), use, {}});
    send_due(now);
  }
}

bool Gate::handle_open(ByteView packet, Time now) {
  const std::optional<ByteView> message = port_.assemble(vehicle_, packet, now);
  if (!message) {
    return true;
  }
  Reader reader(*message);
  const Type type = read_type(reader);
  if (type == Type::kBeacon) {
    beacon_ = linked_ ? std::nullopt : std::optional(Beacon{reader.rest().to_bytes(), now});
  } else if (const auto call = type == Type::kCall ? Call::decode(reader) : std::nullopt) {
    handle_call(*call, now);
  } else if (type != Type::kReply) {
    port_.drops.count(Drop::kMalformedMessage);
  }
  return type != Type::kReply;
}

void Gate::handle_call(const Call& call, Time now) {
  const Tuning& tuning = port_.tuning;
  const auto own = std::find_if(call.turns.begin(), call.turns.end(),
                                [&](const Call::Turn& turn) { return turn.link == link_id_; });
  if (own != call.turns.end() && wanted_ > 0) {
    // Behind a queue, an answer may take a round, and there is no hurry.
    asks_ = own->packets > 0 ? 0 : quick_asks() + 2;
    asking_since_ = ask_at_ = now + own->after;
    if (own->packets > 0) {
      const Time start = now + own->after;
      turn_ = {
          start - kPreparation, start,
          start + tuning.air.airtime(ask_.bytes_each) * own->packets + answer_time(tuning, linked_),
          own->packets};
      wanted_ -= std::min<std::size_t>(wanted_, own->packets);
      // The RSU remembers the rest, so only a lost call makes it ask again.
      ask_at_ = wanted_ > 0 ? turn_.end + tuning.slots_within + tuning.retry_after : kNever;
    }
  }
  has_heard_call_ = true;
  silent_at_ = now + call.closes + tuning.slots_within + kSilence;
  if (tuning.air.collides()) {
    // The end is left for the packet itself, and for an answer to it.
    open_from_ = now + call.opens;
    open_until_ = now + call.closes - 2 * tuning.small_airtime();
    open_at_ = kNever;
    if (const auto at = std::find(call.answers.begin(), call.answers.end(), link_id_);
        at != call.answers.end() && (!small_.empty() || ask_at_ <= now)) {
      open_at_ = open_from_ - (call.answers.end() - at) * tuning.small_airtime();
    }
    // While the RSU has a queue, it would not serve one that has waited long. That one leaves the
    // little open time to newcomers.
    if (!linked_ && ask_at_ < open_until_ && now - wanted_since_ > tuning.long_wait &&
        call.closes - call.opens < 2 * least_open(tuning)) {
      ask_at_ = open_until_ + port_.spread({}, kLongestBackoff);
    }
  }
  send_due(now);
}

void Gate::handle_timeout(Time now) {
  const auto due = std::stable_partition(slotted_.begin(), slotted_.end(),
                                         [&](const Held& held) { return held.slot > now; });
  std::for_each(due, slotted_.end(),
                [&](const Held& held) { port_.send(peer_, held.packet, held.use, within_); });
  slotted_.erase(due, slotted_.end());
  send_due(now);
}

Time Gate::next_deadline() const {
  Time deadline = std::min(turn_.prepare_at, next_small());
  const bool waits = !long_.empty() || (!small_.empty() && !port_.tuning.answers_wait());
  if (waits && turn_.packets > 0) {
    deadline = std::min(deadline, turn_.start);
  }
  for (const Held& held : slotted_) {
    deadline = std::min(deadline, held.slot);
  }
  return deadline;
}

/// When a small packet next goes, or when a time must be chosen for it.
Time Gate::next_small() const {
  const Time due = small_.empty() ? ask_at_ : Time();
  if (!port_.tuning.air.collides() || due == kNever) {
    return due;
  }
  return open_at_ != kNever ? open_at_ : due < open_until_ ? due : std::max(due, silent_at_);
}

bool Gate::may_send_small(Time now) const {
  return !port_.tuning.air.collides() ||
         (now >= turn_.start && now < turn_.end && !port_.tuning.answers_wait());
}

void Gate::send_due(Time now) {
  const bool collides = port_.tuning.air.collides();
  if (collides && now >= turn_.end) {
    turn_.packets = 0;
  }
  for (; !long_.empty() && turn_.packets > 0 && now >= turn_.start; long_.pop_front()) {
    port_.send(peer_, long_.front().packet, long_.front().use);
    --turn_.packets;
  }
  if (long_.size() > turn_.packets + wanted_) {
    ask_for(long_.size() - turn_.packets, long_.back().packet.size(), now);
    return;
  }
  if (may_send_small(now) || now >= open_at_) {
    open_at_ = kNever;
    open_until_ = {};
    for (const Held& held : std::exchange(small_, {})) {
      port_.send(peer_, held.packet, held.use);
    }
    if (now >= ask_at_) {
      send_ask(now);
    }
  } else if (open_at_ == kNever && now >= next_small()) {
    if (const Time from = std::max(now, open_from_); from < open_until_) {
      open_at_ = from + port_.spread({}, open_until_ - from);
    } else if (now >= silent_at_) {
      open_at_ = now + port_.spread({}, kSpreadInSilence);
    }
    open_until_ = {};
  }
}

/// Loss is met by asking again soon. A crowd that collides, or an RSU that is away, by waiting.
void Gate::send_ask(Time now) {
  const Tuning& tuning = port_.tuning;
  if (!linked_ && (now >= silent_at_ || !tuning.air.collides()) &&
      now - asking_since_ >= kAttemptTimeout + 4 * tuning.retry_after) {
    LinkEvent failed{LinkEvent::Step::kFailed, tuning.hop, true, rsu_, link_id_};
    failed.duration = now - std::exchange(asking_since_, now);
    port_.output.link_event(failed);
  }
  Ask ask = ask_;
  ask.packets = static_cast<std::uint16_t>(std::min<std::size_t>(wanted_, UINT16_MAX));
  ask.waited = now - wanted_since_;
  ask.wants_beacon &= !linked_ && !beacon_;
  port_.send_open(peer_, link_id_, Type::kAsk, ask.encode(), Use::kUpkeep);
  const int doublings = std::clamp(++asks_ - quick_asks(), 0, 5);
  const Duration first = tuning.retry_after / 2;
  const Duration wait = std::max(first, std::min(first * (1 << doublings), kLongestBackoff));
  ask_at_ = now + port_.spread(wait * 3 / 4, wait * 5 / 4);
}

}  // namespace cipherlane::session
