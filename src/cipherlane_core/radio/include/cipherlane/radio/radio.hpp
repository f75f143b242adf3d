// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/time.hpp"

namespace cipherlane::radio {

/// Metres, in the scenario's frame.
struct Position {
  double x = 0;
  double y = 0;
};

/// An RSU, as a radio knows it. Packets name it by its index.
struct Site {
  Position position;
  double range_m = 0;
  std::uint64_t seed = 0;  ///< For what is random around it. It never reaches a key.
  /// The longest wait for the air that is of any use, for a radio with no key that says so.
  Duration lifetime = Duration::max();
};

enum class Direction { kUplink, kDownlink };

/// The receiver of a broadcast.
inline constexpr std::uint64_t kEveryVehicle = UINT64_MAX;

/// An uplink goes from `vehicle` to `rsu`, and a downlink the other way.
struct Packet {
  Direction direction{};
  std::size_t rsu = 0;
  std::uint64_t vehicle = 0;
  std::uint64_t link = 0;  ///< Tells a vehicle's links apart, as its packets' headers do.
  ByteView bytes;
  /// An RSU has chosen its time. Otherwise it is a report, for which a radio may choose another.
  bool timed = false;
};

/// A broadcast has one for each vehicle that hears it, or a single one for `kEveryVehicle`.
struct Delivery {
  Packet packet;  ///< Its bytes are valid until the next `poll`, also across `send`.
  Time due;       ///< When it arrived, which a late `poll` does not change.
};

struct Drop {
  /// Took its airtime and did not arrive.
  static constexpr DropReason kLost = "channel_lost";
  /// Too many packets were waiting.
  static constexpr DropReason kQueueFull = "channel_queue_full";
  static constexpr DropReason kOverMtu = "channel_over_mtu";
  /// Waited too long for the air.
  static constexpr DropReason kStale = "channel_stale";
  /// Its receiver was sending.
  static constexpr DropReason kHalfDuplex = "channel_half_duplex";
  /// Would have arrived if nobody else had been sending.
  static constexpr DropReason kInterference = "channel_interference";
};

/// The air between all RSUs and all vehicles. The same calls give the same deliveries.
///
/// A radio decides what becomes of each packet, and says so with `deliver` or `drop`. It may do
/// that at once in `send`, or later in `advance` if the fate of a packet depends on those after it.
///
/// In a simulation each vehicle has a clock of its own, which runs ahead while it is busy. So the
/// times of `send` need not be in order, but none lies before where `advance` stopped.
class Radio {
 public:
  explicit Radio(std::size_t rsus) : arrivals_(rsus) {}
  virtual ~Radio() = default;

  /// Adds a vehicle, or moves it. One that sends without having been placed is beside its RSU.
  virtual void place(std::uint64_t /*vehicle*/, Position /*position*/, Time /*now*/) {}
  virtual void remove(std::uint64_t /*vehicle*/, Time /*now*/) {}

  /// The bytes last only for the call.
  virtual void send(const Packet& packet, Time now) = 0;

  /// Runs on until `until`, or stops at the first delivery before that and gives true. The answer
  /// to that packet may then still be sent in time.
  virtual bool advance(Time /*until*/) { return false; }

  /// When to call `poll` for this RSU. A radio that decides in `advance` brings it forward, so that
  /// a host in real time wakes often enough to call that.
  virtual Time next_deadline(std::size_t rsu) const { return next_arrival(rsu); }
  /// When the first of the deliveries that have been decided is due.
  Time next_arrival(std::size_t rsu) const;
  /// The next packet to or from this RSU that has arrived by `now`. Call it until it gives nothing.
  std::optional<Delivery> poll(std::size_t rsu, Time now);
  const Drops& drops(std::size_t rsu) const { return arrivals_.at(rsu).drops; }
  /// For how long, in all, the air at this RSU has been busy. Zero if the radio cannot tell.
  virtual Duration busy(std::size_t /*rsu*/) const { return {}; }

 protected:
  /// Takes a copy of the bytes. Packets that are due together keep their order.
  void deliver(const Packet& packet, Time due);
  void drop(const Packet& packet, DropReason reason) {
    arrivals_.at(packet.rsu).drops.count(reason);
  }
  /// How many deliveries of this RSU have not been polled yet.
  std::size_t under_way(std::size_t rsu) const { return arrivals_.at(rsu).flights.size(); }

 private:
  struct Flight {
    Delivery delivery;
    std::uint64_t order;
    Bytes bytes;
  };
  struct Arrivals {
    std::vector<Flight> flights;  ///< A heap, with the next arrival first.
    Drops drops;
  };

  static bool arrives_later(const Flight& a, const Flight& b);

  std::vector<Arrivals> arrivals_;  ///< By RSU.
  std::uint64_t flights_made_ = 0;
  std::vector<Bytes> spare_buffers_;
  Bytes polled_;
};

}  // namespace cipherlane::radio
