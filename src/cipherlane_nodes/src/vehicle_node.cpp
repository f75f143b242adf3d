// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/nodes/vehicle_node.hpp"

#include <tf2/LinearMath/Transform.h>
#include <tf2/buffer_core.h>

#include <algorithm>
#include <cmath>
#include <rclcpp_components/register_node_macro.hpp>

#include "cipherlane/base/error.hpp"
#include "cipherlane/stations/factory.hpp"
#include "makers.hpp"
#include "motion.hpp"
#include "nav_msgs/msg/odometry.hpp"
#include "sensor_msgs/msg/nav_sat_fix.hpp"
#include "tf2_msgs/msg/tf_message.hpp"

namespace cipherlane::nodes {

using namespace std::chrono_literals;

namespace {

Duration stamp_of(const std_msgs::msg::Header& header) {
  return std::chrono::seconds(header.stamp.sec) + Duration(header.stamp.nanosec);
}

/// ROS 1 began a frame's name with a slash, which tf2 does not take.
std::string without_slash(const std::string& frame) {
  return frame.substr(frame.rfind('/', 0) == 0 ? 1 : 0);
}

}  // namespace

/// What /tf and /tf_static say. tf2_ros's listener would add two packages to the build, and fails
/// in a process whose nodes pass packets without DDS.
class VehicleNode::Transforms {
 public:
  explicit Transforms(VehicleNode& node)
      : moving_(listen(node, "/tf", false)), fixed_(listen(node, "/tf_static", true)) {}

  /// At the stamp if tf covers it, and else the latest: localisation lags behind odometry.
  std::optional<tf2::Transform> look_up(const std::string& to, const std::string& from,
                                        Duration stamp) {
    // The buffer would take no transform of a clock that has started again.
    if (stamp < std::exchange(last_stamp_, stamp) - kLeastReset) {
      buffer_.clear();
    }
    if (!buffer_._frameExists(to) || !buffer_._frameExists(from)) {
      return std::nullopt;  // `canTransform` would log that, each time.
    }
    for (const tf2::TimePoint time : {tf2::TimePoint(stamp), tf2::TimePointZero}) {
      if (buffer_.canTransform(to, from, time)) {
        const auto [move, turn] = buffer_.lookupTransform(to, from, time).transform;
        return tf2::Transform({turn.x, turn.y, turn.z, turn.w}, {move.x, move.y, move.z});
      }
    }
    return std::nullopt;
  }

 private:
  using Message = tf2_msgs::msg::TFMessage;
  static constexpr Duration kLeastReset = 500ms;

  rclcpp::SubscriptionBase::SharedPtr listen(VehicleNode& node, const std::string& topic,
                                             bool fixed) {
    rclcpp::QoS qos(100);
    rclcpp::SubscriptionOptions options;
    options.use_intra_process_comm = rclcpp::IntraProcessSetting::Disable;
    return node.create_subscription<Message>(
        topic, node.subscription_qos(topic, fixed ? qos.transient_local() : qos),
        [this, topic, fixed](const Message& message) {
          for (const auto& transform : message.transforms) {
            buffer_.setTransform(transform, topic, fixed);
          }
        },
        options);
  }

  tf2::BufferCore buffer_;
  Duration last_stamp_{};
  rclcpp::SubscriptionBase::SharedPtr moving_;
  rclcpp::SubscriptionBase::SharedPtr fixed_;
};

VehicleNode::VehicleNode(const rclcpp::NodeOptions& options)
    : StationNode("vehicle", options),
      name_(require_text("name", "The vehicle's name: one of the scenario's keys.guests")),
      map_frame_(without_slash(
          declare("map_frame", rclcpp::ParameterValue("map"),
                  "The coordinate frame into which tf brings positions, before offset is added")
              .get<std::string>())),
      advised_speed_(create_publisher<std_msgs::msg::Float64>(
          "advised_speed", publisher_qos("advised_speed", rclcpp::QoS(1)))) {
  dial_every_rsu();
  auto vehicle = stations::make_vehicle(settings(), name_, *this);
  input_.emplace(settings(), name_, *vehicle, *this);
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
      show_advice();
    });
  });
}

