// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "cipherlane/base/bytes.hpp"
#include "layout.hpp"

namespace cipherlane::link {

// A packet carries one frame. These are the bytes of a frame before its payload or bitmap.
inline constexpr std::size_t kWholeOverhead = 1;
inline constexpr std::size_t kFragmentOverhead = 16;
inline constexpr std::size_t kNackOverhead = 13;

/// A message that fits one packet.
struct WholeFrame {
  ByteView message;
};

struct FragmentFrame {
  bool repairable;  ///< the sender keeps the message until it gets a `DoneFrame`
  bool polls;       ///< it ends a burst, and stands for a `PollFrame` too
  std::uint32_t message_id;
  Layout layout;
  std::uint32_t index;
  ByteView payload;
};

/// Asks for a `NackFrame` or a `DoneFrame`.
struct PollFrame {
  std::uint32_t message_id;
};

/// Asks for data fragments: bit i stands for index `first + i`. No bitmap means all fragments.
struct NackFrame {
  std::uint32_t message_id;
  std::uint32_t newest_number;  ///< of the packets that had come, which dates the request
  std::uint32_t first;
  ByteView bitmap;
};

/// The receiver wants no more of the message: it has it, or has given it up.
struct DoneFrame {
  std::uint32_t message_id;
};

using Frame = std::variant<WholeFrame, FragmentFrame, PollFrame, NackFrame, DoneFrame>;

/// Replaces `out` with the frame's bytes.
void write_frame(const Frame& frame, Bytes& out);

/// A frame that points into `bytes`. A fragment has a valid layout and an index within it.
std::optional<Frame> parse_frame(ByteView bytes);

}  // namespace cipherlane::link
