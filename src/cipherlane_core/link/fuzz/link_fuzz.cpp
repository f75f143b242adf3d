// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Packets, frames, reassembly, erasure recovery and repair: two endpoints and an open assembler, on
// a wire that loses, repeats, reorders and forges.

#include <algorithm>
#include <deque>
#include <memory>

#include "cipherlane/fuzzing/target.hpp"
#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/link/open.hpp"
#include "frames.hpp"
#include "sealing.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace link;
using namespace std::chrono_literals;

enum Action : std::uint8_t { kSend, kCarry, kForge, kDamage, kDelay, kWait, kCount };
/// Each is a queue of packets, named by where they go.
enum Way : std::uint8_t { kToFirst, kToSecond, kToAssembler };

constexpr std::uint32_t kLinkId = 7;
constexpr std::size_t kMostInFlight = 512;

/// Takes the place of the AEAD, which the link only knows by this interface.
class Tagged final : public Protection {
 public:
  std::size_t tag_size() const override { return 16; }

  void seal(std::uint64_t /*number*/, ByteView /*header*/, ByteView text,
            std::uint8_t* out) override {
    std::fill_n(std::copy(text.begin(), text.end(), out), tag_size(), crc32c(text));
  }

  bool open(std::uint64_t /*number*/, ByteView /*header*/, ByteView sealed,
            std::uint8_t* out) override {
    const ByteView text = sealed.subview(0, sealed.size() - tag_size());
    std::copy(text.begin(), text.end(), out);
    return sealed[text.size()] == static_cast<std::uint8_t>(crc32c(text));
  }
};

/// A message follows from its size, so that any that arrives can be checked.
ByteView message_of(std::size_t size) {
  static const Bytes kPattern = [] {
    Bytes bytes(UINT16_MAX + 256);
    std::uint32_t state = 1;
    std::generate(bytes.begin(), bytes.end(), [&] { return (state = state * 69069 + 1) >> 24; });
    return bytes;
  }();
  return ByteView(kPattern).subview(size % 256, size);
}

Config config_of(Step& step) {
  Config config;
  config.recovery = static_cast<Recovery>(step.u8() % 4);
  config.expected_loss = step.pick(std::array{0.0, 0.1, 0.6});
  config.mtu = step.pick(std::array{256, 1400});
  config.pace_mbps = step.pick(std::array{0.0, 1.0});
  config.largest_message = step.pick(std::array{40'000, 3'000, 100});
  config.max_reassemblies = step.pick(std::array{4, 1, 64});
  config.round_trip = 8ms;
  config.reassembly_timeout = 1s;
  config.reassembly_bytes = config.queue_bytes = 2 * config.largest_message;
  return config;
}

class Wire {
 public:
  explicit Wire(Step& setup)
      : config_(config_of(setup)), tagged_(setup.flag()), context_(config_, drops_) {
    const std::uint32_t first_number = setup.flag() ? UINT32_MAX - 50 : 0;
    for (int i = 0; i < 2; ++i) {
      ends_.emplace_back(context_, kLinkId, tagged_ ? std::make_unique<Tagged>() : nullptr,
                         first_number);
    }
  }

  void take(Step& step) {
    const auto action = step.choose<Action>();
    const auto way = static_cast<Way>(step.u8() % ways_.size());
    std::deque<Bytes>& packets = ways_[way];
    if (action == kSend) {
      send(way, step);
    } else if (action == kCarry) {
      carry(way, step);
    } else if (action == kWait) {
      const std::chrono::milliseconds span(step.u8());
      wait(step.flag() ? 16 * span : span);
    } else if (packets.empty()) {
      return;
    } else if (action == kForge) {
      forge(way, step);
    } else if (action == kDamage) {
      honest_ = false;
      deliver(way, step.edit(packets.front()));
    } else {
      std::rotate(packets.begin(), packets.begin() + step.u8() % packets.size(), packets.end());
    }
    poll();
  }

  bool finish() {
    wait(1h);
    require(context_.reassembly_bytes() == 0 && assembler_.reassembly_bytes() == 0,
            "a reassembly that times out gives its memory back");
    return delivered_;
  }

 private:
  void send(Way way, Step& step) {
    const ByteView message = message_of(step.u16());
    if (way != kToAssembler) {
      const SendOptions options{step.flag() ? Priority::kBulk : Priority::kUrgent,
                                step.flag() ? now_ + 50ms : kNever, !step.flag()};
      ends_[1 - way].send(message, options, now_);
    } else if (message.size() <= config_.largest_message) {
      for (const Bytes& packet : split_open(config_, kLinkId, message)) {
        queue(way, packet);
      }
    }
  }

