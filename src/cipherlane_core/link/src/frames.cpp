// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "frames.hpp"

#include "cipherlane/base/codec.hpp"

namespace cipherlane::link {
namespace {

enum Type : std::uint8_t { kWhole, kFragment, kPoll, kNack, kDone };

constexpr std::uint8_t kRepairableFlag = 1;
constexpr std::uint8_t kPollsFlag = 2;

void write(const WholeFrame& frame, Writer& out) { out.u8(kWhole).raw(frame.message); }

void write(const FragmentFrame& frame, Writer& out) {
  out.u8(kFragment).u8((frame.repairable ? kRepairableFlag : 0) | (frame.polls ? kPollsFlag : 0));
  out.u32(frame.message_id).u32(frame.layout.message_size);
  out.u8(frame.layout.block_size).u8(frame.layout.parity).u32(frame.index).raw(frame.payload);
}

void write(const PollFrame& frame, Writer& out) { out.u8(kPoll).u32(frame.message_id); }

void write(const NackFrame& frame, Writer& out) {
  out.u8(kNack).u32(frame.message_id).u32(frame.newest_number).u32(frame.first).raw(frame.bitmap);
}

void write(const DoneFrame& frame, Writer& out) { out.u8(kDone).u32(frame.message_id); }

std::optional<Frame> read_fragment(Reader& in) {
  FragmentFrame frame{};
  const std::uint8_t flags = in.u8();
  frame.repairable = (flags & kRepairableFlag) != 0;
  frame.polls = (flags & kPollsFlag) != 0;
  frame.message_id = in.u32();
  frame.layout.message_size = in.u32();
  frame.layout.block_size = in.u8();
  frame.layout.parity = in.u8();
  frame.index = in.u32();
  frame.payload = in.rest();
  frame.layout.fragment_size = static_cast<std::uint32_t>(frame.payload.size());
  const bool known_flags = flags <= (kRepairableFlag | kPollsFlag) && flags != kPollsFlag;
  if (!known_flags || !frame.layout.valid() || frame.index >= frame.layout.count()) {
    return std::nullopt;
  }
  return frame;
}

std::optional<Frame> read(Reader& in) {
  switch (in.u8()) {
    case kWhole:
      return WholeFrame{in.rest()};
    case kFragment:
      return read_fragment(in);
    case kPoll:
      return PollFrame{in.u32()};
    case kNack:
      return NackFrame{in.u32(), in.u32(), in.u32(), in.rest()};
    case kDone:
      return DoneFrame{in.u32()};
    default:
      return std::nullopt;
  }
}

}  // namespace

void write_frame(const Frame& frame, Bytes& out) {
  out.clear();
  Writer writer(out);
  std::visit([&](const auto& alternative) { write(alternative, writer); }, frame);
}

std::optional<Frame> parse_frame(ByteView bytes) {
  Reader reader(bytes);
  const std::optional<Frame> frame = read(reader);
  return reader.done() ? frame : std::nullopt;
}

}  // namespace cipherlane::link
