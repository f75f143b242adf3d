// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cipherlane/session/listener.hpp"
#include "messages.hpp"

namespace cipherlane::roles {

/// Who sits where at one RSU. Seats follow the order of joining and leaving alone, so they say
/// nothing of where a vehicle is. A change holds from when it is published.
class Seats {
 public:
  static constexpr session::Session kFree = UINT64_MAX;

  /// In one seating. Every vehicle reads all of it, so a long one would make a busy fleet late for
  /// its rounds, which would cause more moves.
  static constexpr std::size_t kMostMoves = 256;

  /// A change is published `repeats` times.
  explicit Seats(int repeats) : repeats_(repeats) {}

  /// False if it has a seat already, or is about to get one.
  bool take(session::Session session, std::uint32_t link);
  void give_back(session::Session session);
  /// Publishes its seat again, as it may not have heard. Reminders get half of a seating at most.
  void remind(session::Session session);

  bool has_news() const { return changed_ || !news_.empty(); }
  /// Seats the newcomers, and moves the last into any gaps that are left. Rounds get no more than
  /// `slots`. Moves for which there is no room wait for the next seating.
  Seating publish(std::size_t slots);
  Slots::Size size() const { return size_; }

  /// By seat. Some may be free.
  const std::vector<session::Session>& seated() const { return seated_; }
  const std::vector<session::Session>& unseated() const { return unseated_; }

 private:
  struct Place {
    std::uint32_t link = 0;
    std::optional<std::uint32_t> seat;
  };

  void put(session::Session session, std::size_t seat);
  void trim();
  bool has_room() const { return news_.size() < kMostMoves; }

  int repeats_;
  Slots::Size size_;
  FlatMap<session::Session, Place> places_;
  std::vector<session::Session> seated_;
  std::vector<session::Session> unseated_;
  std::map<session::Session, int> news_;  ///< How often each is still to be published.
  bool changed_ = false;
  std::uint32_t published_ = 0;
};

}  // namespace cipherlane::roles
