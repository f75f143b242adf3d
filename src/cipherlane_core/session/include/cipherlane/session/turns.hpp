// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "cipherlane/session/call.hpp"
#include "cipherlane/session/tuning.hpp"

namespace cipherlane::session {

/// After the last packet of a turn come the small ones that it sets off, in both directions.
Duration answer_time(const Tuning& tuning, bool linked);

/// What even a busy listener leaves open for small packets.
Duration least_open(const Tuning& tuning);

/// The queue of the dialers that wait for a turn. `Gate` is the other end.
class Turns {
 public:
  static constexpr std::size_t kCrowd = 8;

  /// `tuning` outlives it.
  explicit Turns(const Tuning& tuning);

  /// One that asks again keeps its place. False if the queue is full.
  bool add(const Asker& asker, const Ask& ask, Time now);
  std::size_t size() const { return waiting_.size(); }

  /// Those that have waited for longer than `Tuning::long_wait`.
  std::size_t overdue(Time now) const;

  /// Whether someone has asked for the beacon since the last time.
  bool take_beacon_wish();

  /// About what the turns of the next call will take.
  std::size_t call_bytes() const;
  /// The shortest time in which a call can give a turn.
  Duration least_room() const;

  struct Shared {
    Call call;
    std::vector<std::pair<Asker, Ask>> named;  ///< For each of its turns.
    Duration taken;                            ///< Of the room.
  };
  /// Shares out the `room` that begins so long `after` a call. `free_share` is how much of the air
  /// is left for turns in the long run, which tells those who get none how long they will wait.
  Shared share_out(Duration after, Duration room, double free_share, Time now);

 private:
  struct Waiting {
    Asker asker;
    Ask ask;
    bool begun = false;  ///< Some of its packets have had a turn.
    bool answered = false;
    Time since;
    Time asked_at;
  };

  std::vector<Waiting*> in_order(Time now);
  Duration length(const Waiting& waiting) const;

  const Tuning& tuning_;
  std::size_t most_packets_;
  std::map<std::uint64_t, Waiting> waiting_;  ///< In the order of their first asks.
  std::map<std::uint32_t, std::uint64_t> places_;
  std::uint64_t next_place_ = 0;
  bool wants_beacon_ = false;
};

}  // namespace cipherlane::session