  void carry(Way way, Step& step) {
    const std::size_t count = step.u8();
    const unsigned lost = step.u16();
    for (std::size_t i = 0; i < count && !ways_[way].empty(); ++i) {
      if ((lost >> (i % 16)) % 2 == 0) {
        deliver(way, ways_[way].front());
      }
      ways_[way].pop_front();
    }
  }

  /// Delivers a changed copy of the next packet, as the holder of the keys could.
  void forge(Way way, Step& step) {
    const ByteView original = ways_[way].front();
    Tagged tagged;
    Protection* const protection = tagged_ && way != kToAssembler ? &tagged : nullptr;
    const std::size_t tag_size = protection != nullptr ? tagged.tag_size() : kChecksumSize;
    Header header = peek(original, drops_).value();
    header.number += step.u16();
    const Bytes frame =
        step.edit(original.subview(kHeaderSize, original.size() - kHeaderSize - tag_size));
    Bytes packet;
    if (const std::optional<Frame> parsed = parse_frame(frame)) {
      write_frame(*parsed, packet);
      require(packet == frame, "a frame that parses is written back the same");
    }
    seal_packet(header, frame, protection, packet);
    honest_ = false;
    deliver(way, packet);
  }

  void deliver(Way way, ByteView packet) {
    const std::optional<ByteView> message =
        way == kToAssembler ? assembler_.handle_packet(0, packet, now_)
                            : ends_[way].handle_packet(packet, now_, times_).message;
    require(std::max(context_.reassembly_bytes(), assembler_.reassembly_bytes()) <=
                config_.reassembly_bytes,
            "reassemblies keep to their budget");
    if (message) {
      delivered_ = true;
      require(message->size() <= config_.largest_message, "no message is past the limit");
      const bool intact = same_bytes(*message, message_of(message->size()));
      require(intact || !honest_, "loss and reordering never change a message");
    }
  }

  void wait(Duration span) {
    now_ += span;
    assembler_.handle_timeout(now_);
    for (Endpoint& end : ends_) {
      end.handle_timeout(now_);
    }
  }

  void poll() {
    for (const Way way : {kToFirst, kToSecond}) {
      Endpoint& sender = ends_[1 - way];
      while (const std::optional<ByteView> packet = sender.poll_packet(now_, times_)) {
        require(packet->size() <= config_.mtu, "no packet is past the MTU");
        queue(way, *packet);
      }
      require(sender.next_deadline() > now_, "an endpoint with nothing to send can rest");
    }
  }

  void queue(Way way, ByteView packet) {
    if (ways_[way].size() < kMostInFlight) {
      ways_[way].push_back(packet.to_bytes());
    }
  }

  Config config_;
  bool tagged_;
  Drops drops_;
  Context context_;
  std::vector<Endpoint> ends_;
  OpenAssembler assembler_{config_, drops_};
  std::array<std::deque<Bytes>, 3> ways_;
  Time now_{1'000s};
  Stopwatch untimed_;
  WorkTimes times_{untimed_};
  bool honest_ = true;
  bool delivered_ = false;
};

}  // namespace

std::vector<Bytes> seeds() {
  std::vector<Bytes> all;
  for (const std::uint8_t way : {kToSecond, kToAssembler}) {
    all.push_back(script({{0}, {kSend, way, 9}, {kForge, way, 1, 0}, {kDamage, way}}));
    // Parity makes up for the first packet.
    all.push_back(script({{2, 1, 0, 0, 0, 0, 1},
                          {kSend, way, 0, 4},
                          {kDelay, way, 1},
                          {kCarry, way, 3, 1},
                          {kForge, way, 99, 0},
                          {kCarry, way, 99}}));
  }
  all.push_back(script({{1},
                        {kSend, kToSecond, 0, 4},
                        {kCarry, kToSecond, 99, 2},
                        {kWait, 0, 5},
                        {kForge, kToFirst, 9, 0},
                        {kCarry, kToFirst, 99},
                        {kCarry, kToSecond, 99},
                        {kCarry, kToFirst, 99}}));
  return all;
}

bool run(ByteView input) {
  std::vector<Step> steps = steps_of(input, 48);
  Wire wire(steps.front());
  std::for_each(steps.begin() + 1, steps.end(), [&](Step& step) { wire.take(step); });
  return wire.finish();
}

}  // namespace cipherlane::fuzzing
