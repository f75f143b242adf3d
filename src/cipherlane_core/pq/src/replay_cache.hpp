// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

#include "cipherlane/base/time.hpp"
#include "primitives.hpp"

namespace cipherlane::pq {

/// The accepted requests that are still fresh, by their hash. Nothing leaves it early, since that
/// would let a replay through: the caller bounds it by refusing requests.
class ReplayCache {
 public:
  struct Entry {
    Digest context_hash;
    Bytes reply;
  };

  /// `stale_at` is the first moment at which the request would be refused for its timestamp.
  void put(const Digest& request_hash, Time stale_at, Entry entry) {
    entries_.emplace(request_hash, std::move(entry));
    by_expiry_.emplace(stale_at, request_hash);
  }

  const Entry* find(const Digest& request_hash) const {
    const auto found = entries_.find(request_hash);
    return found == entries_.end() ? nullptr : &found->second;
  }

  void expire(Time now) {
    while (!by_expiry_.empty() && next_deadline() <= now) {
      entries_.erase(by_expiry_.begin()->second);
      by_expiry_.erase(by_expiry_.begin());
    }
  }

  Time next_deadline() const { return by_expiry_.empty() ? kNever : by_expiry_.begin()->first; }
  std::size_t size() const { return entries_.size(); }

 private:
  std::map<Digest, Entry> entries_;
  std::set<std::pair<Time, Digest>> by_expiry_;
};

}  // namespace cipherlane::pq
