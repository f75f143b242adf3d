// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

namespace cipherlane::link {

/// Remembers which of the `Width` numbers up to the newest were seen.
template <std::size_t Width>
class Window {
 public:
  std::uint32_t newest() const { return newest_; }
  bool too_old(std::uint32_t number) const { return number < newest_ && newest_ - number >= Width; }

  void prefetch() const {
    __builtin_prefetch(reinterpret_cast<const char*>(&seen_) + newest_ % Width / 8);
  }

  /// It was added, or is too old to tell.
  bool contains(std::uint32_t number) const {
    return number <= newest_ && (too_old(number) || seen_[number % Width]);
  }

  void add(std::uint32_t number) {
    if (too_old(number)) {
      return;
    }
    if (number > newest_ && number - newest_ >= Width) {
      seen_.reset();
      newest_ = number;
    }
    while (newest_ < number) {
      seen_[++newest_ % Width] = false;
    }
    seen_[number % Width] = true;
  }

 private:
  std::uint32_t newest_ = 0;
  std::bitset<Width> seen_;
};

}  // namespace cipherlane::link
