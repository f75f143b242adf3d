// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <rclcpp_components/register_node_macro.hpp>

#include "cipherlane/net/clock.hpp"
#include "cipherlane/stations/factory.hpp"
#include "nav_msgs/msg/odometry.hpp"
#include "node.hpp"

namespace cipherlane::nodes {

using namespace std::chrono_literals;
using stations::Medium;
using stations::Route;

/// Drives one station from the executor, and is its host.
///
/// Whatever wakes the node, it takes the packets that wait, then serves the station's deadline,
/// then sets its one timer to the next. Time is the system's, whatever `use_sim_time` says.
class StationNode : public Node, public stations::Host {
 public:
  Time now() override { return net::unix_now(); }
  Stopwatch& stopwatch() override { return stopwatch_; }

  void send(Route route, ByteView packet) override {
    if (route.medium == listens_on_) {
      listener_->send(route.peer, packet);
    } else if (route.medium == Medium::kAntenna) {
      dialers_.front().send(route.peer, packet);
    } else {
      dialers_.at(route.peer).send(peer_, packet);
    }
  }

  void record(std::string_view topic, ByteView cdr) override {
    if (topic == records::RoleStatus::kTopic) {
      publish_status(records::from_cdr<records::RoleStatus>(cdr).value());
      return;
    }
    const auto found = publishers_.find(topic);
    if (found == publishers_.end()) {
      if (record_topic(topic).truth && !settings().record_truth) {
        return;
      }
      throw std::logic_error("this role has no publisher for " + std::string(topic));
    }
    if (recorder_ == RecorderIs::kListening || held_.size() == kRecordDepth) {
      found->second->publish(serialized(cdr));
    } else {
      held_.emplace_back(found->second.get(), cdr.to_bytes());
    }
  }

  void log(stations::Level level, std::string_view text) override {
    const std::string line(text);
    if (level == stations::Level::kInfo) {
      RCLCPP_INFO(get_logger(), "%s", line.c_str());
    } else {
      RCLCPP_WARN(get_logger(), "%s", line.c_str());
    }
  }

 protected:
  /// `topics` are those that the station records on, other than its status.
  StationNode(const std::string& name, const rclcpp::NodeOptions& options,
              std::initializer_list<std::string_view> topics)
      : Node(name, options) {
    const bool waits =
        declare("wait_for_recorder", rclcpp::ParameterValue(false),
                "Hold records back, and show as not ready, until a recorder is subscribed")
            .get<bool>();
    for (const std::string_view topic_name : topics) {
      const records::Topic topic = record_topic(topic_name);
      if (!topic.truth || settings().record_truth) {
        publishers_[topic.name] = create_record_publisher(topic);
      }
    }
    status_ = create_record_publisher(record_topic(records::RoleStatus::kTopic));
    if (waits) {
      recorder_ = RecorderIs::kUnmatched;
      recorder_timer_ = create_wall_timer(20ms, [this] { guarded([this] { find_recorder(); }); });
    }
  }

  void listen(Medium medium, std::string_view route) {
    listens_on_ = medium;
    listener_.emplace(*this, route, PacketPort::End::kListener, [this] { wake(); });
  }

  /// The order of the calls gives the station's peer numbers. An antenna speaks for many peers, and
  /// keeps their numbers.
  void dial(Medium medium, std::string_view route) {
    dials_on_ = medium;
    dialers_.emplace_back(*this, route, PacketPort::End::kDialer, [this] { wake(); });
  }

  void dial_every_rsu() {
    for (const auto& rsu : settings().rsus) {
      dial(Medium::kAir, route_to(rsu));
    }
  }

  /// The constructor's last call, after `listen` and `dial`.
  template <typename Station>
  Station* drive(std::unique_ptr<Station> station) {
    Station* const driven = station.get();
    station_ = std::move(station);
    timer_ = create_wall_timer(0ns, [this] {
      armed_for_.reset();
      wake();
    });
    finisher_.emplace(*this, [this] { finish(); });
    return driven;
  }

  /// Runs `input`, which may call the station, and then does all that is due.
  template <typename Input>
  void wake(Input&& input) {
    guarded([&] {
      std::forward<Input>(input)();
      const bool due = station_->next_deadline() <= now();
      const bool drained = take_packets(due ? kPatience : PacketPort::kTurn);
      if (due || (drained && station_->next_deadline() <= now())) {
        station_->handle_timeout();
      }
      arm(station_->next_deadline());
    });
  }

 private:
  /// How long a deadline waits for a backlog of packets: a flood must not hold it off for ever.
  static constexpr Duration kPatience = 20ms;

