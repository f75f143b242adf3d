// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <rclcpp/node.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/records/topic.hpp"
#include "cipherlane/stations/settings.hpp"
#include "cipherlane_msgs/msg/fragment.hpp"
#include "diagnostic_msgs/msg/diagnostic_array.hpp"

namespace cipherlane::nodes {

using Counts = std::map<std::string, std::uint64_t>;

/// What a node says about itself on /diagnostics. Counts are totals.
struct Health {
  std::string waiting_for;  ///< empty once the node is ready
  std::string trouble;      ///< what else keeps the node from its work; it is shown first
  Counts counters;
  Counts drops;
  std::map<std::string, std::string> notes;  ///< values that are words
};

/// What all of Cipherlane's nodes share: the scenario, parameters, diagnostics and an orderly end.
///
/// Callbacks are in the default callback group, so no two run at once under any executor. The lock
/// in `guarded` is for the threads that are not the executor's.
class Node : public rclcpp::Node {
 public:
  /// Throws what went wrong outside the executor, if anything did. Call it after spinning.
  void rethrow_failure();

 protected:
  /// Runs a node's last words once: just before the context shuts down, while publishing still
  /// works, or else on destruction. Make it the last member, so that it is the first to go.
  class Finisher {
   public:
    /// `linger`, if given, comes first and without the lock: the node's callbacks still run.
    Finisher(Node& node, std::function<void()> finish, std::function<void()> linger = nullptr);
    ~Finisher();
    Finisher(const Finisher&) = delete;
    Finisher& operator=(const Finisher&) = delete;

   private:
    void run();

    Node& node_;
    std::function<void()> finish_;
    std::function<void()> linger_;
    rclcpp::PreShutdownCallbackHandle handle_;
  };

  /// The reason under which messages that the middleware reports lost are counted.
  static constexpr const char* kDdsLost = "dds_lost";
  static constexpr std::chrono::milliseconds kHealthPeriod{500};

  /// A guest has a namespace of its own, inside that of its run.
  enum class Place { kInRun, kInOwnNamespace };

  Node(const std::string& name, const rclcpp::NodeOptions& options, Place place = Place::kInRun);

  const stations::Settings& settings() const { return settings_; }

  /// Declares a read-only parameter of the type of `fallback`.
  rclcpp::ParameterValue declare(const std::string& name, const rclcpp::ParameterValue& fallback,
                                 const std::string& description);
  /// Declares a read-only string that must be given. A whole number is taken as its digits.
  std::string require_text(const std::string& name, const std::string& description);

  /// Runs `work` under the node's lock, unless the node has finished.
  template <typename Work>
  void guarded(Work&& work) {
    const std::lock_guard lock(mutex_);
    if (!finished_) {
      std::forward<Work>(work)();
    }
  }

  /// Warns while the node is not ready, and when its drops have grown since the last call, unless
  /// they are those of a radio or backhaul that the scenario asked for.
  void publish_health(const Health& health);
  std::uint64_t dds_lost() const { return dds_lost_; }

  /// Puts a topic such as /cipherlane/results into the run's namespace.
  std::string in_run(std::string_view topic) const { return run_prefix_ + std::string(topic); }
  /// These declare the topic's `qos_overrides` parameters, and apply them to `usual`.
  rclcpp::QoS publisher_qos(const std::string& topic, const rclcpp::QoS& usual);
  rclcpp::QoS subscription_qos(const std::string& topic, const rclcpp::QoS& usual);

  /// `topic` has its usual name, and is put into the run's namespace.
  rclcpp::GenericPublisher::SharedPtr create_record_publisher(const records::Topic& topic);
  rclcpp::GenericSubscription::SharedPtr create_record_subscription(
      const records::Topic& topic, const rclcpp::QoS& usual,
      std::function<void(std::shared_ptr<rclcpp::SerializedMessage>)> receive,
      const rclcpp::SubscriptionOptions& options = rclcpp::SubscriptionOptions());
  /// Calls `subscribe` with options that count lost messages, or without if the RMW cannot.
  void subscribe_counting_losses(
      const std::function<void(const rclcpp::SubscriptionOptions&)>& subscribe);

 private:
  friend class PacketPort;

  std::string declare_run_prefix(Place place);

  stations::Settings settings_;
  std::string run_prefix_;  ///< The run's namespace, or nothing for the root.
  std::mutex mutex_;
  bool finished_ = false;
  std::exception_ptr failure_;
  std::uint64_t dds_lost_ = 0;
  Counts reported_drops_;
  rclcpp::Publisher<diagnostic_msgs::msg::DiagnosticArray>::SharedPtr diagnostics_;
};

/// A route is the way to one listener: "rsu/<slug>" or "tmc".
inline constexpr std::string_view kTmcRoute = "tmc";
inline std::string route_to(const stations::RsuSettings& rsu) { return "rsu/" + rsu.slug; }
/// From a radio on to its RSU.
inline std::string antenna_of(const stations::RsuSettings& rsu) {
  return route_to(rsu) + "/antenna";
}

/// One end of a route's two packet topics.
class PacketPort {
 public:
  /// A dialer publishes on the uplink and hears the downlink; a listener does the reverse.
  enum class End { kDialer, kListener };
  using Handler = std::function<void(std::uint64_t peer, ByteView packet)>;

  /// How long to drain before the process's other nodes, such as a bridge, get their turn.
  static constexpr Duration kTurn = std::chrono::milliseconds(2);

  /// The executor calls `wake` when packets wait, and `wake` must call `drain`.
  PacketPort(Node& node, std::string_view route, End end, std::function<void()> wake);
  PacketPort(const PacketPort&) = delete;
  PacketPort& operator=(const PacketPort&) = delete;

  void send(std::uint64_t peer, ByteView packet);
  /// Hands over the packets that wait, which costs far less than a turn of the executor for each.
  /// Returns false if `budget` ran out first; `wake` is then called again. Call it only from the
  /// node's callbacks.
  bool drain(Duration budget, const Handler& handle);

 private:
  using Fragment = cipherlane_msgs::msg::Fragment;

  bool draining_ = false;
  std::unique_ptr<Fragment> delivered_;
  Fragment taken_;
  rclcpp::Publisher<Fragment>::SharedPtr publisher_;
  rclcpp::Subscription<Fragment>::SharedPtr subscription_;
};

/// Best effort, as a radio is, and deep enough for the scenario's largest burst.
rclcpp::QoS packet_qos(const stations::Settings& settings);
inline constexpr std::size_t kRecordDepth = 1000;
rclcpp::QoS record_qos(const records::Topic& topic);
/// One of `records::kTopics`.
records::Topic record_topic(std::string_view name);

ByteView view_of(const rclcpp::SerializedMessage& message);
rclcpp::SerializedMessage serialized(ByteView cdr);
/// An address on the packet topics that no other node has.
std::uint64_t random_peer();

}  // namespace cipherlane::nodes
