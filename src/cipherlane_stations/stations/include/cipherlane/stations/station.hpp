// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/radio/radio.hpp"

namespace cipherlane::stations {

/// Vehicles dial RSUs over the air. RSUs dial the TMC over the backhaul, as does a fleet that sends
/// signal phases. Only a radio has an antenna: its side towards the RSU, on which peers keep their
/// numbers.
enum class Medium { kAir, kBackhaul, kAntenna };

/// Where a packet came from or goes to.
///
/// At the dialing end `peer` is the other end's place in `StationSettings::dials`. At the
/// listening end it is whatever number the host has given to the sender's address.
struct Route {
  Medium medium = Medium::kAir;
  std::uint64_t peer = 0;
  Duration within{};  ///< As in `radio::Packet`, for a radio at the vehicles.
};

/// The peer to which a listener sends a broadcast. Its host gives each dialer one copy.
inline constexpr std::uint64_t kEveryPeer = radio::kEveryVehicle;

enum class Level { kInfo, kWarning };

/// Why a guest gets no advice.
struct NoAdvice {
  std::string cause;
  std::string public_cause;  ///< The same, but it does not tell where the guest is.
};

/// What a runtime lends to a station: time, packets, a way to the recorder and a log.
/// A host never calls its station from inside one of these functions.
class Host {
 public:
  virtual ~Host() = default;

  /// Moves on while the station works: by the clock, or by the modelled cost of the work.
  virtual Time now() = 0;
  virtual void send(Route route, ByteView packet) = 0;
  /// `cdr` is one serialized message of the type that belongs to `topic`.
  virtual void record(std::string_view topic, ByteView cdr) = 0;
  virtual void log(Level level, std::string_view text) = 0;
  virtual Stopwatch& stopwatch() = 0;

  /// The `header.stamp` of the records of the round that starts at `start`, when the traffic's time
  /// is `time_s`, or NaN if that is not known. Nothing is timed by it. `message_filters` joins
  /// records by their stamps, so the same arguments must give the same stamp in every station.
  virtual Time stamp(Time start, double /*time_s*/) { return start; }

  /// The work that follows is done by the vehicle with this number. A simulation gives each vehicle
  /// a processor of its own, so that they do not queue for one. Numbers are small and reused.
  virtual void switch_processor(std::uint32_t /*vehicle*/) {}
  /// The advised speed for a guest vehicle's own stack, once a round while there is one.
  virtual void advise(double /*speed_mps*/) {}
  /// In each round in which a guest is in range of this RSU, and has no advice from it.
  virtual void not_advised(std::size_t /*rsu*/, const NoAdvice& /*why*/) {}
  /// Whether time is virtual. Such a host calls `Station::look_ahead`, and is never late.
  virtual bool simulated() const { return false; }

  // Only a radio on the vehicles' side, which stands between a fleet and its runtime, takes these.

  /// The packets that follow are this vehicle's.
  virtual void switch_sender(std::string_view /*vehicle*/) {}
  /// Where a vehicle is from now on. No position means that it has gone.
  virtual void moved(std::string_view /*vehicle*/, std::optional<radio::Position> /*position*/) {}
};

/// One role, or a fleet of them, in the form that every runtime drives.
///
/// Call it from one thread at a time. `next_deadline` may change with every other call.
class Station {
 public:
  virtual ~Station() = default;

  virtual void handle_packet(Route route, ByteView packet) = 0;
  /// Call it when `next_deadline` has come. Calling it early is harmless.
  virtual void handle_timeout() = 0;
  virtual Time next_deadline() const = 0;
  /// Takes a serialized record of one of the topics that its settings say it `reads`.
  virtual void handle_record(std::string_view /*topic*/, ByteView /*cdr*/) {}
  /// A simulation promises that nothing will reach the station before `horizon`. The station may
  /// work out what its radio does until then, and gives true if that has moved its deadline.
  virtual bool look_ahead(Time /*horizon*/) { return false; }
  /// Records the final counters. The last call.
  virtual void finish() = 0;
};

/// One vehicle's motion, in metres and m/s.
struct Sample {
  double x = 0;
  double y = 0;
  double speed = 0;
  /// A value for each of the user's own `reporting.fields`, in steps and in their order.
  std::vector<std::uint32_t> fields{};
  /// Its stamp in seconds, if a simulator's clock gave it. Braking is then timed by that.
  std::optional<double> time_s{};
};

/// A station whose vehicles are driven by traffic.
class FleetStation : public Station {
 public:
  void handle_record(std::string_view /*topic*/, ByteView cdr) override { handle_frame(cdr); }
  /// Takes a record of the traffic, and uses it in the round that it names.
  virtual void handle_frame(ByteView cdr) = 0;
  /// Takes the latest motion of a live vehicle, and uses it until it is replaced or stale.
  virtual void handle_sample(std::string_view vehicle, const Sample& sample) = 0;
  /// Takes a broadcast of the RSU `site`, for the one vehicle that a radio says has heard it.
  virtual void handle_broadcast(std::size_t site, ByteView packet, std::string_view /*heard_by*/) {
    handle_packet({Medium::kAir, site}, packet);
  }
};

}  // namespace cipherlane::stations