VehicleNode::~VehicleNode() = default;

void VehicleNode::advise(double speed_mps) {
  std_msgs::msg::Float64 message;
  message.data = speed_mps;
  advised_speed_->publish(message);
  advised_at_ = now();
}

void VehicleNode::not_advised(std::size_t rsu, const stations::NoAdvice& why) {
  unadvised_[rsu] = {now(), why};
}

stations::NoAdvice VehicleNode::why_no_advice() {
  stations::NoAdvice all;
  const auto add = [&](const std::string& cause, const std::string& public_cause) {
    const std::string joint = all.cause.empty() ? "" : "; ";
    all.cause += joint + cause;
    all.public_cause += joint + public_cause;
  };
  for (const auto& [rsu, latest] : unadvised_) {
    if (is_recent(latest.at) && !latest.why.cause.empty()) {
      const std::string at = "at RSU '" + settings().rsus[rsu].name + "', ";
      add(at + latest.why.cause, at + latest.why.public_cause);
    }
  }
  const auto say = [&](const std::string& cause) { add(cause, cause); };
  const std::vector<std::string>& on = settings().station(name_).applications;
  if (on.empty()) {
    say("advice comes from a TMC, and this run has none");
    return all;
  }
  if (all.cause.empty()) {
    say(input_->trouble().empty() ? "it is in range of no RSU" : "it is not reporting");
  }
  if (std::find(on.begin(), on.end(), "green_light") == on.end()) {
    say("applications.green_light is off");
  }
  return all;
}

bool VehicleNode::is_recent(Time round) {
  return now() - round < settings().period + kHealthPeriod;
}

void VehicleNode::show_advice() {
  std::string& shown = own_health_.notes["advice"];
  std::string told = "gets advice";
  if (advised_at_ && is_recent(*advised_at_)) {
    shown = "on advised_speed";
  } else {
    const stations::NoAdvice why = why_no_advice();
    shown = "none: " + (settings().public_topics ? why.public_cause : why.cause);
    told = "gets no advice: " + why.cause;
  }
  // Without input the log has said what is wrong.
  if (input_->trouble().empty() && std::exchange(logged_advice_, told) != told) {
    log(stations::Level::kInfo, name_ + " " + told);
  }
}

std::optional<stations::Sample> VehicleNode::sample_at(const std_msgs::msg::Header& header,
                                                       const geometry_msgs::msg::Point& position) {
  const std::string frame = without_slash(header.frame_id);
  tf2::Vector3 place(position.x, position.y, position.z);
  if (frame.empty()) {
    if (!std::exchange(told_of_no_frame_, true)) {
      log(stations::Level::kWarning,
          "the input has no frame_id, so its positions are taken to be in '" + map_frame_ + "'");
    }
  } else if (frame != map_frame_) {
    if (!transforms_) {
      transforms_ = std::make_unique<Transforms>(*this);
    }
    const auto transform = transforms_->look_up(map_frame_, frame, stamp_of(header));
    if (!transform) {
      ignore("input_no_transform", "tf has no transform from its frame '" + frame + "' to '" +
                                       map_frame_ + "'. Publish one, or set map_frame to '" +
                                       frame + "' to take its positions as they are");
      return std::nullopt;
    }
    place = *transform * place;
  }
  return stations::Sample{place.x(), place.y()};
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
    subscription_ =
        create_subscription<Message>(topic, subscription_qos(topic, rclcpp::QoS(1).best_effort()),
                                     [this](const Message& message) { take(message); });
    describe_input(std::string(rosidl_generator_traits::name<Message>()) + " on " +
                   subscription_->get_topic_name());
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
    if (const auto at = sample_at(odometry.header, odometry.pose.pose.position)) {
      const auto& velocity = odometry.twist.twist.linear;
      report({at->x + offset_.x,
              at->y + offset_.y,
              std::hypot(velocity.x, velocity.y, velocity.z),
              {},
              timed ? std::optional(to_seconds(stamp)) : std::nullopt});
    }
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
