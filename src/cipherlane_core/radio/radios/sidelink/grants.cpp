// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "grants.hpp"

#include <algorithm>

namespace cipherlane::radio::sidelink {
namespace {

/// With the reservation, a queue has eight blocks in hand at most.
constexpr std::size_t kMostSingles = 7;
constexpr int kMostUnused = 2;

/// A reservation serves 5 to 15 blocks.
int draw_blocks(Random& random) { return 5 + static_cast<int>(random.below(11)); }

}  // namespace

std::vector<Subframe> Grants::subframes() const {
  std::vector<Subframe> subframes;
  subframes.reserve(singles_.size() + 1);
  for (const Single& single : singles_) {
    subframes.push_back(single.resource.subframe);
  }
  if (reservation_) {
    subframes.push_back(reservation_->next.subframe);
  }
  return subframes;
}

void Grants::set_window(Subframe window, Subframe now) {
  if (window < schedule_.window && reservation_ && reservation_->next.subframe > now + window) {
    reservation_.reset();
  }
  schedule_.window = window;
}

void Grants::cover(const Backlog& backlog, Subframe now, const Select& select, Random& random) {
  const int widest = schedule_.subchannels;
  if (backlog.packets == 1 && backlog.bytes <= capacity(widest) && backlog.since == now &&
      singles_.empty()) {
    const int width = width_for(backlog.bytes, widest);
    if (!reservation_ || reservation_->next.width < width) {
      reservation_.reset();
      reservation_ = Reservation{select(width, now + schedule_.window), draw_blocks(random)};
    }
  }
  while (covered_bytes(backlog) < backlog.bytes) {
    // The window is what is left of the oldest packet's, so a long queue is served faster.
    Subframe latest = std::max(backlog.since + schedule_.window, now + kShortestWindow);
    // A wider block takes the place of a narrow one while there is time to choose again, because
    // a node is deaf in each subframe in which it sends.
    if (!singles_.empty() && singles_.back().resource.width < widest &&
        singles_.back().latest >= now + kShortestWindow) {
      latest = std::min(latest, singles_.back().latest);
      singles_.pop_back();
    } else if (singles_.size() == kMostSingles) {
      return;
    }
    const int width = width_for(backlog.bytes - covered_bytes(backlog), widest);
    singles_.push_back({select(width, latest), latest});
  }
}

std::optional<Grants::Use> Grants::use(Subframe now, std::size_t bytes, Random& random) {
  Use use;
  const auto single = std::find_if(singles_.begin(), singles_.end(),
                                   [&](const auto& each) { return each.resource.subframe == now; });
  if (single != singles_.end()) {
    use.resource = single->resource;
    singles_.erase(single);
  } else if (reservation_ && reservation_->next.subframe == now) {
    use = use_reservation(bytes > 0, random);
  }
  if (use.resource.width == 0 || bytes == 0) {
    return std::nullopt;
  }
  use.resource.width = width_for(bytes, use.resource.width);
  return use;
}

std::size_t Grants::covered_bytes(const Backlog& backlog) const {
  const bool in_time =
      reservation_ && reservation_->next.subframe <= backlog.since + schedule_.window;
  std::size_t bytes = in_time ? capacity(reservation_->next.width) : 0;
  for (const Single& single : singles_) {
    bytes += capacity(single.resource.width);
  }
  return bytes;
}

Grants::Use Grants::use_reservation(bool sends, Random& random) {
  Reservation& reservation = *reservation_;
  const Resource resource = reservation.next;
  reservation.next.subframe += schedule_.period;
  reservation.unused = sends ? 0 : reservation.unused + 1;
  if (sends && --reservation.blocks_left == 0 && random.uniform() < schedule_.keep_probability) {
    reservation.blocks_left = draw_blocks(random);
  }
  if (reservation.blocks_left == 0 || reservation.unused == kMostUnused) {
    reservation_.reset();
  }
  return {resource, reservation_ ? schedule_.period : 0};
}

}  // namespace cipherlane::radio::sidelink
