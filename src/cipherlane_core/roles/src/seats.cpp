// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "seats.hpp"

#include <algorithm>
#include <utility>

namespace cipherlane::roles {

using session::Session;

bool Seats::take(Session session, std::uint32_t link) {
  const bool is_new = places_.insert(session, Place{link, {}});
  if (is_new) {
    unseated_.push_back(session);
    changed_ = true;
  }
  return is_new;
}

void Seats::give_back(Session session) {
  if (const Place* gone = places_.find(session); gone != nullptr && gone->seat) {
    seated_[*gone->seat] = kFree;
    changed_ = true;
  }
  places_.erase(session);
  unseated_.erase(std::remove(unseated_.begin(), unseated_.end(), session), unseated_.end());
  news_.erase(session);
}

void Seats::remind(Session session) {
  if (const Place* place = places_.find(session);
      place != nullptr && place->seat && news_.size() < kMostMoves / 2) {
    news_[session] = repeats_;
  }
}

Seating Seats::publish(std::size_t slots) {
  auto newcomer = unseated_.begin();
  trim();
  for (std::size_t seat = 0; seat < seated_.size() && has_room(); ++seat) {
    if (seated_[seat] == kFree && newcomer != unseated_.end()) {
      put(*newcomer++, seat);
    } else if (seated_[seat] == kFree) {
      put(std::exchange(seated_.back(), kFree), seat);
      trim();
    }
  }
  for (; newcomer != unseated_.end() && has_room(); ++newcomer) {
    seated_.push_back(kFree);
    put(*newcomer, seated_.size() - 1);
  }
  unseated_.erase(unseated_.begin(), newcomer);
  changed_ = !has_room();
  if (seated_.size() > slots) {
    // Whose turn it is depends on this number. It changes seldom, as a vehicle may miss a change.
    const std::size_t step = slots / 16 + 1;
    seated_.resize((seated_.size() + step - 1) / step * step, kFree);
  }

  size_ = {static_cast<std::uint32_t>(seated_.size()),
           static_cast<std::uint32_t>(std::min(seated_.size(), slots))};
  Seating seating{++published_, size_, {}};
  for (auto entry = news_.begin(); entry != news_.end();) {
    const Place& place = places_.at(entry->first);
    seating.moves.push_back({place.link, *place.seat});
    entry = --entry->second > 0 ? std::next(entry) : news_.erase(entry);
  }
  return seating;
}

void Seats::put(Session session, std::size_t seat) {
  seated_[seat] = session;
  places_.at(session).seat = static_cast<std::uint32_t>(seat);
  news_[session] = repeats_;
}

void Seats::trim() {
  while (!seated_.empty() && seated_.back() == kFree) {
    seated_.pop_back();
  }
}

}  // namespace cipherlane::roles
