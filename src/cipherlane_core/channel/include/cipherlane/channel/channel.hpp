// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/time.hpp"

namespace cipherlane::channel {

/// The channel's keys of a scenario's `link` section; docs/channel.md explains them. Set them all.
struct Config {
  double loss{};
  double burst_length{};
  double delay_ms{};
  double jitter_ms{};
  double reorder{};
  double bit_rate_mbps{};
  double overhead_us{};
  std::size_t queue_packets{};
  std::size_t mtu{};
};

enum class Drop {
  kLost,       ///< took its airtime and did not arrive
  kQueueFull,  ///< too many packets were waiting
  kOverMtu,
};

std::string_view name(Drop reason);

enum class Direction { kUplink, kDownlink };

struct Delivery {
  Direction direction;
  std::uint64_t peer;
  ByteView packet;  ///< valid until the next `poll`, also across `offer`
  Time due;         ///< when it arrived, which a late `poll` does not change
};

/// The air around one RSU, as a queueing model: packets of both directions take turns on one
/// medium, and are then lost or delayed. The same seed and calls give the same deliveries on every
/// platform.
class Channel {
 public:
  /// Throws `ConfigError`. `drops` outlives the channel.
  Channel(const Config& config, std::uint64_t seed, Drops& drops);
  Channel(Channel&& other) noexcept;
  Channel& operator=(Channel&& other) noexcept;
  ~Channel();

  /// No packet within the MTU is ever lost or delayed, so the caller may go round the channel.
  bool transparent() const;

  /// Takes a copy of `packet`. `peer` is only handed back. Packets with the same `loss_key` and
  /// direction share their bursts of loss.
  void offer(Direction direction, std::uint64_t peer, std::uint64_t loss_key, ByteView packet,
             Time now);

  /// The next packet that has arrived by `now`. Call it until it gives nothing.
  std::optional<Delivery> poll(Time now);
  Time next_deadline() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::channel