  enum class RecorderIs { kUnmatched, kProbed, kListening };

  void wake() {
    wake([] {});
  }

  /// Whether it took them all. Each port has the whole budget.
  bool take_packets(Duration budget) {
    bool drained = true;
    if (listener_) {
      drained &= listener_->drain(budget, [this](std::uint64_t peer, ByteView packet) {
        station_->handle_packet({*listens_on_, peer}, packet);
      });
    }
    for (std::size_t index = 0; index < dialers_.size(); ++index) {
      drained &= dialers_[index].drain(budget, [this, index](std::uint64_t peer, ByteView packet) {
        if (dials_on_ == Medium::kAntenna) {
          station_->handle_packet({dials_on_, peer}, packet);
        } else if (peer == peer_) {
          station_->handle_packet({dials_on_, index}, packet);
        }
      });
    }
    return drained;
  }

  /// Setting the timer costs a turn of the executor, so one that would fire early is left alone.
  void arm(Time deadline) {
    if (armed_for_ && *armed_for_ <= deadline) {
      return;
    }
    // The timer runs on the steady clock. The cap bounds the harm when the system's is stepped.
    const Time start = now();
    armed_for_ = std::clamp(deadline, start, start + kHealthPeriod);
    std::int64_t old_period = 0;
    const rcl_ret_t result = rcl_timer_exchange_period(timer_->get_timer_handle().get(),
                                                       (*armed_for_ - start).count(), &old_period);
    if (result != RCL_RET_OK) {
      rclcpp::exceptions::throw_from_rcl_error(result, "could not set the timer");
    }
    timer_->reset();
  }

  /// A publisher may match a subscription that does not know of it yet, and what it sends until
  /// then can be lost. So a match is confirmed by having a status acknowledged. That speaks for the
  /// other topics too: discovery keeps its order, the status publisher is made last, and the
  /// recorder subscribes to the status first.
  void find_recorder() {
    if (recorder_ == RecorderIs::kUnmatched) {
      const auto matched = [](const auto& entry) {
        return entry.second->get_subscription_count() > 0;
      };
      if (last_status_ && std::all_of(publishers_.begin(), publishers_.end(), matched)) {
        recorder_ = RecorderIs::kProbed;
        publish_status(*last_status_);
      }
    } else if (status_->wait_for_all_acked(0ns)) {
      recorder_timer_->cancel();
      release_records();
      publish_status(*last_status_);
    }
  }

  void release_records() {
    recorder_ = RecorderIs::kListening;
    for (const auto& [publisher, cdr] : std::exchange(held_, {})) {
      publisher->publish(serialized(cdr));
    }
  }

  void publish_status(records::RoleStatus status) {
    last_status_ = status;
    Health health;
    if (recorder_ != RecorderIs::kListening) {
      health.waiting_for = "a recorder";
      status.ready = false;
    } else if (!status.ready) {
      health.waiting_for = "a link to the TMC";
    }
    if (dds_lost() > 0) {
      status.drops.push_back({kDdsLost, dds_lost()});
    }
    status_->publish(serialized(records::to_cdr(status)));

    for (const auto& counter : status.counters) {
      health.counters[counter.name] = counter.value;
    }
    for (const auto& drop : status.drops) {
      health.drops[drop.name] = drop.value;
    }
    publish_health(health);
  }

  void finish() {
    release_records();
    station_->finish();
    status_->wait_for_all_acked(300ms);
  }

  const std::uint64_t peer_ = random_peer();
  net::ClockStopwatch stopwatch_;
  std::optional<Medium> listens_on_;
  Medium dials_on_ = Medium::kAir;
  std::optional<PacketPort> listener_;
  std::deque<PacketPort> dialers_;

  std::map<std::string, rclcpp::GenericPublisher::SharedPtr, std::less<>> publishers_;
  rclcpp::GenericPublisher::SharedPtr status_;
  std::optional<records::RoleStatus> last_status_;
  RecorderIs recorder_ = RecorderIs::kListening;
  std::vector<std::pair<rclcpp::GenericPublisher*, Bytes>> held_;
  rclcpp::TimerBase::SharedPtr recorder_timer_;

