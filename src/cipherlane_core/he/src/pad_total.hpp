// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "word_poly.hpp"

namespace cipherlane::he {

/// Adds up the c1 of a round's reports, at a cost that hardly depends on their number.
///
/// A report's c1 is its pad, rotated by its offset. From one round to the next, nearly every
/// vehicle moves the same step along the same pad. So the last total, rotated by that step, is
/// right but for the few that have come, gone, missed a round or changed their pad.
class PadTotal {
 public:
  struct Term {
    std::shared_ptr<const StoredPad> pad;
    std::size_t offset;  ///< With a step added, it is at most the pad's size.
  };

  /// Adds the terms to `sum`. The result does not depend on earlier calls, and any thread may call.
  void add(std::vector<Term> terms, std::size_t step, WordPoly& sum);

 private:
  std::mutex mutex_;
  std::vector<Term> expected_;     ///< The last terms, sorted, and a step further on.
  std::optional<WordPoly> total_;  ///< Of those.
};

}  // namespace cipherlane::he
