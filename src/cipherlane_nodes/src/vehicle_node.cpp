// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/nodes/vehicle_node.hpp"

#include <cmath>
#include <rclcpp_components/register_node_macro.hpp>

#include "cipherlane/base/error.hpp"
#include "cipherlane/stations/factory.hpp"
#include "makers.hpp"
#include "motion.hpp"
#include "nav_msgs/msg/odometry.hpp"
#include "sensor_msgs/msg/nav_sat_fix.hpp"

namespace cipherlane::nodes {

using namespace std::chrono_literals;

VehicleNode::VehicleNode(const rclcpp::NodeOptions& options)
    : StationNode("vehicle", options),
      advised_speed_(create_publisher<std_msgs::msg::Float64>("advised_speed", rclcpp::QoS(1))) {
  const std::string name =
      require_text("name", "The vehicle's name: one of the scenario's keys.guests");
  dial_every_rsu();
  auto vehicle = stations::make_vehicle(settings(), name, *this);
  input_.emplace(settings(), name, *vehicle, *this);
  input_->out_of_range_hint = ". If that is wrong, check offset and origin";
  own_health_.trouble = input_->trouble();
  take_records(records::TrafficClock::kTopic, [to = vehicle.get()](ByteView cdr) {
    to->handle_record(records::TrafficClock::kTopic, cdr);
  });
  drive(std::move(vehicle));
  watch_timer_ = create_wall_timer(kHealthPeriod / 2, [this] {
    guarded([this] {
      input_->watch();
      own_health_.trouble = input_->trouble();
    });
  });
}

void VehicleNode::advise(double speed_mps) {
  std_msgs::msg::Float64 message;
  message.data = speed_mps;
  advised_speed_->publish(message);
}

void VehicleNode::report(const stations::Sample& sample) {
  if (!std::isfinite(sample.x) || !std::isfinite(sample.y) || !std::isfinite(sample.speed)) {
    ignore("input_not_finite", "its position or speed is not finite");
    return;
  }
  wake([&] {
    own_health_.trouble.clear();
    input_->take(sample);
  });
}

void VehicleNode::ignore(const std::string& reason, const std::string& cause) {
  guarded([&] {
    ++own_health_.drops[reason];
    input_->ignore(cause);
  });
}

/// One vehicle outside the scenario's traffic, moved by odometry or by GNSS fixes.
class Vehicle final : public VehicleNode {
 public:
  explicit Vehicle(const rclcpp::NodeOptions& options)
      : VehicleNode(options), simulated_(get_parameter("use_sim_time").as_bool()) {
    const auto type = declare("type", rclcpp::ParameterValue("odometry"),
                              "The input: odometry, or navsatfix for the topic fix")
                          .get<std::string>();
    offset_ = declare_pair("offset", "[x, y] in metres, added to each position").value_or(offset_);
    const auto origin = declare_pair("origin", "[latitude, longitude] of the map's (0, 0)");
    if (type == "odometry") {
      subscribe<Odometry>("odometry");
    } else if (type != "navsatfix") {
      throw ConfigError("parameter 'type': '" + type + "' is neither odometry nor navsatfix");
    } else if (!origin || !Geodetic{origin->x, origin->y}.valid()) {
      throw ConfigError("parameter 'origin': " + get_parameter("origin").value_to_string() +
                        " is not the [latitude, longitude] of the map's (0, 0), within 90 and 180 "
                        "degrees, which type navsatfix needs");
    } else {
      plane_.emplace(Geodetic{origin->x, origin->y});
      subscribe<NavSatFix>("fix");
    }
  }

 private:
  using Odometry = nav_msgs::msg::Odometry;
  using NavSatFix = sensor_msgs::msg::NavSatFix;

  std::optional<Point> declare_pair(const std::string& name, const std::string& description) {
    const rclcpp::ParameterValue value =
        declare(name, rclcpp::ParameterValue(std::vector<double>()), description);
    const auto& numbers = value.get<std::vector<double>>();
    if (numbers.empty()) {
      return std::nullopt;
    }
    if (numbers.size() != 2 || !std::isfinite(numbers[0]) || !std::isfinite(numbers[1])) {
      throw ConfigError("parameter '" + name + "': " + rclcpp::to_string(value) + " is not " +
                        description);
    }
    return Point{numbers[0], numbers[1]};
  }

  template <typename Message>
  void subscribe(const std::string& topic) {
    // Best effort and volatile is the one request that every publisher can meet.
    subscription_ = create_subscription<Message>(topic, rclcpp::QoS(1).best_effort(),
                                                 [this](const Message& message) { take(message); });
    describe_input(std::string(rosidl_generator_traits::name<Message>()) + " on " +
                   subscription_->get_topic_name());
  }

  static Duration stamp_of(const std_msgs::msg::Header& header) {
    return std::chrono::seconds(header.stamp.sec) + Duration(header.stamp.nanosec);
  }

  /// A paused simulator may go on publishing its last state, which is no news. A stamp that repeats
  /// only briefly comes from a coarse /clock, and is no fault.
  bool ignore_if_paused(Duration stamp) {
    if (std::exchange(last_stamp_, stamp) != stamp) {
      stamp_moved_at_ = now();
      return false;
    }
    if (now() - stamp_moved_at_ > kHealthPeriod) {
      ignore("input_paused", "its stamp stands still");
    }
    return true;
  }

  void take(const Odometry& odometry) {
    const Duration stamp = stamp_of(odometry.header);
    const bool timed = simulated_ && stamp != 0s;
    if (timed && ignore_if_paused(stamp)) {
      return;
    }
    const auto& position = odometry.pose.pose.position;
    const auto& velocity = odometry.twist.twist.linear;
    report({position.x + offset_.x,
            position.y + offset_.y,
            std::hypot(velocity.x, velocity.y, velocity.z),
            {},
            timed ? std::optional(to_seconds(stamp)) : std::nullopt});
  }

  void take(const NavSatFix& fix) {
    const Geodetic place{fix.latitude, fix.longitude};
    if (fix.status.status == sensor_msgs::msg::NavSatStatus::STATUS_NO_FIX || !place.valid()) {
      ignore("input_no_fix", "the receiver has no fix");
      return;
    }
    const std::optional<Point> position = plane_->project(place);
    if (!position) {
      ignore("input_off_the_map", "it is more than 500 km from origin");
      return;
    }
    // Speed is measured on the vehicle's own clock, which a simulator may run at any pace.
    Duration stamp = stamp_of(fix.header);
    if (stamp == 0s) {
      stamp = Duration(get_clock()->now().nanoseconds());
    }
    if (ignore_if_paused(stamp)) {
      return;
    }
    if (const std::optional<double> speed = speed_.add(stamp, *position)) {
      report({position->x + offset_.x, position->y + offset_.y, *speed, {}, to_seconds(stamp)});
    } else {
      ignore("input_no_speed", "a speed takes half a second of fixes, at most 5 s apart");
    }
  }

  bool simulated_;
  Point offset_;
  std::optional<LocalPlane> plane_;
  SpeedEstimator speed_;
  std::optional<Duration> last_stamp_;
  Time stamp_moved_at_;
  rclcpp::SubscriptionBase::SharedPtr subscription_;
};

std::shared_ptr<Node> make_vehicle_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Vehicle>(options);
}

}  // namespace cipherlane::nodes

#pragma GCC diagnostic ignored "-Wpedantic"  // The macro uses __COUNTER__.
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Vehicle)
