// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/recorder.hpp"

#include <algorithm>
#include <ament_index_cpp/get_package_share_directory.hpp>
#include <filesystem>
#include <fstream>
#include <optional>
#include <rclcpp_components/register_node_macro.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "bus_client.hpp"
#include "cipherlane/base/error.hpp"
#include "cipherlane/bus/hub.hpp"
#include "cipherlane/net/clock.hpp"
#include "cipherlane/nodes/node.hpp"
#include "cipherlane/recording/bag_writer.hpp"
#include "cipherlane/recording/definitions.hpp"
#include "cipherlane/stations/factory.hpp"
#include "makers.hpp"
#include "watcher.hpp"

namespace cipherlane::nodes {
namespace {

using namespace std::chrono_literals;

rclcpp::QoS qos_of(const records::Topic& topic, const stations::Settings& settings) {
  return topic.type == records::Fragment::kType ? packet_qos(settings) : record_qos(topic);
}

std::string read_installed_msg(const std::string& package, const std::string& name) {
  const std::filesystem::path share = ament_index_cpp::get_package_share_directory(package);
  const std::filesystem::path path = share / "msg" / (name + ".msg");
  std::ostringstream text;
  if (const std::ifstream file(path); file) {
    text << file.rdbuf();
    return text.str();
  }
  throw std::runtime_error("cannot read " + path.string());
}

recording::BagWriter open_bag(const std::string& folder) {
  try {
    return recording::BagWriter(folder);
  } catch (const ConfigError& error) {
    throw ConfigError(std::string("parameter 'bag': ") + error.what());
  }
}

}  // namespace

/// Writes the records to a bag, and publishes the run's description and each round's metrics.
class Recorder final : public Node {
 public:
  explicit Recorder(const rclcpp::NodeOptions& options)
      : Node("recorder", options),
        info_(stations::make_run_info(settings(), "ros", rmw_get_implementation_identifier())),
        bag_(open_bag(require_text("bag", "The folder of the bag, which must not exist yet"))),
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
    if (get_parameter("use_sim_time").as_bool()) {
      copy("/clock", "rosgraph_msgs/msg/Clock", rclcpp::ClockQoS());
    }
    // A guest's input says where it is, so it is ground truth.
    if (settings().record_truth && settings().stations.back().role == stations::Role::kVehicle) {
      guests_timer_ = create_wall_timer(100ms, [this] { guarded([this] { find_guests(); }); });
    }
    bag_.commit();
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

  /// The bag has the topic's usual name, whatever the namespace.
  void subscribe(const records::Topic& topic) {
    const auto receive =
        [this, index = inputs_.size()](const std::shared_ptr<rclcpp::SerializedMessage>& message) {
          guarded([&] {
            write(inputs_[index], *message);
            drain(inputs_[index]);
            bag_.commit();
          });
        };
    subscribe_counting_losses([&](const rclcpp::SubscriptionOptions& options) {
      inputs_.push_back({topic.name, create_record_subscription(topic, qos_of(topic, settings()),
                                                                receive, options)});
    });
  }

  /// Only guests publish advisories. Their input is all that they take from outside the run.
  void find_guests() {
    for (const auto& guest : get_publishers_info_by_topic(in_run(records::Advisory::kTopic))) {
      for (const auto& [topic, types] : subscriptions_of(guest)) {
        if (copied_.count(topic) == 0) {
          for (const auto& reader : get_subscriptions_info_by_topic(topic)) {
            if (reader.node_name() == guest.node_name() &&
                reader.node_namespace() == guest.node_namespace()) {
              copy(topic, reader.topic_type(), reader.qos_profile());
            }
          }
        }
      }
    }
  }

  std::map<std::string, std::vector<std::string>> subscriptions_of(
      const rclcpp::TopicEndpointInfo& node) {
    try {
      return get_node_graph_interface()->get_subscriber_names_and_types_by_node(
          node.node_name(), node.node_namespace());
    } catch (const std::exception&) {
      return {};  // Discovery has yet to name the node, or it has just gone.
    }
  }

  /// Records a topic of other software under its own name. `asked` is what its reader asks for.
  void copy(const std::string& name, const std::string& type, const rclcpp::QoS& asked) {
    const std::string package = type.substr(0, type.find('/'));
    const bool reserved = std::any_of(records::kTopics.begin(), records::kTopics.end(),
                                      [&](const records::Topic& own) { return own.name == name; });
    if (!copied_.insert(name).second || reserved || package == "cipherlane_msgs" ||
        package == "rcl_interfaces") {
      return;
    }
    const auto receive = [this, name](const std::shared_ptr<rclcpp::SerializedMessage>& message) {
      guarded([&] { bag_.append(name, net::unix_now(), view_of(*message)); });
    };
    const auto qos =
        rclcpp::QoS(kRecordDepth).reliability(asked.reliability()).durability(asked.durability());
    std::string definition;
    try {
      definition = recording::full_definition(type, read_installed_msg);
      copies_.push_back(create_generic_subscription(name, type, qos, receive));
    } catch (const std::exception& error) {
      RCLCPP_WARN(get_logger(), "the bag will lack %s, as its type %s is not installed here: %s",
                  name.c_str(), type.c_str(), error.what());
      return;
    }
    const bool latched = asked.durability() == rclcpp::DurabilityPolicy::TransientLocal;
    bag_.create_topic({name, type, latched}, definition);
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
      bag_.commit();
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
    bag_.commit();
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
  recording::BagWriter bag_;
  recording::Recorder recorder_;
  rclcpp::GenericPublisher::SharedPtr run_;
  rclcpp::GenericPublisher::SharedPtr metrics_;
  std::vector<Input> inputs_;
  std::set<std::string> copied_;  ///< The topics that `copy` has been given.
  std::vector<rclcpp::SubscriptionBase::SharedPtr> copies_;
  rclcpp::TimerBase::SharedPtr guests_timer_;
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
