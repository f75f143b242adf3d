// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <utility>
#include <vector>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/link/open.hpp"
#include "frames.hpp"
#include "sealing.hpp"

namespace cipherlane::link {

using std::chrono::milliseconds;
using std::chrono::seconds;
using Packets = std::vector<Bytes>;

inline constexpr std::uint32_t kLinkId = 0x01020304;
inline constexpr Time kStart = time_from_ns(1'000'000'000'000);

inline Config test_config(Recovery recovery = Recovery::kNone, double loss = 0) {
  Config config;
  config.mtu = 1400;
  config.recovery = recovery;
  config.expected_loss = loss;
  config.round_trip = milliseconds(8);
  config.reassembly_timeout = seconds(5);
  config.largest_message = 4 << 20;
  config.max_reassemblies = 8;
  config.reassembly_bytes = 8 << 20;
  config.queue_bytes = 16 << 20;
  return config;
}

inline Bytes message_of(std::size_t size, std::uint32_t seed = 1) {
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) {
    seed = seed * 1664525 + 1013904223;
    byte = static_cast<std::uint8_t>(seed >> 24);
  }
  return bytes;
}

/// Stands in for an AEAD: it changes the bytes, and its tag covers key, number, header and text.
class FakeProtection : public Protection {
 public:
  explicit FakeProtection(std::uint8_t key) : key_(key) {}

  std::size_t tag_size() const override { return sizeof(Tag); }

  void seal(std::uint64_t number, ByteView header, ByteView plaintext, std::uint8_t* out) override {
    mask(plaintext, out);
    const Tag tag = tag_of(number, header, plaintext);
    std::copy(tag.begin(), tag.end(), out + plaintext.size());
  }

  bool open(std::uint64_t number, ByteView header, ByteView sealed, std::uint8_t* out) override {
    const std::size_t size = sealed.size() - tag_size();
    mask(sealed.subview(0, size), out);
    return same_bytes(tag_of(number, header, {out, size}), sealed.subview(size));
  }

 private:
  using Tag = std::array<std::uint8_t, 16>;

  void mask(ByteView in, std::uint8_t* out) const {
    for (const std::uint8_t byte : in) {
      *out++ = byte ^ key_;
    }
  }

  Tag tag_of(std::uint64_t number, ByteView header, ByteView text) const {
    const std::array<std::uint32_t, 4> words = {key_, static_cast<std::uint32_t>(number),
                                                crc32c(header), crc32c(text)};
    Tag tag{};
    std::copy_n(reinterpret_cast<const std::uint8_t*>(words.data()), tag.size(), tag.begin());
    return tag;
  }

  std::uint8_t key_;
};

/// One end of a link with all that it needs. Key 0 means no protection.
struct End {
  explicit End(const Config& config, std::uint8_t key = 0, std::uint32_t first_number = 0)
      : context(config, drops),
        endpoint(context, kLinkId, key == 0 ? nullptr : std::make_unique<FakeProtection>(key),
                 first_number) {}

  Packets drain(Time now = kStart) {
    Packets packets;
    while (const auto packet = endpoint.poll_packet(now, times)) {
      packets.push_back(packet->to_bytes());
    }
    return packets;
  }

  Packets send(const Bytes& message, const SendOptions& options = {}, Time now = kStart) {
    endpoint.send(message, options, now);
    return drain(now);
  }

  /// Whether the packet was authentic. Its message, if any, goes to `messages`.
  bool receive(ByteView packet, Time now = kStart) {
    const Received received = endpoint.handle_packet(packet, now, times);
    if (received.message) {
      messages.push_back(received.message->to_bytes());
    }
    return received.authentic;
  }

  void receive_all(const Packets& packets, Time now = kStart) {
    for (const Bytes& packet : packets) {
      receive(packet, now);
    }
  }

  Drops drops;
  Stopwatch stopwatch;
  WorkTimes times{stopwatch};
  Context context;
  Endpoint endpoint;
  std::vector<Bytes> messages;
};

/// An intact packet in clear around any bytes.
inline Bytes packet_around(ByteView frame, std::uint32_t number = 0, Kind kind = Kind::kSealed) {
  Bytes packet;
  seal_packet({kind, kLinkId, number}, frame, nullptr, packet);
  return packet;
}

inline Bytes packet_of(const Frame& frame, std::uint32_t number = 0, Kind kind = Kind::kSealed) {
  Bytes bytes;
  write_frame(frame, bytes);
  return packet_around(bytes, number, kind);
}

/// The frame of a packet in clear.
inline Frame frame_of(const Bytes& packet) {
  Drops drops;
  return parse_frame(checked_frame(packet, drops).value()).value();
}

}  // namespace cipherlane::link
