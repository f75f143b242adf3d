// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/nodes/station_node.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "bus_client.hpp"
#include "cipherlane/net/catch_up.hpp"
#include "watcher.hpp"

namespace cipherlane::nodes {
namespace {

using namespace std::chrono_literals;
using stations::Medium;
using stations::Route;

bool topics_stay_on_this_machine() {
  const char* const value = std::getenv("ROS_LOCALHOST_ONLY");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

StationNode::StationNode(const std::string& role, const rclcpp::NodeOptions& options)
    : Node(role, options, role == "vehicle" ? Place::kInOwnNamespace : Place::kInRun),
      guest_(role == "vehicle") {
  waits_for_recorder_ =
      declare("wait_for_recorder", rclcpp::ParameterValue(false),
              "Hold records back, and show as not ready, until a recorder is subscribed")
          .get<bool>();
  // Topics are advertised before the station starts, so that discovery loses no record. No others
  // are, since every endpoint slows the start of every process in the domain.
  for (const stations::StationSettings& station : settings().stations) {
    for (const std::string& topic : station.writes) {
      if (station.node == role && topic != records::RoleStatus::kTopic) {
        publisher_of(topic);
      }
    }
  }
  status_ = create_record_publisher(record_topic(records::RoleStatus::kTopic));
  if (const auto socket = bus_of(settings())) {
    bus_ = std::make_unique<BusClient>(*socket);
  } else if (waits_for_recorder_) {
    recorder_ = RecorderIs::kUnmatched;
    recorder_timer_ = create_wall_timer(20ms, [this] { guarded([this] { find_recorder(); }); });
  }
}

StationNode::~StationNode() = default;

/// Traffic that follows /clock has its time on that, which all stations then agree on. But a round
/// may have no traffic, and a guest may follow /clock in a run whose traffic does not.
Time StationNode::stamp(Time start, double time_s) {
  constexpr std::size_t kRoundsKept = 1000;
  if (!get_clock()->ros_time_is_active()) {
    return start;
  }
  const Duration clock(get_clock()->now().nanoseconds());
  const bool of_clock = time_s >= 0 && std::abs(to_seconds(clock) - time_s) < (guest_ ? 1 : 30);
  const Time stamp =
      stamps_.try_emplace(start, of_clock ? from_seconds(time_s) : clock).first->second;
  if (stamps_.size() > kRoundsKept) {
    stamps_.erase(stamps_.begin());
  }
  return stamp;
}

void StationNode::send(Route route, ByteView packet) {
  if (route.medium == listens_on_) {
    listener_->send(route.peer, packet);
  } else if (route.medium == Medium::kAntenna) {
    dialers_.front().send(route.peer, packet);
  } else {
    dialers_.at(route.peer).send(peer_, packet);
  }
}

void StationNode::record(std::string_view topic, ByteView cdr) {
  if (topic == records::RoleStatus::kTopic) {
    publish_status(records::from_cdr<records::RoleStatus>(cdr).value());
    return;
  }
  if (bus_) {
    bus_->send({topic, now(), cdr});
  }
  rclcpp::GenericPublisher* const publisher = publisher_of(topic);
  if (publisher == nullptr) {
    return;
  }
  if (recorder_ == RecorderIs::kListening || held_.size() == kRecordDepth) {
    publisher->publish(serialized(cdr));
  } else {
    held_.emplace_back(publisher, cdr.to_bytes());
  }
}

void StationNode::log(stations::Level level, std::string_view text) {
  const std::string line(text);
  if (level == stations::Level::kInfo) {
    RCLCPP_INFO(get_logger(), "%s", line.c_str());
  } else {
    RCLCPP_WARN(get_logger(), "%s", line.c_str());
  }
}

void StationNode::listen(Medium medium, std::string_view route) {
  listens_on_ = medium;
  listener_.emplace(*this, route, PacketPort::End::kListener, [this] { wake([] {}); });
}

void StationNode::dial(Medium medium, std::string_view route) {
  dials_on_.push_back(medium);
  dialers_.emplace_back(*this, route, PacketPort::End::kDialer, [this] { wake([] {}); });
}

void StationNode::dial_every_rsu() {
  for (const stations::RsuSettings& rsu : settings().rsus) {
    dial(Medium::kAir, route_to(rsu));
  }
}

void StationNode::dial_all(const stations::StationSettings& station) {
  for (const std::size_t dialed : station.dials) {
    const stations::Listener& listener = settings().stations[dialed].listens.value();
    dial(listener.medium, listener.route);
  }
}

void StationNode::take_records(std::string_view topic, std::function<void(ByteView)> handle) {
  const records::Topic input = record_topic(topic);
  const bool from_users = topic == records::SpeedAdvice::kTopic;
  if (!bus_ && topic == records::SignalPhases::kTopic && !topics_stay_on_this_machine()) {
    // The fleet would vouch to the TMC for whatever anyone on the network published.
    log(stations::Level::kWarning,
        "there will be no green-light advice: outside a launched run the signal phases come as a "
        "topic, which the fleet takes only with ROS_LOCALHOST_ONLY=1");
    return;
  }
  if (bus_) {
    bus_->subscribe(topic, [this, handle](ByteView cdr) {
      handle(cdr);
      arm(station_->next_deadline());
    });
    if (!from_users) {
      return;
    }
    // What any node publishes goes round by the bus, and so into the bag.
    handle = [this](ByteView cdr) { bus_->send({records::SpeedAdvice::kTopic, now(), cdr}); };
  }
  record_inputs_.push_back(create_record_subscription(
      input, record_qos(input),
      [this, handle = std::move(handle)](const std::shared_ptr<rclcpp::SerializedMessage>& cdr) {
        wake([&] { handle(view_of(*cdr)); });
      }));
}

void StationNode::start(std::unique_ptr<stations::Station> station) {
  station_ = std::move(station);
  timer_ = create_wall_timer(0ns, [this] { wake([this] { armed_for_.reset(); }); });
  if (bus_) {
    bus_watcher_ = std::make_unique<Watcher>(*this, [this] {
      std::vector<pollfd> interests;
      guarded([&] { interests = bus_->serve(); });
      return interests;
    });
  }
  finisher_.emplace(*this, [this] { finish(); });
}

void StationNode::serve() {
  const bool due = station_->next_deadline() <= now();
  if (due) {
    net::catch_up([this] { return !take_packets(); });
  }
  if (due || (take_packets() && station_->next_deadline() <= now())) {
    station_->handle_timeout();
  }
  arm(station_->next_deadline());
}

/// Whether it took them all. Each port has a turn.
bool StationNode::take_packets() {
  bool drained = true;
  if (listener_) {
    drained &= listener_->drain(PacketPort::kTurn, [this](std::uint64_t peer, ByteView packet) {
      station_->handle_packet({*listens_on_, peer}, packet);
    });
  }
  for (std::size_t index = 0; index < dialers_.size(); ++index) {
    drained &= dialers_[index].drain(PacketPort::kTurn,
                                     [this, index](std::uint64_t peer, ByteView packet) {
                                       if (dials_on_[index] == Medium::kAntenna) {
                                         station_->handle_packet({Medium::kAntenna, peer}, packet);
                                       } else if (peer == peer_ || peer == stations::kEveryPeer) {
                                         station_->handle_packet({dials_on_[index], index}, packet);
                                       }
                                     });
  }
  return drained;
}

/// Setting the timer costs a turn of the executor, so one that would fire early is left alone.
void StationNode::arm(Time deadline) {
  if (armed_for_ && *armed_for_ <= deadline) {
    return;
  }
  // The timer runs on the steady clock. The cap bounds the harm when the system's is stepped.
  const Time from = now();
  armed_for_ = std::clamp(deadline, from, from + kHealthPeriod);
  std::int64_t old_period = 0;
  const rcl_ret_t result = rcl_timer_exchange_period(timer_->get_timer_handle().get(),
                                                     (*armed_for_ - from).count(), &old_period);
  if (result != RCL_RET_OK) {
    rclcpp::exceptions::throw_from_rcl_error(result, "could not set the timer");
  }
  timer_->reset();
}

/// A topic that the topology does not list is advertised at its first record, which discovery
/// may then lose.
rclcpp::GenericPublisher* StationNode::publisher_of(std::string_view topic) {
  auto found = publishers_.find(topic);
  if (found == publishers_.end()) {
    const records::Topic known = record_topic(topic);
    const bool wanted = !known.truth || (settings().record_truth && !settings().public_topics);
    found = publishers_.emplace(topic, wanted ? create_record_publisher(known) : nullptr).first;
  }
  return found->second.get();
}

/// A publisher may match a subscription that does not know of it yet, and what it sends until then
/// can be lost. So a match is confirmed by having a status acknowledged. That speaks for the other
/// topics too: discovery keeps its order, the status publisher is made last, and the recorder
/// subscribes to the status first.
void StationNode::find_recorder() {
  if (recorder_ == RecorderIs::kUnmatched) {
    const auto matched = [](const auto& entry) {
      return !entry.second || entry.second->get_subscription_count() > 0;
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

void StationNode::release_records() {
  recorder_ = RecorderIs::kListening;
  for (const auto& [publisher, cdr] : std::exchange(held_, {})) {
    publisher->publish(serialized(cdr));
  }
}

void StationNode::publish_status(records::RoleStatus status) {
  // The radio of a fleet or a guest has a status for each RSU, and none of them is the node's.
  if (status.role == "radio" && !listener_) {
    send_status(status);
    return;
  }
  last_status_ = status;
  Health health;
  health.trouble = own_health_.trouble;
  health.notes = own_health_.notes;
  if (bus_ ? waits_for_recorder_ && !bus_->connected() : recorder_ != RecorderIs::kListening) {
    health.waiting_for = "a recorder";
    status.ready = false;
  } else if (!status.ready) {
    health.waiting_for = status.role == "rsu" ? "a link to the TMC" : "a link to an RSU";
  }
  if (dds_lost() > 0) {
    status.drops.push_back({kDdsLost, dds_lost()});
  }
  for (const auto& [reason, count] : own_health_.drops) {
    status.drops.push_back({reason, count});
  }
  if (bus_ && bus_->dropped() > 0) {
    status.drops.push_back({std::string(bus::BusDrop::kFull), bus_->dropped()});
  }
  send_status(status);

  for (const auto& counter : status.counters) {
    health.counters[counter.name] = counter.value;
  }
  for (const auto& drop : status.drops) {
    health.drops[drop.name] = drop.value;
  }
  publish_health(health);
}

void StationNode::send_status(const records::RoleStatus& status) {
  const Bytes cdr = records::to_cdr(status);
  status_->publish(serialized(cdr));
  if (bus_) {
    bus_->send({records::RoleStatus::kTopic, now(), cdr});
  }
}

void StationNode::finish() {
  release_records();
  station_->finish();
  if (bus_) {
    bus_->finish();
  }
  status_->wait_for_all_acked(300ms);
}

}  // namespace cipherlane::nodes
