// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The air as a queue for each RSU: packets of both directions take turns on it, and are then lost
// or delayed. The RSUs do not hear each other. The same seeds give the same deliveries on every
// platform.

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "cipherlane/radio/model.hpp"

namespace cipherlane::radio {
namespace {

/// Packets that may be under way beyond the queue. It bounds a radio with delay and no bit rate.
constexpr std::size_t kMaxUnderWay = std::size_t{1} << 17;
constexpr double kShortestHoldMs = 2;

struct Config : Traits {
  double burst_length{};
  double reorder{};
  std::size_t queue_packets{};

  Loss losses() const { return {loss, burst_length}; }
};

Duration from_ms(double ms) { return from_seconds(ms / 1e3); }

/// The queue and the random draws around one RSU.
class Cell {
 public:
  Cell(const Config& config, const Site& site)
      : config_(config),
        lifetime_(site.lifetime),
        dice_(site.seed),
        chains_{LossChains(config.losses()), LossChains(config.losses())} {}

  /// Why a packet that comes now cannot have the air, if it cannot.
  std::optional<DropReason> refusal(Time now) {
    while (!departures_.empty() && departures_.front() <= now) {
      departures_.pop_front();
    }
    if (departures_.size() >= config_.queue_packets) {
      return Drop::kQueueFull;
    }
    if (free_from(now) - now > lifetime_) {
      return Drop::kStale;
    }
    return std::nullopt;
  }

  /// Gives when the packet will have had its airtime.
  Time enqueue(std::size_t bytes, Time now) {
    const Duration airtime = config_.airtime(bytes);
    const Time departure = free_from(now) + airtime;
    if (departure > now) {
      departures_.push_back(departure);
    }
    busy_ += airtime;
    return departure;
  }

  Duration draw_delay() {
    Duration delay = from_ms(config_.delay_ms);
    if (config_.jitter_ms > 0) {
      delay += from_ms(config_.jitter_ms * dice_.uniform());
    }
    if (dice_.chance(config_.reorder)) {
      delay += from_ms(std::max(config_.delay_ms, kShortestHoldMs));
    }
    return delay;
  }

  bool draw_loss(Direction direction, std::uint64_t link) {
    return chains_[static_cast<std::size_t>(direction)].draw(link, dice_);
  }

  /// It includes the packets that still wait.
  Duration busy() const { return busy_; }

 private:
  Time free_from(Time now) const { return departures_.empty() ? now : departures_.back(); }

  Config config_;
  Duration lifetime_;
  Dice dice_;
  std::array<LossChains, 2> chains_;  ///< By direction.
  std::deque<Time> departures_;       ///< when each packet in the queue will have had its airtime
  Duration busy_{};
};

class Queue final : public Radio {
 public:
  Queue(const Config& config, const std::vector<Site>& sites)
      : Radio(sites.size()), config_(config) {
    for (const Site& site : sites) {
      cells_.emplace_back(config, site);
    }
  }

  void send(const Packet& packet, Time now) override {
    if (const std::optional<DropReason> reason = refusal(packet, now)) {
      drop(packet, *reason);
      return;
    }
    Cell& cell = cells_[packet.rsu];
    const Time departure = cell.enqueue(packet.bytes.size(), now);
    // A broadcast is not lost here, but by each vehicle for itself.
    const bool broadcast =
        packet.direction == Direction::kDownlink && packet.vehicle == kEveryVehicle;
    if (!broadcast && cell.draw_loss(packet.direction, packet.link)) {
      drop(packet, Drop::kLost);
    } else {
      deliver(packet, departure + cell.draw_delay());
    }
  }

  Duration busy(std::size_t rsu) const override { return cells_.at(rsu).busy(); }

 private:
  std::optional<DropReason> refusal(const Packet& packet, Time now) {
    if (packet.bytes.size() > config_.mtu) {
      return Drop::kOverMtu;
    }
    if (under_way(packet.rsu) >= config_.queue_packets + kMaxUnderWay) {
      return Drop::kQueueFull;
    }
    return cells_[packet.rsu].refusal(now);
  }

  Config config_;
  std::vector<Cell> cells_;
};

}  // namespace

Model read_queue(const Keys& keys) {
  Config config;
  config.loss = keys.number("loss");
  keys.require(config.loss >= 0 && config.loss < 1, "loss", "at least 0 and under 1");
  config.burst_length = keys.number("burst_length", 1, 1'000'000);
  config.delay_ms = keys.number("delay_ms", 0, 60'000);
  config.jitter_ms = keys.number("jitter_ms", 0, 60'000);
  config.reorder = keys.number("reorder", 0, 1);
  config.bit_rate_mbps = keys.number("bit_rate_mbps");
  keys.require(config.bit_rate_mbps == 0 || config.bit_rate_mbps >= 0.001, "bit_rate_mbps",
               "0 or at least 0.001");
  config.overhead_us = keys.number("overhead_us", 0, 1'000'000);
  config.queue_packets = static_cast<std::size_t>(keys.number("queue_packets", 1, 1'000'000));
  config.mtu = static_cast<std::size_t>(keys.number("mtu", 256, 65'000));
  config.transparent = config.loss == 0 && config.delay_ms == 0 && config.jitter_ms == 0 &&
                       config.reorder == 0 && config.bit_rate_mbps == 0 && config.overhead_us == 0;
  const Traits& traits = config;
  return {traits, [config](const auto& sites) { return std::make_unique<Queue>(config, sites); },
          Side::kRsu, config.losses()};
}

}  // namespace cipherlane::radio
