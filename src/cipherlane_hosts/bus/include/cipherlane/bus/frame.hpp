// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string_view>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/time.hpp"

namespace cipherlane::bus {

/// One record on the bus, which stands in for DDS where there is no ROS. On the wire:
///
///     u32 length of the rest | u16 topic length | topic | i64 time in ns | payload
///
/// The bus joins the processes of one run and one build, and is never stored.
struct Frame {
  std::string_view topic;
  Time time;
  ByteView payload;
};

/// The payload of a frame with this topic is the name of a topic that its sender wants.
inline constexpr std::string_view kSubscribe = "subscribe";
/// The most that a frame's length field may say.
inline constexpr std::size_t kMaxFrameBytes = std::size_t{64} << 20;

void append_frame(Bytes& out, const Frame& frame);

/// Cuts a stream into frames.
class FrameReader {
 public:
  enum class Read { kSome, kNothingYet, kEnd };

  /// Reads once from `fd`. Take all the frames before reading again: that ends their views.
  Read read_from(int fd);
  /// The next whole frame, if there is one.
  std::optional<Frame> next();

  /// The stream held something that is no frame, so nothing more can be read from it.
  bool malformed() const { return malformed_; }
  /// Bytes have been read that no frame has taken.
  bool mid_frame() const { return begin_ != end_; }

 private:
  Bytes buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool malformed_ = false;
};

}  // namespace cipherlane::bus
