// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/session/turns.hpp"

#include <algorithm>
#include <utility>

namespace cipherlane::session {
namespace {

using namespace std::chrono_literals;

/// About twice the processor time of a handshake, so that a crowd cannot swamp a machine.
constexpr Duration kShortestHandshake = 3ms;
constexpr Duration kShortestWait = 150ms;
constexpr Duration kLongestWait = 3s;
constexpr Duration kForgetAfter = kLongestWait + 1s;
/// The header and the checksum of a call's packet, and its fields before the turns.
constexpr std::size_t kCallOverhead = 27 + 4 * Call::kMostAnswers;

}  // namespace

Duration answer_time(const Tuning& tuning, bool linked) {
  return tuning.small_airtime() * (tuning.answers_wait() ? 0 : linked ? 3 : 6);
}

Duration least_open(const Tuning& tuning) {
  return tuning.small_airtime() * (tuning.air.collides() ? 8 : 0);
}

Turns::Turns(const Tuning& tuning)
    : tuning_(tuning),
      most_packets_(
          std::max(tuning.plan(tuning.sealed.largest_message).packets, tuning.request.packets)) {}

bool Turns::add(const Asker& asker, const Ask& ask, Time now) {
  if (waiting_.size() >= tuning_.max_links && places_.count(asker.link) == 0) {
    return false;
  }
  const auto [place, is_new] = places_.try_emplace(asker.link, next_place_++);
  Waiting& waiting = waiting_[place->second];
  waiting = {asker, ask, waiting.begun, false, is_new ? now - ask.waited : waiting.since, now};
  waiting.ask.bytes_each = std::min<std::size_t>(ask.bytes_each, tuning_.air.mtu);
  waiting.ask.packets = std::min<std::size_t>(ask.packets, most_packets_);
  wants_beacon_ |= ask.wants_beacon;
  return true;
}

std::size_t Turns::overdue(Time now) const {
  return std::count_if(waiting_.begin(), waiting_.end(), [&](const auto& each) {
    return now - each.second.since >= tuning_.long_wait;
  });
}

bool Turns::take_beacon_wish() { return std::exchange(wants_beacon_, false); }

std::size_t Turns::call_bytes() const {
  const std::size_t news = std::count_if(waiting_.begin(), waiting_.end(),
                                         [](const auto& each) { return !each.second.answered; });
  return std::min(news * Call::kTurnBytes, tuning_.air.mtu);
}

Duration Turns::least_room() const {
  return least_open(tuning_) + std::max(kShortestHandshake, tuning_.air.airtime(tuning_.air.mtu) +
                                                                answer_time(tuning_, false));
}

Turns::Shared Turns::share_out(Duration after, Duration room, double free_share, Time now) {
  const std::size_t most = (tuning_.air.mtu - kCallOverhead) / Call::kTurnBytes;
  std::vector<Call::Turn> turns;
  std::vector<std::pair<Asker, Ask>> named;
  const auto name = [&](const Waiting& waiting, Duration from, std::uint16_t packets) {
    turns.push_back({waiting.asker.link, from, packets});
    named.emplace_back(waiting.asker, waiting.ask);
  };
  Duration taken{};
  Duration ahead{};  // Of those that have to wait.
  for (Waiting* waiting : in_order(now)) {
    if (turns.size() == most) {
      break;
    }
    const Duration left =
        ahead > Duration::zero() ? Duration::zero() : room - least_open(tuning_) - taken;
    const Duration each = tuning_.air.airtime(waiting->ask.bytes_each);
    std::uint16_t& packets = waiting->ask.packets;
    if (length(*waiting) <= left && left > Duration::zero()) {
      name(*waiting, taken, packets);
      taken += length(*waiting);
      waiting_.erase(places_.extract(waiting->asker.link).mapped());
      continue;
    }
    const std::int64_t fit = each > Duration::zero() && left > each ? left / each : 0;
    if (const auto part = static_cast<std::uint16_t>(std::min<std::int64_t>(fit, packets - 1))) {
      name(*waiting, taken, part);
      taken += part * each;
      packets -= part;
      waiting->begun = true;
    } else if (!waiting->answered) {
      const Duration wait =
          kShortestWait + from_seconds(to_seconds(ahead) / std::max(free_share, 0.2));
      name(*waiting, std::min(wait, kLongestWait), 0);
    }
    waiting->answered = true;
    ahead += length(*waiting) + 1ns;
  }
  // Where packets collide, all that is left is open. It comes first, while turns are prepared.
  const Duration open = tuning_.air.collides() ? room - taken : Duration::zero();
  for (Call::Turn& turn : turns) {
    turn.after += turn.packets > 0 ? after + open : Duration::zero();
  }
  return {{after, after + open, std::move(turns)}, std::move(named), open + taken};
}

/// First those that are under way, and then newcomers in their order. Whoever is overdue comes
/// last, the newest first, and once they are a crowd that holds for newcomers too. So under
/// overload some vehicles are served for their whole visit, and not all for its end, which would
/// starve the zones where they enter.
std::vector<Turns::Waiting*> Turns::in_order(Time now) {
  std::vector<Waiting*> order;
  for (auto entry = waiting_.begin(); entry != waiting_.end();) {
    if (now - entry->second.asked_at > kForgetAfter) {
      places_.erase(entry->second.asker.link);
      entry = waiting_.erase(entry);
    } else {
      order.push_back(&entry++->second);
    }
  }
  const auto first = [&](auto from, auto is) {
    return std::stable_partition(from, order.end(), is);
  };
  auto rest = first(order.begin(), [](const Waiting* each) { return each->begun; });
  rest = first(rest, [](const Waiting* each) { return each->asker.linked; });
  if (overdue(now) < kCrowd) {
    rest = first(rest, [&](const Waiting* each) { return now - each->since < tuning_.long_wait; });
  }
  std::stable_sort(rest, order.end(),
                   [](const Waiting* a, const Waiting* b) { return a->since > b->since; });
  return order;
}

Duration Turns::length(const Waiting& waiting) const {
  const Duration airtime = tuning_.air.airtime(waiting.ask.bytes_each) * waiting.ask.packets +
                           answer_time(tuning_, waiting.asker.linked);
  return waiting.asker.linked ? airtime : std::max(airtime, kShortestHandshake);
}

}  // namespace cipherlane::session
