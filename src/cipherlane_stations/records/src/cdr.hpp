// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

// Little-endian XCDR1, as ROS 2 Humble writes it. After a header of 4 bytes, a number is aligned to
// its own size, counted from the end of the header. An array is a u32 count and then its elements;
// an empty one is not padded for the elements that it does not have.

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/codec.hpp"

namespace cipherlane::records {

inline constexpr std::array<std::uint8_t, 4> kCdrHeader = {0, 1, 0, 0};

/// The generated code gives each record a `Fields<Record>::visit(record, visitor)`, which calls the
/// visitor on each field in order.
template <typename Record>
struct Fields;

constexpr std::size_t padding(std::size_t offset, std::size_t alignment) {
  return (alignment - (offset - kCdrHeader.size()) % alignment) % alignment;
}

class CdrWriter {
 public:
  /// Replaces what `out` holds.
  explicit CdrWriter(Bytes& out) : out_(out) { out_.assign(kCdrHeader.begin(), kCdrHeader.end()); }

  template <typename T>
  void operator()(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      numbers(&value, 1);
    } else {
      Fields<T>::visit(value, *this);
    }
  }

  void operator()(const std::string& text) {
    (*this)(static_cast<std::uint32_t>(text.size() + 1));
    numbers(text.c_str(), text.size() + 1);
  }

  template <typename T>
  void operator()(const std::vector<T>& values) {
    (*this)(static_cast<std::uint32_t>(values.size()));
    if constexpr (std::is_arithmetic_v<T>) {
      numbers(values.data(), values.size());
    } else {
      for (const T& value : values) {
        (*this)(value);
      }
    }
  }

 private:
  template <typename T>
  void numbers(const T* values, std::size_t count) {
    if (count == 0) {
      return;
    }
    const std::size_t start = out_.size() + padding(out_.size(), sizeof(T));
    out_.resize(start + count * sizeof(T));
    std::memcpy(out_.data() + start, values, count * sizeof(T));
  }

  Bytes& out_;
};

/// Reads bytes that cannot be trusted: no count is believed beyond the bytes that are there.
/// Read every field, then check `ok()` once.
class CdrReader {
 public:
  explicit CdrReader(ByteView cdr) : size_(cdr.size()), reader_(cdr) {
    // The header's last two bytes are options, in which some writers count their padding.
    well_formed_ = same_bytes(reader_.raw(2), ByteView(kCdrHeader).subview(0, 2));
    reader_.raw(2);
  }

  template <typename T>
  void operator()(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      const ByteView bytes = aligned(sizeof(T), 1);
      if (!bytes.empty()) {
        std::memcpy(&value, bytes.data(), sizeof(T));
      }
    } else {
      Fields<T>::visit(value, *this);
    }
  }

  void operator()(bool& value) {
    const std::uint8_t byte = reader_.u8();
    well_formed_ = well_formed_ && byte <= 1;
    value = byte == 1;
  }

  void operator()(std::string& text) {
    const std::string_view bytes = reader_.raw(count()).to_text();
    if (bytes.empty() || bytes.back() != '\0') {
      well_formed_ = false;
      return;
    }
    text = bytes.substr(0, bytes.size() - 1);
  }

  template <typename T>
  void operator()(std::vector<T>& values) {
    const std::size_t size = count();
    if constexpr (std::is_arithmetic_v<T>) {
      const ByteView bytes = aligned(sizeof(T), size);
      if (!bytes.empty()) {
        values.resize(size);
        std::memcpy(values.data(), bytes.data(), bytes.size());
      }
    } else {
      while (values.size() < size && ok()) {
        (*this)(values.emplace_back());
      }
    }
  }

  /// Bytes may be left over: DDS pads a message, and ROS's serializer leaves as many as its
  /// estimate of the size was too high.
  bool ok() const { return well_formed_ && reader_.ok(); }

 private:
  std::uint32_t count() {
    std::uint32_t value = 0;
    (*this)(value);
    return value;
  }

  ByteView aligned(std::size_t width, std::size_t elements) {
    if (elements == 0) {
      return {};
    }
    reader_.raw(padding(size_ - reader_.remaining(), width));
    return reader_.raw(width * elements);
  }

  std::size_t size_;
  Reader reader_;
  bool well_formed_ = true;
};

}  // namespace cipherlane::records
