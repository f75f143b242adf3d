// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cipherlane/net/clock.hpp"
#include "cipherlane/nodes/node.hpp"
#include "cipherlane/records/records.hpp"
#include "cipherlane/stations/station.hpp"

namespace cipherlane::nodes {

class BusClient;
class Watcher;

/// Drives one station from the executor, and is its host.
///
/// Whatever wakes the node, it takes the packets that wait, then serves the station's deadline,
/// then sets its one timer to the next. Time is the system's. `use_sim_time` changes only stamps.
class StationNode : public Node, public stations::Host {
 public:
  ~StationNode() override;

  Time now() override { return net::unix_now(); }
  Stopwatch& stopwatch() override { return stopwatch_; }
  Time stamp(Time start, double time_s) override;
  void send(stations::Route route, ByteView packet) override;
  void record(std::string_view topic, ByteView cdr) override;
  void log(stations::Level level, std::string_view text) override;

 protected:
  /// `role` is vehicle, fleet, radio, rsu or tmc, and the node's default name.
  StationNode(const std::string& role, const rclcpp::NodeOptions& options);

  void listen(stations::Medium medium, std::string_view route);
  /// The order of the calls gives the station's peer numbers. An antenna speaks for many peers, and
  /// keeps their numbers.
  void dial(stations::Medium medium, std::string_view route);
  /// Dials all that the topology says the station does.
  void dial_all(const stations::StationSettings& station);
  void dial_every_rsu();

  /// Call it once from the constructor, after `listen` and `dial`.
  template <typename Station>
  Station* drive(std::unique_ptr<Station> station) {
    Station* const driven = station.get();
    start(std::move(station));
    return driven;
  }

  /// Runs `input`, which may call the station, and then does all that is due.
  template <typename Input>
  void wake(Input&& input) {
    guarded([&] {
      std::forward<Input>(input)();
      serve();
    });
  }

  /// Hands each serialized record of this topic to `handle`, under the lock. Call it before
  /// `drive`.
  void take_records(std::string_view topic, std::function<void(ByteView cdr)> handle);

  /// The node's own part of each status: `drops` to add, and a `trouble` and `notes` to show.
  /// Change it only under the lock.
  Health own_health_;

 private:
  enum class RecorderIs { kUnmatched, kProbed, kListening };

  void start(std::unique_ptr<stations::Station> station);
  void serve();
  bool take_packets();
  void arm(Time deadline);
  rclcpp::GenericPublisher* publisher_of(std::string_view topic);
  void find_recorder();
  void release_records();
  void publish_status(records::RoleStatus status);
  void send_status(const records::RoleStatus& status);
  void finish();

  const std::uint64_t peer_ = random_peer();
  net::ClockStopwatch stopwatch_;
  const bool guest_;
  std::map<Time, Time> stamps_;  ///< Of the latest rounds, by their start, under `use_sim_time`.
  bool waits_for_recorder_ = false;
  std::unique_ptr<BusClient> bus_;
  std::optional<stations::Medium> listens_on_;
  std::vector<stations::Medium> dials_on_;  ///< As `dialers_`.
  std::optional<PacketPort> listener_;
  std::deque<PacketPort> dialers_;
  std::vector<rclcpp::SubscriptionBase::SharedPtr> record_inputs_;

  /// Null for ground truth that the scenario does not record, or keeps off the topics.
  std::map<std::string, rclcpp::GenericPublisher::SharedPtr, std::less<>> publishers_;
  rclcpp::GenericPublisher::SharedPtr status_;
  std::optional<records::RoleStatus> last_status_;
  RecorderIs recorder_ = RecorderIs::kListening;
  std::vector<std::pair<rclcpp::GenericPublisher*, Bytes>> held_;
  rclcpp::TimerBase::SharedPtr recorder_timer_;

  std::unique_ptr<stations::Station> station_;
  std::optional<Time> armed_for_;
  rclcpp::TimerBase::SharedPtr timer_;
  std::unique_ptr<Watcher> bus_watcher_;
  std::optional<Finisher> finisher_;
};

}  // namespace cipherlane::nodes
