// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "pad_total.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace cipherlane::he {
namespace {

using Terms = std::vector<PadTotal::Term>;

bool before(const PadTotal::Term& a, const PadTotal::Term& b) {
  return std::tie(a.pad, a.offset) < std::tie(b.pad, b.offset);
}

Terms without(const Terms& terms, const Terms& others) {
  Terms rest;
  std::set_difference(terms.begin(), terms.end(), others.begin(), others.end(),
                      std::back_inserter(rest), before);
  return rest;
}

void add_each(const Terms& terms, WordPoly& sum) {
  for (const PadTotal::Term& term : terms) {
    sum.add_rotated(term.pad->c1, term.offset);
  }
}

}  // namespace

void PadTotal::add(Terms terms, std::size_t step, WordPoly& sum) {
  const WordPoly zero(sum.size(), sum.width());
  std::sort(terms.begin(), terms.end(), before);
  const std::lock_guard lock(mutex_);
  const Terms come = without(terms, expected_);
  const Terms gone = without(expected_, terms);

  WordPoly total = zero;
  if (come.size() + gone.size() < terms.size()) {
    WordPoly surplus = zero;
    add_each(gone, surplus);
    total = *total_;
    total.add_rotated(surplus, zero.size());  // X^n = -1
    add_each(come, total);
  } else {
    add_each(terms, total);
  }
  sum.add_rotated(total, 0);

  total_.emplace(zero).add_rotated(total, step);
  expected_ = std::move(terms);
  for (Term& term : expected_) {
    term.offset += step;
  }
}

}  // namespace cipherlane::he
