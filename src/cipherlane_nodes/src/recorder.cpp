// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/recorder.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <rclcpp_components/register_node_macro.hpp>
#include <rosbag2_cpp/writer.hpp>
#include <rosbag2_storage/ros_helper.hpp>
#include <sstream>
#include <thread>

#include "bus_client.hpp"
#include "cipherlane/base/error.hpp"
#include "cipherlane/bus/hub.hpp"
#include "cipherlane/net/clock.hpp"
#include "cipherlane/nodes/node.hpp"
#include "cipherlane/stations/factory.hpp"
#include "makers.hpp"
#include "watcher.hpp"

namespace cipherlane::nodes {
namespace {

using namespace std::chrono_literals;

rclcpp::QoS qos_of(const records::Topic& topic, const stations::Settings& settings) {
  return topic.type == records::Fragment::kType ? packet_qos(settings) : record_qos(topic);
}

/// In the form that `ros2 bag play` reads from a bag.
std::string offered_qos(const rclcpp::QoS& qos) {
  const rmw_qos_profile_t& profile = qos.get_rmw_qos_profile();
  const char* const unset = "{sec: 0, nsec: 0}";
  std::ostringstream yaml;
  yaml << "- history: " << profile.history << "\n  depth: " << profile.depth
       << "\n  reliability: " << profile.reliability << "\n  durability: " << profile.durability
       << "\n  deadline: " << unset << "\n  lifespan: " << unset
       << "\n  liveliness: " << profile.liveliness << "\n  liveliness_lease_duration: " << unset
       << "\n  avoid_ros_namespace_conventions: false";
  return yaml.str();
}

/// Has no cache, so each record is in the write-ahead log when `append` returns, none is dropped,
/// and a full disk throws in the caller's thread. SQLite syncs only when it folds the log in.
class Rosbag final : public recording::BagSink {
 public:
  Rosbag(const std::filesystem::path& folder, const stations::Settings& settings)
      : folder_(folder), settings_(settings) {
    std::error_code unreadable;
    if (std::filesystem::exists(folder, unreadable)) {
      throw ConfigError("parameter 'bag': " + folder.string() +
                        " exists already, and a bag is never overwritten");
    }
    rosbag2_storage::StorageOptions options;
    options.uri = folder.string();
    options.storage_id = "sqlite3";
    options.storage_preset_profile = "resilient";
    options.max_cache_size = 0;
    try {
      writer_.open(options, {"cdr", "cdr"});
    } catch (const std::runtime_error& error) {
      throw ConfigError(std::string("parameter 'bag': ") + error.what());
    }
    recording::write_definitions(folder);
  }

  void create_topic(const records::Topic& topic) override {
    writer_.create_topic({topic.name, topic.type, "cdr", offered_qos(qos_of(topic, settings_))});
  }

  void append(std::string_view topic, Time time, ByteView cdr) override {
    auto message = std::make_shared<rosbag2_storage::SerializedBagMessage>();
    message->topic_name = topic;
    message->time_stamp = to_ns(time);
    message->serialized_data = rosbag2_storage::make_serialized_message(cdr.data(), cdr.size());
    try {
      writer_.write(message);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("cannot write " + folder_.string() + ": " + error.what() +
                               "; what was recorded before is kept");
    }
  }

  void close() { writer_.close(); }

 private:
  std::filesystem::path folder_;
  const stations::Settings& settings_;
  rosbag2_cpp::Writer writer_;
};

}  // namespace

/// Writes the records to a bag, and publishes the run's description and each round's metrics.
class Recorder final : public Node {
 public:
  explicit Recorder(const rclcpp::NodeOptions& options)
      : Node("recorder", options),
        info_(stations::make_run_info(settings(), "ros", rmw_get_implementation_identifier())),
        bag_(require_text("bag", "The folder of the bag, which must not exist yet"), settings()),
        recorder_(settings(), info_, bag_, net::unix_now()),
        run_(create_record_publisher(record_topic(records::RunInfo::kTopic))),
        metrics_(create_record_publisher(record_topic(records::RoundMetrics::kTopic))) {
    run_->publish(serialized(records::to_cdr(info_)));
    // The status comes first: a role that has matched the rest has then matched it too.
    std::vector<records::Topic> topics = recorder_.topics();
    std::partition(topics.begin(), topics.end(), [](const records::Topic& topic) {
      return topic.name == records::RoleStatus::kTopic;
    });
    if (const auto socket = bus_of(settings())) {
      hub_.emplace(*socket);
    }
    for (const records::Topic& topic : topics) {
      if (!hub_ || topic.type == records::Fragment::kType) {
        subscribe(topic);
      }
    }
    if (hub_) {
      hub_watcher_.emplace(*this, [this] { return serve_hub(); });
    }
    health_timer_ = create_wall_timer(kHealthPeriod, [this] { guarded([this] { report(); }); });
    finisher_.emplace(*this, [this] { finish(); }, [this] { outlast_roles(); });
  }

