// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "cipherlane/radio/radio.hpp"

namespace cipherlane::stations {

/// Tells a radio which vehicle a packet is from or for, and where that vehicle is. No packet says
/// either, so only the vehicles' own station can.
class VehicleAir {
 public:
  explicit VehicleAir(radio::Radio& radio) : radio_(radio) {}

  /// No position means that the vehicle has gone.
  void move(std::string_view vehicle, std::optional<radio::Position> position, Time now);
  /// Takes the vehicles that have gone off the air, once their last packets have had time to leave.
  void sweep(Time now);

  void send_up(std::uint64_t vehicle, std::size_t rsu, ByteView packet, bool timed, Time now);
  /// A packet that is for none of the vehicles is counted in `drops`, and takes no airtime.
  void send_down(std::size_t rsu, ByteView packet, Time now, Drops& drops);

  /// Null if the vehicle has gone, or was never placed.
  const std::string* name_of(std::uint64_t vehicle) const;

 private:
  /// Vehicles, by RSU and link id.
  using Owners = std::unordered_map<std::uint64_t, std::uint64_t>;

  std::optional<std::uint64_t> owner_of(std::size_t rsu, std::uint32_t link) const;

  radio::Radio& radio_;
  std::unordered_map<std::uint64_t, std::string> names_;
  std::deque<std::pair<Time, std::uint64_t>> leaving_;
  /// A full table becomes the older one, so a link is forgotten only after a long silence.
  Owners owners_;
  Owners older_owners_;
};

}  // namespace cipherlane::stations
