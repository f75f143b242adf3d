// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/bus/frame.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cipherlane/base/codec.hpp"

namespace cipherlane::bus {
namespace {

constexpr std::size_t kReadBytes = std::size_t{256} << 10;

}  // namespace

void append_frame(Bytes& out, const Frame& frame) {
  const std::size_t length =
      sizeof(std::uint16_t) + frame.topic.size() + sizeof(std::int64_t) + frame.payload.size();
  Writer(out)
      .u32(static_cast<std::uint32_t>(length))
      .u16(static_cast<std::uint16_t>(frame.topic.size()))
      .raw(bytes_of(frame.topic))
      .i64(to_ns(frame.time))
      .raw(frame.payload);
}

FrameReader::Read FrameReader::read_from(int fd) {
  if (malformed_) {
    return Read::kEnd;
  }
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
  }
  buffer_.resize(std::max(buffer_.size(), end_ + kReadBytes));

  const ssize_t count = read(fd, buffer_.data() + end_, kReadBytes);
  if (count > 0) {
    end_ += static_cast<std::size_t>(count);
    return Read::kSome;
  }
  return count < 0 && (errno == EAGAIN || errno == EINTR) ? Read::kNothingYet : Read::kEnd;
}

std::optional<Frame> FrameReader::next() {
  Reader stream(ByteView(buffer_).subview(begin_, end_ - begin_));
  const std::size_t length = stream.u32();
  malformed_ = malformed_ || length > kMaxFrameBytes;
  Reader body(stream.raw(length));
  if (malformed_ || !stream.ok()) {
    return std::nullopt;
  }

  Frame frame;
  frame.topic = body.raw(body.u16()).to_text();
  frame.time = time_from_ns(body.i64());
  frame.payload = body.rest();
  if (!body.ok()) {
    malformed_ = true;
    return std::nullopt;
  }
  begin_ = end_ - stream.remaining();
  return frame;
}

}  // namespace cipherlane::bus
