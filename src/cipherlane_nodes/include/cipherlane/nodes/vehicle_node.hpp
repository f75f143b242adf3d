// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cipherlane/nodes/station_node.hpp"
#include "cipherlane/stations/guest.hpp"
#include "geometry_msgs/msg/point.hpp"
#include "std_msgs/msg/float64.hpp"
#include "std_msgs/msg/header.hpp"

namespace cipherlane::nodes {

/// One guest of a scenario, all but its input: derive from it, subscribe to what you have, and call
/// `report` from the callback.
///
/// It joins the RSUs in range, sends the latest sample in each round, and publishes
/// `advised_speed`, or says why there is none. When samples stop it stops reporting and says so,
/// until they come again.
class VehicleNode : public StationNode {
 public:
  ~VehicleNode() override;

  void advise(double speed_mps) override;
  void not_advised(std::size_t rsu, const stations::NoAdvice& why) override;

 protected:
  /// Declares the parameters `scenario`, `run_namespace`, `name`, `map_frame` and
  /// `wait_for_recorder`.
  explicit VehicleNode(const rclcpp::NodeOptions& options);

  /// A sample at this position, which tf brings into `map_frame` from the frame that `header`
  /// names. Without a transform there is none, and the node says why.
  std::optional<stations::Sample> sample_at(const std_msgs::msg::Header& header,
                                            const geometry_msgs::msg::Point& position);
  /// Takes the vehicle's motion in the scenario's frame. It serves until the next, or for
  /// `reporting.stale_after_s` of real time.
  void report(const stations::Sample& sample);
  /// For a message that gives no sample. It is counted as `dropped.<reason>`, and `cause` is shown
  /// if the vehicle goes without samples.
  void ignore(const std::string& reason, const std::string& cause);
  /// Names the input in the log and in diagnostics. Call it from the constructor.
  void describe_input(std::string description) { input_->source = std::move(description); }

 private:
  class Transforms;

  struct Unadvised {
    Time at;
    stations::NoAdvice why;
  };

  stations::NoAdvice why_no_advice();
  bool is_recent(Time round);
  void show_advice();

  std::string name_;
  std::string map_frame_;
  bool told_of_no_frame_ = false;
  std::unique_ptr<Transforms> transforms_;  ///< From the first input that needs them.
  std::optional<stations::GuestInput> input_;
  std::optional<Time> advised_at_;
  std::map<std::size_t, Unadvised> unadvised_;  ///< By RSU.
  std::string logged_advice_;
  rclcpp::Publisher<std_msgs::msg::Float64>::SharedPtr advised_speed_;
  rclcpp::TimerBase::SharedPtr watch_timer_;
};

}  // namespace cipherlane::nodes
