// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cipherlane/bus/connection.hpp"
#include "cipherlane/net/address_check.hpp"
#include "cipherlane/net/clock.hpp"
#include "cipherlane/net/peers.hpp"
#include "cipherlane/net/udp_socket.hpp"
#include "cipherlane/process/waiter.hpp"
#include "cipherlane/recording/fragment_tap.hpp"
#include "cipherlane/stations/settings.hpp"
#include "cipherlane/stations/station.hpp"
#include "cipherlane/udp/drop_report.hpp"
#include "cipherlane/udp/vehicle_input.hpp"

namespace cipherlane::udp {

/// Drives one station on real sockets and the real clock, in the calling thread.
class UdpHost final : public stations::Host {
 public:
  /// Opens the sockets. Throws ConfigError if an address cannot be used.
  UdpHost(const stations::Settings& settings, const stations::StationSettings& station,
          bus::Connection bus);

  /// Runs the station until a signal comes, the bus ends or a guest's `input` does, and then
  /// finishes it.
  void run(stations::Station& station, process::Waiter& waiter, VehicleInput* input = nullptr);

  Time now() override { return net::unix_now(); }
  void send(stations::Route route, ByteView packet) override;
  void record(std::string_view topic, ByteView cdr) override;
  void log(stations::Level level, std::string_view text) override;
  Stopwatch& stopwatch() override { return stopwatch_; }
  void switch_processor(std::uint32_t /*vehicle*/) override { flush_if_stale(); }
  /// Prints "advised_speed 8.30".
  void advise(double speed_mps) override;

 private:
  /// Gives whether more packets may be waiting.
  bool read_batch(stations::Station& station, std::size_t socket);
  void hand_over(stations::Station& station, stations::Route route, ByteView packet);
  void flush_if_stale();
  void flush_sockets();
  void record_drops(const VehicleInput* input);
  void flush_bus_for_good(process::Waiter& waiter);

  std::optional<stations::Medium> listens_on_;
  std::vector<stations::Medium> dials_on_;  ///< by `Route::peer`
  std::size_t burst_packets_;
  std::vector<net::UdpSocket> sockets_;  ///< those that dial, then the one that listens, if any
  Time oldest_unsent_ = kNever;
  net::Peers peers_;
  net::AddressCheck address_check_;
  bus::Connection bus_;
  std::optional<recording::FragmentTap> tap_;
  net::ClockStopwatch stopwatch_;
  Drops drops_;
  DropReport drop_report_;
};

}  // namespace cipherlane::udp