  std::unique_ptr<stations::Station> station_;
  std::optional<Time> armed_for_;
  rclcpp::TimerBase::SharedPtr timer_;
  std::optional<Finisher> finisher_;
};

/// One vehicle outside the scenario's traffic, moved by its odometry.
class Vehicle final : public StationNode {
 public:
  explicit Vehicle(const rclcpp::NodeOptions& options)
      : StationNode("vehicle", options,
                    {records::ReportsSent::kTopic, records::ReportsTruth::kTopic,
                     records::LinkEvent::kTopic, records::Advisory::kTopic}),
        name_(require_text("name", "The vehicle's name: one of the scenario's keys.guests")) {
    dial_every_rsu();
    // Best effort and volatile is the one request that every publisher can meet.
    odometry_ = create_subscription<nav_msgs::msg::Odometry>(
        "odometry", rclcpp::QoS(1).best_effort(),
        [this](const nav_msgs::msg::Odometry& odometry) { wake([&] { move(odometry); }); });
    vehicle_ = drive(stations::make_vehicle(settings(), name_, *this));
  }

 private:
  void move(const nav_msgs::msg::Odometry& odometry) {
    const auto& position = odometry.pose.pose.position;
    const auto& velocity = odometry.twist.twist.linear;
    const stations::Sample sample{position.x, position.y,
                                  std::hypot(velocity.x, velocity.y, velocity.z)};
    if (std::isfinite(sample.x) && std::isfinite(sample.y) && std::isfinite(sample.speed)) {
      vehicle_->handle_sample(name_, sample);
    } else {
      RCLCPP_WARN_ONCE(get_logger(), "ignoring odometry whose position or speed is not finite");
    }
  }

  std::string name_;
  stations::FleetStation* vehicle_ = nullptr;
  rclcpp::SubscriptionBase::SharedPtr odometry_;
};

/// Every vehicle of the scenario's traffic.
class Fleet final : public StationNode {
 public:
  explicit Fleet(const rclcpp::NodeOptions& options)
      : StationNode("fleet", options,
                    {records::ReportsSent::kTopic, records::ReportsTruth::kTopic,
                     records::LinkEvent::kTopic}) {
    dial_every_rsu();
    const records::Topic topic = record_topic(records::TrafficFrame::kTopic);
    frames_ = create_generic_subscription(
        topic.name, topic.type, record_qos(topic),
        [this](const std::shared_ptr<rclcpp::SerializedMessage>& frame) {
          wake([&] { fleet_->handle_frame(view_of(*frame)); });
        });
    fleet_ = drive(stations::make_fleet(settings(), *this));
  }

 private:
  stations::FleetStation* fleet_ = nullptr;
  rclcpp::SubscriptionBase::SharedPtr frames_;
};

/// The channel between one RSU and its vehicles.
class Radio final : public StationNode {
 public:
  explicit Radio(const rclcpp::NodeOptions& options) : StationNode("radio", options, {}) {
    const std::size_t index =
        settings().rsu_index(require_text("name", "The name in the scenario of the radio's RSU"));
    listen(Medium::kAir, route_to(settings().rsus[index]));
    dial(Medium::kAntenna, antenna_of(settings().rsus[index]));
    drive(stations::make_radio(settings(), index, *this));
  }
};

class Rsu final : public StationNode {
 public:
  explicit Rsu(const rclcpp::NodeOptions& options)
      : StationNode("rsu", options, {records::RsuRound::kTopic, records::LinkEvent::kTopic}) {
    const std::size_t index =
        settings().rsu_index(require_text("name", "The RSU's name in the scenario"));
    const stations::RsuSettings& rsu = settings().rsus[index];
    const bool external =
        declare("external_radio", rclcpp::ParameterValue(false),
                "Leave the channel to a radio node, and hear vehicles on the antenna topics")
            .get<bool>();
    listen(Medium::kAir, external ? antenna_of(rsu) : route_to(rsu));
    dial(Medium::kBackhaul, kTmcRoute);
    drive((external ? stations::make_bare_rsu : stations::make_rsu)(settings(), index, *this));
  }
};

class Tmc final : public StationNode {
 public:
  explicit Tmc(const rclcpp::NodeOptions& options)
      : StationNode(
            "tmc", options,
            {records::ZoneResults::kTopic, records::SumTruth::kTopic, records::LinkEvent::kTopic}) {
    listen(Medium::kBackhaul, kTmcRoute);
    drive(stations::make_tmc(settings(), *this));
  }
};

std::shared_ptr<Node> make_vehicle_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Vehicle>(options);
}
std::shared_ptr<Node> make_fleet_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Fleet>(options);
}
std::shared_ptr<Node> make_radio_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Radio>(options);
}
std::shared_ptr<Node> make_rsu_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Rsu>(options);
}
std::shared_ptr<Node> make_tmc_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<Tmc>(options);
}

}  // namespace cipherlane::nodes

#pragma GCC diagnostic ignored "-Wpedantic"  // The macro uses __COUNTER__.
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Vehicle)
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Fleet)
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Radio)
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Rsu)
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::Tmc)
