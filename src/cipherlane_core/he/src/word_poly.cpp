// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "word_poly.hpp"

#include "bits.hpp"

// GCC defines __SANITIZE_THREAD__, and Clang has a feature.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define CIPHERLANE_CLANG_TSAN
#endif
#endif

// The loader picks the clone that the processor can run, before ThreadSanitizer is ready for it.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(CIPHERLANE_CLANG_TSAN)
#define CIPHERLANE_VECTOR_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define CIPHERLANE_VECTOR_CLONES
#endif

namespace cipherlane::he {
namespace {

template <typename Lane>
[[gnu::always_inline]] inline void add_lanes(Lane* __restrict sum, const Lane* __restrict term,
                                             std::size_t size, std::size_t offset) {
  const std::size_t unwrapped = size - offset;
  for (std::size_t i = 0; i < unwrapped; ++i) {
    sum[i] += term[offset + i];
  }
  for (std::size_t i = 0; i < offset; ++i) {
    sum[unwrapped + i] -= term[i];  // X^n = -1
  }
}

CIPHERLANE_VECTOR_CLONES void add_narrow(std::uint32_t* sum, const std::uint32_t* term,
                                         std::size_t size, std::size_t offset) {
  add_lanes(sum, term, size, offset);
}

CIPHERLANE_VECTOR_CLONES void add_wide(std::uint64_t* sum, const std::uint64_t* term,
                                       std::size_t size, std::size_t offset) {
  add_lanes(sum, term, size, offset);
}

template <typename Lane>
void unpack_lanes(ByteView packed, unsigned width, std::vector<Lane>& lanes) {
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    lanes[i] = static_cast<Lane>(packed_word(packed, i, width));
  }
}

}  // namespace

WordPoly::WordPoly(std::size_t size, unsigned width)
    : width_(width), narrow_(width <= 32 ? size : 0), wide_(width <= 32 ? 0 : size) {}

void WordPoly::unpack(ByteView packed) {
  unpack_lanes(packed, width_, narrow_);
  unpack_lanes(packed, width_, wide_);
}

void WordPoly::add_rotated(const WordPoly& other, std::size_t offset) {
  if (wide_.empty()) {
    add_narrow(narrow_.data(), other.narrow_.data(), narrow_.size(), offset);
  } else {
    add_wide(wide_.data(), other.wide_.data(), wide_.size(), offset);
  }
}

std::uint64_t WordPoly::operator[](std::size_t index) const {
  return (wide_.empty() ? narrow_[index] : wide_[index]) & low_bits(width_);
}

bool WordPoly::operator==(const WordPoly& other) const {
  return narrow_ == other.narrow_ && wide_ == other.wide_;
}

}  // namespace cipherlane::he