 private:
  /// Well inside the 5 s after which launch escalates.
  static constexpr std::chrono::seconds kLinger{2};

  struct Input {
    std::string topic;
    rclcpp::SubscriptionBase::SharedPtr subscription;
  };

  void subscribe(const records::Topic& topic) {
    const auto receive =
        [this, index = inputs_.size()](const std::shared_ptr<rclcpp::SerializedMessage>& message) {
          guarded([&] {
            write(inputs_[index], *message);
            drain(inputs_[index]);
          });
        };
    subscribe_counting_losses([&](const rclcpp::SubscriptionOptions& options) {
      inputs_.push_back(
          {topic.name, create_record_subscription(topic, qos_of(topic, settings()), receive, options)});
    });
  }

  void write(const Input& input, const rclcpp::SerializedMessage& message) {
    write({input.topic, net::unix_now(), view_of(message)});
  }

  void write(const bus::Frame& frame) {
    ++records_;
    for (const Bytes& metrics : recorder_.handle_record(frame.topic, frame.time, frame.payload)) {
      metrics_->publish(serialized(metrics));
    }
  }

  std::vector<pollfd> serve_hub() {
    std::vector<pollfd> interests;
    guarded([&] {
      hub_->serve([this](const bus::Frame& frame) { write(frame); });
      interests = hub_->interests();
    });
    return interests;
  }

  bool has_roles() {
    bool any = false;
    guarded([&] {
      any = hub_ ? hub_->has_clients() : inputs_.front().subscription->get_publisher_count() > 0;
    });
    return any;
  }

  void drain(const Input& input) {
    rclcpp::MessageInfo info;
    for (std::size_t i = 0; i < kRecordDepth && input.subscription->take_serialized(taken_, info);
         ++i) {
      write(input, taken_);
    }
  }

  void report() {
    Health health;
    health.counters["records"] = records_;
    health.drops[kDdsLost] = dds_lost();
    for (const auto& [reason, count] : recorder_.drops().all()) {
      health.drops[std::string(reason)] = count;
    }
    publish_health(health);
  }

  /// Ctrl-C reaches every process at once, so the recorder stays until the roles have left.
  void outlast_roles() {
    const auto give_up = std::chrono::steady_clock::now() + kLinger;
    while (has_roles() && std::chrono::steady_clock::now() < give_up) {
      std::this_thread::sleep_for(10ms);
    }
    // For the executor to write what it has just taken.
    std::this_thread::sleep_for(50ms);
  }

  void finish() {
    for (const Input& input : inputs_) {
      drain(input);
    }
    if (!hub_) {  // Otherwise launch knows how the run ended, and adds that.
      const records::RunEnd end = {records::RunEnd::STOPPED, "its recorder was told to stop"};
      bag_.append(records::RunEnd::kTopic, net::unix_now(), records::to_cdr(end));
    }
    bag_.close();
  }

  records::RunInfo info_;
  Rosbag bag_;
  recording::Recorder recorder_;
  rclcpp::GenericPublisher::SharedPtr run_;
  rclcpp::GenericPublisher::SharedPtr metrics_;
  std::vector<Input> inputs_;
  rclcpp::SerializedMessage taken_;
  std::uint64_t records_ = 0;
  rclcpp::TimerBase::SharedPtr health_timer_;
  std::optional<bus::Hub> hub_;
  std::optional<Watcher> hub_watcher_;
  std::optional<Finisher> finisher_;
};

std::shared_ptr<Node> make_recorder_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Recorder>(options);
}

}  // namespace cipherlane::nodes

#pragma GCC diagnostic ignored "-Wpedantic"  // The macro uses __COUNTER__.
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Recorder)
