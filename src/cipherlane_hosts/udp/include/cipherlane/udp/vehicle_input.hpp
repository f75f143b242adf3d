// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>

#include "cipherlane/stations/settings.hpp"
#include "cipherlane/stations/station.hpp"
#include "cipherlane/udp/sample_lines.hpp"

namespace cipherlane::udp {

/// Moves a lone vehicle by the lines that come on a descriptor, and logs why it does not report.
class VehicleInput {
 public:
  /// The arguments must outlive it. Throws ConfigError if `fd` is a file, which has no pace.
  VehicleInput(int fd, const stations::Settings& settings, std::string name,
               stations::FleetStation& vehicle, stations::Host& host);

  int fd() const { return fd_; }
  bool ended() const { return ended_; }
  const Drops& drops() const { return lines_.drops(); }

  /// Call it when `fd` is readable.
  void read();
  /// Call it now and then.
  void watch();

 private:
  void report(const stations::Sample& sample);
  void warn(const std::string& text);

  int fd_;
  const stations::Settings& settings_;
  std::string name_;
  stations::FleetStation& vehicle_;
  stations::Host& host_;
  SampleLines lines_;
  std::optional<Time> last_sample_;  ///< none while the vehicle does not report
  bool ended_ = false;
};

}  // namespace cipherlane::udp
