// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/channel/channel.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <random>
#include <sstream>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "cipherlane/base/error.hpp"

namespace cipherlane::channel {
namespace {

/// Packets that may be under way beyond the queue. It bounds a channel with delay and no bit rate.
constexpr std::size_t kMaxUnderWay = std::size_t{1} << 17;
constexpr std::size_t kMaxLossKeys = std::size_t{1} << 16;
constexpr std::size_t kMaxSpareBuffers = 4096;
constexpr double kShortestHoldMs = 2;

void require(bool holds, std::string_view key, double value, std::string_view limit) {
  if (!holds) {
    std::ostringstream message;
    message.precision(12);
    message << "link." << key << ": " << value << " must be " << limit;
    throw ConfigError(message.str());
  }
}

void require_within(std::string_view key, double value, int lowest, int highest) {
  require(value >= lowest && value <= highest, key, value,
          "from " + std::to_string(lowest) + " to " + std::to_string(highest));
}

void validate(const Config& config) {
  require(config.loss >= 0 && config.loss < 1, "loss", config.loss, "at least 0 and under 1");
  require_within("burst_length", config.burst_length, 1, 1'000'000);
  require_within("delay_ms", config.delay_ms, 0, 60'000);
  require_within("jitter_ms", config.jitter_ms, 0, 60'000);
  require_within("reorder", config.reorder, 0, 1);
  require(config.bit_rate_mbps == 0 || config.bit_rate_mbps >= 0.001, "bit_rate_mbps",
          config.bit_rate_mbps, "0 or at least 0.001");
  require_within("overhead_us", config.overhead_us, 0, 1'000'000);
  require_within("queue_packets", static_cast<double>(config.queue_packets), 1, 1'000'000);
  require_within("mtu", static_cast<double>(config.mtu), 256, 65'000);
}

Duration from_ms(double ms) { return from_seconds(ms / 1e3); }

}  // namespace

std::string_view name(Drop reason) {
  switch (reason) {
    case Drop::kLost:
      return "channel_lost";
    case Drop::kQueueFull:
      return "channel_queue_full";
    case Drop::kOverMtu:
      return "channel_over_mtu";
  }
  return "channel_unknown";
}

class Channel::State {
 public:
  State(const Config& config, std::uint64_t seed, Drops& drops)
      : config_(config), drops_(drops), engine_(seed) {
    validate(config);
  }

  bool transparent() const {
    return config_.loss == 0 && config_.delay_ms == 0 && config_.jitter_ms == 0 &&
           config_.reorder == 0 && config_.bit_rate_mbps == 0 && config_.overhead_us == 0;
  }

  void offer(Direction direction, std::uint64_t peer, std::uint64_t loss_key, ByteView packet,
             Time now) {
    if (packet.size() > config_.mtu) {
      drops_.count(Drop::kOverMtu);
      return;
    }
    while (!departures_.empty() && departures_.front() <= now) {
      departures_.pop_front();
    }
    if (departures_.size() >= config_.queue_packets ||
        flights_.size() >= config_.queue_packets + kMaxUnderWay) {
      drops_.count(Drop::kQueueFull);
      return;
    }
    const Time departure =
        (departures_.empty() ? now : departures_.back()) + airtime(packet.size());
    if (departure > now) {
      departures_.push_back(departure);
    }
    if (draw_loss(direction, loss_key)) {
      drops_.count(Drop::kLost);
      return;
    }
    flights_.push_back({departure + draw_delay(), offered_++, direction, peer, copy_of(packet)});
    std::push_heap(flights_.begin(), flights_.end(), arrives_later);
  }

  std::optional<Delivery> poll(Time now) {
    if (flights_.empty() || flights_.front().due > now) {
      return std::nullopt;
    }
    std::pop_heap(flights_.begin(), flights_.end(), arrives_later);
    Flight flight = std::move(flights_.back());
    flights_.pop_back();
    delivered_.swap(flight.packet);
    if (spare_buffers_.size() < kMaxSpareBuffers) {
      spare_buffers_.push_back(std::move(flight.packet));
    }
    return Delivery{flight.direction, flight.peer, delivered_, flight.due};
  }

  Time next_deadline() const { return flights_.empty() ? kNever : flights_.front().due; }

 private:
  struct Flight {
    Time due;
    std::uint64_t order;  ///< keeps packets that are due together in the order they came
    Direction direction;
    std::uint64_t peer;
    Bytes packet;
  };

  static bool arrives_later(const Flight& a, const Flight& b) {
    return std::tie(a.due, a.order) > std::tie(b.due, b.order);
  }

  /// In [0, 1). The standard fixes the engine's output, but not that of its distributions.
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return probability > 0 && uniform() < probability; }

  Duration airtime(std::size_t bytes) const {
    const double bits = 8 * static_cast<double>(bytes);
    const double sending_us = config_.bit_rate_mbps > 0 ? bits / config_.bit_rate_mbps : 0;
    return from_seconds((config_.overhead_us + sending_us) / 1e6);
  }

  Duration draw_delay() {
    Duration delay = from_ms(config_.delay_ms);
    if (config_.jitter_ms > 0) {
      delay += from_ms(config_.jitter_ms * uniform());
    }
    if (chance(config_.reorder)) {
      delay += from_ms(std::max(config_.delay_ms, kShortestHoldMs));
    }
    return delay;
  }

  /// A Gilbert-Elliott chain that loses every packet in its bad state and none in its good one.
  bool draw_loss(Direction direction, std::uint64_t key) {
    const double loss = config_.loss;
    // Independent loss already comes in runs of 1 / (1 - loss).
    if (loss == 0 || config_.burst_length * (1 - loss) <= 1) {
      return chance(loss);
    }
    auto& lost_last = lost_last_[static_cast<std::size_t>(direction)];
    if (const auto known = lost_last.find(key); known != lost_last.end()) {
      const double burst_ends = 1 / config_.burst_length;
      bool& lost = known->second;
      lost = lost ? !chance(burst_ends) : chance(burst_ends * loss / (1 - loss));
      return lost;
    }
    // A key starts at the long-run rate, so forgetting them all only cuts some bursts short.
    if (lost_last.size() == kMaxLossKeys) {
      lost_last.clear();
    }
    return lost_last[key] = chance(loss);
  }

  Bytes copy_of(ByteView packet) {
    Bytes buffer;
    if (!spare_buffers_.empty()) {
      buffer = std::move(spare_buffers_.back());
      spare_buffers_.pop_back();
    }
    buffer.assign(packet.begin(), packet.end());
    return buffer;
  }

  Config config_;
  Drops& drops_;
  std::mt19937_64 engine_;
  std::deque<Time> departures_;  ///< when each packet in the queue will have had its airtime
  std::vector<Flight> flights_;  ///< a heap, with the next arrival first
  std::uint64_t offered_ = 0;
  std::array<std::unordered_map<std::uint64_t, bool>, 2> lost_last_;
  std::vector<Bytes> spare_buffers_;
  Bytes delivered_;
};

Channel::Channel(const Config& config, std::uint64_t seed, Drops& drops)
    : state_(std::make_unique<State>(config, seed, drops)) {}
Channel::Channel(Channel&& other) noexcept = default;
Channel& Channel::operator=(Channel&& other) noexcept = default;
Channel::~Channel() = default;

bool Channel::transparent() const { return state_->transparent(); }
void Channel::offer(Direction direction, std::uint64_t peer, std::uint64_t loss_key,
                    ByteView packet, Time now) {
  state_->offer(direction, peer, loss_key, packet, now);
}
std::optional<Delivery> Channel::poll(Time now) { return state_->poll(now); }
Time Channel::next_deadline() const { return state_->next_deadline(); }

}  // namespace cipherlane::channel
