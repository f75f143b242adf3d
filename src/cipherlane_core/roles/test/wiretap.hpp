// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>

#include "scene.hpp"

namespace cipherlane::roles {

/// Fails the test if two sealed packets share a key and a nonce.
///
/// The nonce is the packet's number. A key cannot be seen, but its key stream can: each end's first
/// packet is a ping or its answer, whose first bytes and whose time's top bytes are always alike.
/// The types differ in their lowest bits, which are masked so that one key for both ways shows.
class NonceTap {
 public:
  void see(const Packet& packet) {
    const link::Header header = link::peek(packet.bytes, drops_).value();
    if (header.kind != link::Kind::kSealed) {
      return;
    }
    if (header.link_id == link::kEveryLink) {
      // Each broadcast starts with the same ten bytes, so they show its key stream.
      EXPECT_TRUE(streams_of_broadcasts_
                      .insert(ByteView(packet.bytes).subview(link::kHeaderSize, 10).to_bytes())
                      .second);
      return;
    }
    EXPECT_TRUE(nonces_.emplace(packet.hop, packet.uplink, header.link_id, header.number).second);
    if (header.number == 0) {
      const std::uint8_t* frame = &packet.bytes.at(link::kHeaderSize);
      const auto type = static_cast<std::uint8_t>(frame[1] | 3U);
      EXPECT_TRUE(streams_.insert({frame[0], type, frame[7], frame[8], frame[9]}).second);
    }
  }

  std::size_t keys() const { return streams_.size(); }

 private:
  Drops drops_;
  std::set<std::tuple<Hop, bool, std::uint32_t, std::uint32_t>> nonces_;
  std::set<Bytes> streams_;
  std::set<Bytes> streams_of_broadcasts_;
};

/// Fails the test if two pads are alike, or two reports share a coefficient. It reads the air, so
/// it needs the suite `none`.
class PadTap {
 public:
  /// `values` is the number in a report.
  explicit PadTap(std::uint32_t values) : values_(values) {}

  void see(const Packet& packet) {
    if (packet.hop != Hop::kAir || !packet.uplink || !sealed(packet)) {
      return;
    }
    const std::uint32_t link = link::peek(packet.bytes, drops_).value().link_id;
    Reader reader(ByteView(packet.bytes).subview(link::kHeaderSize));
    const std::uint8_t frame = reader.u8();
    if (frame == kWhole && read_type(reader) == Type::kReport) {
      see_report(link, reader);
    } else if (frame == kFragment) {
      reader.raw(kBeforeIndex);
      if (reader.u32() == 0 && read_type(reader) == Type::kPad) {
        see_pad(link, reader);
      }
    }
  }

  std::size_t pads() const { return pads_.size(); }
  std::size_t coefficients() const { return spent_.size(); }

 private:
  static constexpr std::uint8_t kWhole = 0;
  static constexpr std::uint8_t kFragment = 1;
  static constexpr std::size_t kBeforeIndex = 11;
  static constexpr std::size_t kSampleBytes = 32;
  using Pad = std::pair<std::uint32_t, std::uint32_t>;  ///< its link and its id

  void see_pad(std::uint32_t link, Reader& reader) {
    reader.u8();
    const Pad pad(link, reader.u32());
    const Bytes c1 = reader.raw(kSampleBytes).to_bytes();
    EXPECT_EQ(pads_.emplace(c1, pad).first->second, pad);
    uploaded_.insert(pad);
  }

  /// A repeat is the same report again.
  void see_report(std::uint32_t link, Reader& reader) {
    const Round round = reader.u64();
    reader.u8();
    const Pad pad(link, reader.u32());
    const std::uint32_t offset = reader.u16();
    const std::pair use(round, reader.raw(values_).to_bytes());
    EXPECT_EQ(uploaded_.count(pad), 1U);
    for (std::uint32_t index = offset; index < offset + values_; ++index) {
      EXPECT_TRUE(spent_.emplace(std::pair(pad, index), use).first->second == use);
    }
  }

  std::uint32_t values_;
  Drops drops_;
  std::map<Bytes, Pad> pads_;
  std::set<Pad> uploaded_;
  std::map<std::pair<Pad, std::uint32_t>, std::pair<Round, Bytes>> spent_;
};

}  // namespace cipherlane::roles
