// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/time.hpp"
#include "cipherlane/records/records.hpp"
#include "cipherlane/stations/station.hpp"

namespace cipherlane::stations {

struct Address {
  std::string host;
  std::uint16_t port = 0;
};

struct RsuSettings {
  std::string name;
  std::string slug;  ///< the name as it appears in topics and file names
};

enum class Role { kTmc, kRsu, kFleet, kVehicle, kSender, kReceiver };

/// Where a station is dialed.
struct Listener {
  Medium medium{};
  std::string route;  ///< "tmc" or "rsu/<slug>", which names its packet topics
  Address address;
};

/// One entry of the topology. cipherlane_scenario/topology.py lays them out.
struct StationSettings {
  std::string name;
  Role role{};
  std::string node;  ///< The ROS node that runs it, and its `role` in status records.
  std::optional<Listener> listens{};
  std::vector<std::size_t> dials{};  ///< Places in `Settings::stations`, by `Route::peer`.
  std::vector<std::string> reads{};
  std::vector<std::string> writes{};
  std::vector<std::string> applications{};
  std::string key_file{};
  bool decrypts = false;
  bool sends_signals = false;  ///< It is a fleet that also dials the TMC.
};

/// What the roles are built from. Hosts have no use for it.
struct RoleSettings;

/// A resolved scenario. Python has checked it and filled in every default, so there are none here.
struct Settings {
  std::string text;  ///< the file, in today's format
  std::uint64_t seed = 0;
  Duration period{};
  Duration deadline{};
  Duration join_ahead{};
  std::string transport;
  std::vector<RsuSettings> rsus;
  std::vector<StationSettings> stations;  ///< in starting order
  std::vector<std::string> topics;        ///< of the records that the scenario has a use for
  bool record_truth = false;
  bool record_fragments = false;
  std::size_t mtu = 0;
  /// The most packets that may reach one role at once: size queues and buffers from it.
  std::size_t burst_packets = 0;
  /// The receive buffer that the scenario's usual burst fills.
  std::size_t burst_bytes = 0;
  std::filesystem::path keys_dir;
  /// The modelled time of each kind of work, by the names in `kWorkNames`.
  std::map<std::string, Duration, std::less<>> costs;
  std::shared_ptr<const RoleSettings> roles;
  /// Starts the air between all RSUs and their vehicles.
  std::function<std::unique_ptr<radio::Radio>()> start_radio;
  /// The socket that joins the nodes of a launched run.
  std::optional<std::filesystem::path> bus;
  bool public_topics = false;  ///< ROS topics reach the network, so ground truth stays off them.
  /// The host's clock goes on from one start to the next, so the TMC notes which rounds it has had.
  bool real_time = false;
  /// A simulation's folder of throwaway keys for pseudonyms.
  std::optional<std::filesystem::path> key_pool;
  std::size_t threads = 1;  ///< That a simulation may keep busy.

  /// Throws ConfigError, listing the stations there are, if none has this name.
  const StationSettings& station(std::string_view name) const;
  /// Throws ConfigError, listing the RSUs there are, if none has this name.
  std::size_t rsu_index(std::string_view name) const;
};

/// Throws ConfigError, naming the file and the key, if the file is not a resolved scenario.
Settings load_settings(const std::filesystem::path& file);

}  // namespace cipherlane::stations
