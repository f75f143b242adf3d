// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cipherlane/fuzzing/target.hpp"
#include "cipherlane/he/context.hpp"
#include "cipherlane/session/messages.hpp"
#include "envelope.hpp"
#include "frames.hpp"
#include "sealing.hpp"

namespace cipherlane::fuzzing {

/// Changes the messages between roles on their way. Under the suite `none` a packet's tag is a
/// checksum, so this can say all that a peer with a certificate and a link could.
class Tamperer {
 public:
  enum Deed : std::uint8_t { kForgeMessage, kForgeFrame, kDamage, kLose, kCount };

  /// The HE key under which a forged pad, report or sum gets its checksum.
  explicit Tamperer(const he::Fingerprint& key) : key_(key) {}

  /// Waits for the next packets that go one way with one type of message, or with 0 any packets.
  void order(Step step) {
    const auto deed = step.choose<Deed>();
    const unsigned way = step.u8() % 4;
    const std::uint8_t type = step.u8();
    const unsigned packets = 1 + step.u8();
    orders_.push_back({deed, way, type, packets, step});
  }

  /// False if the packet is lost.
  bool pass(unsigned way, Bytes& packet) {
    const std::size_t frame_size = packet.size() - link::kHeaderSize - link::kChecksumSize;
    const Bytes frame = ByteView(packet).subview(link::kHeaderSize, frame_size).to_bytes();
    const std::optional<link::Frame> parsed = link::parse_frame(frame);
    const auto* whole = parsed ? std::get_if<link::WholeFrame>(&*parsed) : nullptr;
    const auto order = std::find_if(orders_.begin(), orders_.end(), [&](const Order& each) {
      return each.packets > 0 && each.way == way &&
             (each.type == 0 || (whole && holds(whole->message, each.type)));
    });
    if (order == orders_.end()) {
      return true;
    }
    --order->packets;
    Step edits = order->edits;
    if (order->deed == kDamage) {
      packet = edits.edit(packet);
    } else if (order->deed != kLose) {
      Bytes forged;
      if (order->deed == kForgeMessage && whole != nullptr) {
        link::write_frame(link::WholeFrame{forge(whole->message, edits)}, forged);
      } else {
        forged = edits.edit(frame);
      }
      Drops drops;
      link::seal_packet(link::peek(packet, drops).value(), forged, nullptr, packet);
    }
    return order->deed != kLose;
  }

 private:
  struct Order {
    Deed deed;
    unsigned way;
    std::uint8_t type;
    unsigned packets;
    Step edits;
  };

  /// What an RSU broadcasts is inside a heartbeat, after its type and two times.
  static bool holds(ByteView message, std::uint8_t type) {
    const std::uint8_t outer = Reader(message).u8();
    return outer == type || (outer == static_cast<std::uint8_t>(session::Type::kHeartbeat) &&
                             Reader(message.subview(17)).u8() == type);
  }

  Bytes forge(ByteView original, Step& edits) const {
    Bytes message = edits.edit(original);
    // After the type come a round and a count, or only a round, or neither.
    for (const std::size_t at : {13, 9, 1}) {
      const ByteView tail = original.subview(at);
      const auto kind = static_cast<he::Kind>(Reader(tail).u8());
      if (he::unseal(kind, key_, tail, tail.size()) && message.size() > at + he::kChecksumBytes) {
        Bytes sealed(message.begin() + at, message.end() - he::kChecksumBytes);
        he::seal(key_, sealed);
        std::copy(sealed.begin(), sealed.end(), message.begin() + at);
      }
    }
    return message;
  }

  he::Fingerprint key_;
  std::vector<Order> orders_;
};

}  // namespace cipherlane::fuzzing
