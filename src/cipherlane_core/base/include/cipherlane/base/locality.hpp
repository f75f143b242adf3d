// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

// A round touches the state of each vehicle once, and that of thousands fits no cache. Most of the
// time for a report is then spent on waiting for memory, one pointer after another. These help.

namespace cipherlane {

/// Starts to load memory that will soon be used. It has no other effect, whatever the address.
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  for (std::size_t offset = 0; start != nullptr && offset < bytes + kCacheLine - 1;
       offset += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
  }
}

inline void prefetch(const void* start, const void* end) {
  prefetch(start, static_cast<const char*>(end) - static_cast<const char*>(start));
}

/// Calls each stage for each index below `count`, a few indices behind the stage before it. If a
/// stage prefetches what the next one reads, memory comes while the last stage works.
template <typename... Stage>
void in_stages(std::size_t count, Stage... stages) {
  constexpr std::size_t kLead = 3;
  for (std::size_t step = 0; step < count + kLead * (sizeof...(Stage) - 1); ++step) {
    std::size_t index = step + kLead;  // Below zero it wraps, and so is past the count.
    (((index -= kLead) < count ? void(stages(index)) : void()), ...);
  }
}

/// `std::partition_point` without its branches, half of which a processor guesses wrong.
template <typename Items, typename Test>
auto first_failing(Items& items, Test passes) {
  auto first = items.begin();
  for (auto left = items.end() - first; left > 0; left /= 2) {
    first += passes(first[left / 2]) * ((left + 1) / 2);
  }
  return first;
}

/// A map in one sorted array, for what is looked up with each packet and seldom changes. Adding or
/// erasing moves the values.
template <typename Key, typename Value>
class FlatMap {
 public:
  /// Null if the key is not there.
  Value* find(Key key) {
    const auto place = place_of(key);
    return holds(place, key) ? &place->second : nullptr;
  }

  Value& at(Key key) {
    Value* const value = find(key);
    return value != nullptr ? *value : throw std::out_of_range("a map lacks a key");
  }

  /// False if the key is there already. Its value then stays.
  bool insert(Key key, Value value) {
    const auto place = place_of(key);
    const bool is_new = !holds(place, key);
    if (is_new) {
      entries_.emplace(place, key, std::move(value));
    }
    return is_new;
  }

  void erase(Key key) {
    if (const auto place = place_of(key); holds(place, key)) {
      entries_.erase(place);
    }
  }

  /// In the order of the keys.
  const Value& value(std::size_t index) const { return entries_[index].second; }
  std::size_t size() const { return entries_.size(); }

 private:
  using Entries = std::vector<std::pair<Key, Value>>;

  typename Entries::iterator place_of(Key key) {
    return first_failing(entries_, [key](const auto& entry) { return entry.first < key; });
  }

  bool holds(typename Entries::iterator place, Key key) {
    return place != entries_.end() && place->first == key;
  }

  Entries entries_;
};

}  // namespace cipherlane
