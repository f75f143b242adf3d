// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "cipherlane/base/bytes.hpp"

namespace cipherlane {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "numbers are copied as they lie in memory");

/// Appends the wire format's primitives to a buffer. Integers are little-endian.
class Writer {
 public:
  explicit Writer(Bytes& out) : out_(out) {}

  Writer& u8(std::uint8_t value) { return integer(value); }
  Writer& u16(std::uint16_t value) { return integer(value); }
  Writer& u32(std::uint32_t value) { return integer(value); }
  Writer& u64(std::uint64_t value) { return integer(value); }
  Writer& i64(std::int64_t value) { return integer(static_cast<std::uint64_t>(value)); }

  /// The bytes alone, with no length.
  Writer& raw(ByteView bytes) {
    out_.insert(out_.end(), bytes.begin(), bytes.end());
    return *this;
  }
  /// A u32 length, then the bytes.
  Writer& blob(ByteView bytes) { return u32(static_cast<std::uint32_t>(bytes.size())).raw(bytes); }
  Writer& text(std::string_view value) { return blob(bytes_of(value)); }

 private:
  template <typename T>
  Writer& integer(T value) {
    for (std::size_t i = 0; i < sizeof(T); ++i) {
      out_.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
    }
    return *this;
  }

  Bytes& out_;
};

/// Reads what `Writer` wrote, from bytes that cannot be trusted.
///
/// Reading past the end gives zeros or an empty view and clears `ok()` for good, so a parser reads
/// all its fields and then checks `done()` once.
class Reader {
 public:
  explicit Reader(ByteView bytes) : rest_(bytes) {}

  std::uint8_t u8() { return integer<std::uint8_t>(); }
  std::uint16_t u16() { return integer<std::uint16_t>(); }
  std::uint32_t u32() { return integer<std::uint32_t>(); }
  std::uint64_t u64() { return integer<std::uint64_t>(); }
  std::int64_t i64() { return static_cast<std::int64_t>(u64()); }

  ByteView raw(std::size_t count) {
    if (count > rest_.size()) {
      ok_ = false;
      rest_ = {};
      return {};
    }
    const ByteView bytes = rest_.subview(0, count);
    rest_ = rest_.subview(count);
    return bytes;
  }
  ByteView blob() { return raw(u32()); }
  std::string text() { return std::string(blob().to_text()); }
  ByteView rest() { return raw(rest_.size()); }

  std::size_t remaining() const { return rest_.size(); }
  /// No read has run past the end.
  bool ok() const { return ok_; }
  /// Every byte was read, and no more.
  bool done() const { return ok_ && rest_.empty(); }

 private:
  template <typename T>
  T integer() {
    const ByteView bytes = raw(sizeof(T));
    T value = 0;
    if (!bytes.empty()) {
      std::memcpy(&value, bytes.data(), sizeof value);
    }
    return value;
  }

  ByteView rest_;
  bool ok_ = true;
};

}  // namespace cipherlane
