// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <cipherlane/nodes/run.hpp>
#include <cipherlane/nodes/vehicle_node.hpp>
#include <cmath>
#include <nav_msgs/msg/odometry.hpp>
#include <std_msgs/msg/u_int8.hpp>

namespace {

/// A vehicle that also reports how fast its wipers go, so that the TMC can tell where it rains.
///
/// The base class has the keys, the links, the rounds and the encryption. This only gives it
/// samples.
class WiperVehicle : public cipherlane::nodes::VehicleNode {
 public:
  explicit WiperVehicle(const rclcpp::NodeOptions& options) : VehicleNode(options) {
    const rclcpp::QoS any_publisher = rclcpp::QoS(1).best_effort();
    wipers_ = create_subscription<std_msgs::msg::UInt8>(
        "wipers", any_publisher,
        [this](const std_msgs::msg::UInt8& level) { level_ = level.data; });
    odometry_ = create_subscription<nav_msgs::msg::Odometry>(
        "odometry", any_publisher, [this](const nav_msgs::msg::Odometry& now) { move(now); });
    describe_input(odometry_->get_topic_name());
  }

 private:
  void move(const nav_msgs::msg::Odometry& odometry) {
    if (auto sample = sample_at(odometry.header, odometry.pose.pose.position)) {
      sample->speed = std::hypot(odometry.twist.twist.linear.x, odometry.twist.twist.linear.y);
      sample->fields = {level_};  // your own `reporting.fields`, in the scenario's order
      report(*sample);
    }
  }

  std::uint32_t level_ = 0;
  rclcpp::SubscriptionBase::SharedPtr wipers_;
  rclcpp::SubscriptionBase::SharedPtr odometry_;
};

}  // namespace

int main(int argc, char** argv) { return cipherlane::nodes::run<WiperVehicle>(argc, argv); }
