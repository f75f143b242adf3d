// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace cipherlane {

/// Counts what was dropped or refused, by reason.
///
/// Each layer has its own enum of reasons, and a `name(reason)` beside it that returns a string
/// literal. Those names appear in bags and reports, so they never change.
class Drops {
 public:
  template <typename Reason>
  void count(Reason reason, std::uint64_t times = 1) {
    counts_[name(reason)] += times;
  }

  template <typename Reason>
  std::uint64_t operator[](Reason reason) const {
    const auto found = counts_.find(name(reason));
    return found == counts_.end() ? 0 : found->second;
  }

  const std::map<std::string_view, std::uint64_t>& all() const { return counts_; }

 private:
  std::map<std::string_view, std::uint64_t> counts_;
};

}  // namespace cipherlane
