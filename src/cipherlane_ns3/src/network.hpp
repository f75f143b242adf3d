// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <ns3/nstime.h>
#include <ns3/packet.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "settings.hpp"

namespace adapter {

/// The number of an RSU or a vehicle. One that leaves and comes back gets a new number.
using Party = std::uint64_t;

inline constexpr Party kEveryVehicle = 0;
/// The receiver of background traffic.
inline constexpr Party kBackground = 1;
/// The receiver of a packet for a vehicle that is not there.
inline constexpr Party kNobody = 2;

inline constexpr double kVehicleHeightM = 1.5;

struct Point {
  double x = 0;
  double y = 0;
};

/// The first bytes of a packet inside ns-3. The rest are zeros, as only its size matters there.
struct Label {
  std::uint64_t id = 0;
  Party to = kBackground;

  ns3::Ptr<ns3::Packet> on_packet_of(std::uint32_t bytes) const {
    auto packet = ns3::Create<ns3::Packet>(reinterpret_cast<const std::uint8_t*>(this), kBytes);
    packet->AddPaddingAtEnd(std::max(bytes, kBytes) - kBytes);
    return packet;
  }

  static Label of(const ns3::Packet& packet) {
    Label label;
    packet.CopyData(reinterpret_cast<std::uint8_t*>(&label), kBytes);
    return label;
  }

  static constexpr std::uint32_t kBytes = 16;
};
static_assert(sizeof(Label) == Label::kBytes);

/// Learns what becomes of packets.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void heard(Label label, Party receiver) = 0;
  /// The packet grew stale in the sender's queue, or else that was full.
  virtual void unsent(Label label, bool stale) = 0;
};

/// One kind of radio. Each call takes effect at the simulator's present time.
class Network {
 public:
  virtual ~Network() = default;
  /// All RSUs are added before anything else.
  virtual void add_rsu(Party rsu, Point position, double range_m) = 0;
  /// Adds a vehicle, or moves it.
  virtual void place(Party vehicle, Point position) = 0;
  virtual void remove(Party vehicle) = 0;
  /// `from` is present. `bytes` is the size of a UDP payload.
  virtual void send(Party from, Label label, std::uint32_t bytes) = 0;
  /// For how long the channel has been in use at an RSU so far.
  virtual ns3::Time busy(Party rsu) const = 0;
};

std::unique_ptr<Network> make_wifi(const Settings& settings, Listener& listener);
std::unique_ptr<Network> make_lte(const Settings& settings, Listener& listener);

}  // namespace adapter
