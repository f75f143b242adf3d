// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/nodes/node.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <rclcpp/expand_topic_or_service_name.hpp>

#include "bus_client.hpp"
#include "cipherlane/base/error.hpp"
#include "cipherlane/records/records.hpp"
#include "cipherlane/stations/losses.hpp"

namespace cipherlane::nodes {
namespace {

using diagnostic_msgs::msg::DiagnosticArray;
using diagnostic_msgs::msg::DiagnosticStatus;

rcl_interfaces::msg::ParameterDescriptor read_only(const std::string& description) {
  rcl_interfaces::msg::ParameterDescriptor descriptor;
  descriptor.description = description;
  descriptor.read_only = true;
  return descriptor;
}

void add_values(DiagnosticStatus& status, const std::string& prefix, const Counts& counts) {
  for (const auto& [name, count] : counts) {
    auto& pair = status.values.emplace_back();
    pair.key = prefix + name;
    pair.value = std::to_string(count);
  }
}

/// rclcpp does this by itself only for a publisher or subscription whose type it knows.
template <typename End>
rclcpp::QoS with_overrides(rclcpp::Node& node, const std::string& topic, const rclcpp::QoS& usual) {
  using Policy = rclcpp::QosPolicyKind;
  const rclcpp::QosOverridingOptions policies = {Policy::Depth, Policy::Durability, Policy::History,
                                                 Policy::Reliability};
  const std::string name = node.get_node_topics_interface()->resolve_topic_name(topic);
  try {
    return rclcpp::detail::declare_qos_parameters(policies, node, name, usual, End());
  } catch (const std::exception& error) {
    throw ConfigError("parameter 'qos_overrides." + name + "." + End::entity_type() +
                      "': " + error.what());
  }
}

/// Where a launched run that is going has its topics. Launch notes that beside the socket.
std::optional<std::string> launched_namespace(const stations::Settings& settings) {
  const auto socket = bus_of(settings);
  std::string name;
  if (socket && std::ifstream(socket->parent_path() / "namespace") >> name) {
    return name;
  }
  return std::nullopt;
}

}  // namespace

Node::Node(const std::string& name, const rclcpp::NodeOptions& options, Place place)
    : rclcpp::Node(name, options),
      settings_(stations::load_settings(
          require_text("scenario", "The resolved scenario: the scenario.yaml of a run's folder"))),
      run_prefix_(declare_run_prefix(place)),
      diagnostics_(create_publisher<DiagnosticArray>(
          "/diagnostics", publisher_qos("/diagnostics", rclcpp::QoS(10)))) {
  settings_.real_time = true;
}

std::string Node::declare_run_prefix(Place place) {
  std::filesystem::path own = get_namespace();
  if (place == Place::kInOwnNamespace || own.filename() == "cipherlane") {
    own = own.parent_path();
  }
  auto name = declare("run_namespace",
                      rclcpp::ParameterValue(launched_namespace(settings_).value_or(own.string())),
                      "The namespace that holds the run's topics, such as cipherlane/results")
                  .get<std::string>();
  try {
    rclcpp::expand_topic_or_service_name("cipherlane", get_name(), name);
  } catch (const std::invalid_argument&) {
    throw ConfigError("parameter 'run_namespace': '" + name +
                      "' is not a full namespace, such as / or /north");
  }
  return name == "/" ? "" : name;
}

void Node::rethrow_failure() {
  const std::lock_guard lock(mutex_);
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

Node::Finisher::Finisher(Node& node, std::function<void()> finish, std::function<void()> linger)
    : node_(node),
      finish_(std::move(finish)),
      linger_(std::move(linger)),
      handle_(node.get_node_base_interface()->get_context()->add_pre_shutdown_callback(
          [this] { run(); })) {}

Node::Finisher::~Finisher() {
  node_.get_node_base_interface()->get_context()->remove_pre_shutdown_callback(handle_);
  run();
}

void Node::Finisher::run() {
  if (const auto linger = std::exchange(linger_, nullptr)) {
    linger();
  }
  node_.guarded([this] {
    node_.finished_ = true;
    try {
      finish_();
    } catch (const std::exception& error) {
      RCLCPP_ERROR(node_.get_logger(), "could not finish: %s", error.what());
      node_.failure_ = std::current_exception();
    }
  });
}

rclcpp::ParameterValue Node::declare(const std::string& name,
                                     const rclcpp::ParameterValue& fallback,
                                     const std::string& description) {
  const auto& overrides = get_node_parameters_interface()->get_parameter_overrides();
  const auto given = overrides.find(name);
  if (given != overrides.end() && given->second.get_type() != fallback.get_type()) {
    throw ConfigError("parameter '" + name + "': " + rclcpp::to_string(given->second) +
                      " has type " + rclcpp::to_string(given->second.get_type()) + ", not " +
                      rclcpp::to_string(fallback.get_type()));
  }
  return declare_parameter(name, fallback, read_only(description));
}

std::string Node::require_text(const std::string& name, const std::string& description) {
  const auto& overrides = get_node_parameters_interface()->get_parameter_overrides();
  const auto given = overrides.find(name);
  if (given == overrides.end()) {
    throw ConfigError("parameter '" + name + "' is missing. " + description);
  }
  std::string text = rclcpp::to_string(given->second);
  const rclcpp::ParameterType type = given->second.get_type();
  if (type != rclcpp::PARAMETER_STRING && type != rclcpp::PARAMETER_INTEGER) {
    throw ConfigError("parameter '" + name + "': ROS read it as the " + rclcpp::to_string(type) +
                      " " + text + "; put it in quotes, as in -p " + name + ":='\"TEXT\"'");
  }
  declare_parameter(name, rclcpp::ParameterValue(text), read_only(description),
                    /*ignore_override=*/true);
  return text;
}

void Node::publish_health(const Health& health) {
  std::string dropping;
  for (const auto& [reason, count] : health.drops) {
    if (count > std::exchange(reported_drops_[reason], count) &&
        !stations::is_modelled_loss(settings_, reason)) {
      dropping += (dropping.empty() ? "dropping: " : ", ") + reason;
    }
  }
  std::string trouble = health.trouble;
  if (trouble.empty()) {
    trouble = health.waiting_for.empty() ? dropping : "waiting for " + health.waiting_for;
  }

  DiagnosticArray array;
  array.header.stamp = now();
  DiagnosticStatus& status = array.status.emplace_back();
  status.name = get_fully_qualified_name();
  status.hardware_id = "cipherlane";
  status.level = trouble.empty() ? DiagnosticStatus::OK : DiagnosticStatus::WARN;
  status.message = trouble.empty() ? "running" : trouble;
  add_values(status, "", health.counters);
  add_values(status, "dropped.", health.drops);
  for (const auto& [name, words] : health.notes) {
    auto& pair = status.values.emplace_back();
    pair.key = name;
    pair.value = words;
  }
  diagnostics_->publish(array);
}

rclcpp::QoS Node::publisher_qos(const std::string& topic, const rclcpp::QoS& usual) {
  return with_overrides<rclcpp::detail::PublisherQosParametersTraits>(*this, topic, usual);
}

rclcpp::QoS Node::subscription_qos(const std::string& topic, const rclcpp::QoS& usual) {
  return with_overrides<rclcpp::detail::SubscriptionQosParametersTraits>(*this, topic, usual);
}

rclcpp::GenericPublisher::SharedPtr Node::create_record_publisher(const records::Topic& topic) {
  const std::string name = in_run(topic.name);
  return create_generic_publisher(name, topic.type, publisher_qos(name, record_qos(topic)));
}

rclcpp::GenericSubscription::SharedPtr Node::create_record_subscription(
    const records::Topic& topic, const rclcpp::QoS& usual,
    std::function<void(std::shared_ptr<rclcpp::SerializedMessage>)> receive,
    const rclcpp::SubscriptionOptions& options) {
  const std::string name = in_run(topic.name);
  return create_generic_subscription(name, topic.type, subscription_qos(name, usual),
                                     std::move(receive), options);
}

void Node::subscribe_counting_losses(
    const std::function<void(const rclcpp::SubscriptionOptions&)>& subscribe) {
  rclcpp::SubscriptionOptions options;
  options.event_callbacks.message_lost_callback = [this](rclcpp::QOSMessageLostInfo& lost) {
    guarded([&] { dds_lost_ += lost.total_count_change; });
  };
  try {
    subscribe(options);
  } catch (const rclcpp::UnsupportedEventTypeException&) {
    subscribe(rclcpp::SubscriptionOptions());
  }
}

PacketPort::PacketPort(Node& node, std::string_view route, End end, std::function<void()> wake) {
  const std::string stem = node.in_run("/cipherlane/") + std::string(route);
  const std::string out = stem + (end == End::kDialer ? "/uplink" : "/downlink");
  const std::string in = stem + (end == End::kDialer ? "/downlink" : "/uplink");
  const rclcpp::QoS qos = packet_qos(node.settings());
  publisher_ = node.create_publisher<Fragment>(out, node.publisher_qos(out, qos));

  // The executor calls this with the first packet, and `drain` with those from this process.
  const auto deliver = [this, wake = std::move(wake)](std::unique_ptr<Fragment> fragment) {
    delivered_ = std::move(fragment);
    if (!draining_) {
      wake();
    }
  };
  node.subscribe_counting_losses([&](const rclcpp::SubscriptionOptions& options) {
    subscription_ =
        node.create_subscription<Fragment>(in, node.subscription_qos(in, qos), deliver, options);
  });
}

void PacketPort::send(std::uint64_t peer, ByteView packet) {
  auto fragment = std::make_unique<Fragment>();
  fragment->peer = peer;
  fragment->data.assign(packet.begin(), packet.end());
  publisher_->publish(std::move(fragment));
}

bool PacketPort::drain(Duration budget, const Handler& handle) {
  const auto give_way = std::chrono::steady_clock::now() + budget;
  const auto local = subscription_->get_intra_process_waitable();
  rclcpp::MessageInfo info;
  do {
    if (!delivered_ && local && local->is_ready(nullptr)) {
      auto data = local->take_data();
      draining_ = true;
      local->execute(data);
      draining_ = false;
    }
    if (const auto fragment = std::move(delivered_)) {
      handle(fragment->peer, fragment->data);
    } else if (subscription_->take(taken_, info)) {
      handle(taken_.peer, taken_.data);
    } else {
      return true;
    }
  } while (std::chrono::steady_clock::now() < give_way);
  return false;
}

rclcpp::QoS packet_qos(const stations::Settings& settings) {
  return rclcpp::QoS(settings.burst_packets).best_effort();
}

rclcpp::QoS record_qos(const records::Topic& topic) {
  rclcpp::QoS qos(kRecordDepth);
  return topic.latched ? qos.transient_local() : qos;
}

records::Topic record_topic(std::string_view name) {
  for (const auto& topic : records::kTopics) {
    if (topic.name == name) {
      return {std::string(topic.name), std::string(topic.type), topic.latched, topic.truth};
    }
  }
  throw std::logic_error("no record has the topic " + std::string(name));
}

ByteView view_of(const rclcpp::SerializedMessage& message) {
  return {message.get_rcl_serialized_message().buffer, message.size()};
}

rclcpp::SerializedMessage serialized(ByteView cdr) {
  rclcpp::SerializedMessage message(cdr.size());
  rcl_serialized_message_t& raw = message.get_rcl_serialized_message();
  std::copy(cdr.begin(), cdr.end(), raw.buffer);
  raw.buffer_length = cdr.size();
  return message;
}

std::uint64_t random_peer() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace cipherlane::nodes
