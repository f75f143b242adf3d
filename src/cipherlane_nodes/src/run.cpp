// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "run.hpp"

#include <csignal>
#include <iostream>
#include <map>
#include <rclcpp/executors/single_threaded_executor.hpp>
#include <rclcpp/utilities.hpp>
#include <thread>

#include "cipherlane/base/error.hpp"
#include "node.hpp"

namespace cipherlane::nodes {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

/// Shuts ROS down on a stop signal, which every thread must have blocked, or else on destruction.
///
/// rclcpp's own handler may do so while a node is being made, which can hang the process.
class Stopper {
 public:
  Stopper() = default;
  ~Stopper() {
    pthread_kill(thread_.native_handle(), SIGINT);
    thread_.join();
  }

 private:
  std::thread thread_{[] {
    const sigset_t signals = stop_signals();
    int number = 0;
    sigwait(&signals, &number);
    rclcpp::shutdown();
  }};
};

using RoutesByMode = std::map<std::string, std::vector<std::string>>;

RoutesByMode bridged_routes(const std::vector<std::string>& arguments) {
  RoutesByMode routes;
  for (std::size_t i = 1; i < arguments.size(); i += 2) {
    const std::string& flag = arguments[i];
    if ((flag != "--dial" && flag != "--listen") || i + 1 == arguments.size()) {
      throw ConfigError("unexpected argument '" + flag +
                        "': expected [--dial ROUTE | --listen ROUTE]... --ros-args ...");
    }
    routes[flag.substr(2)].push_back(arguments[i + 1]);
  }
  return routes;
}

void spin(std::string_view kind, const RoutesByMode& bridges) {
  const std::map<std::string_view, MakeNode*> makers = {
      {"vehicle", make_vehicle_node},   {"fleet", make_fleet_node},
      {"rsu", make_rsu_node},           {"tmc", make_tmc_node},
      {"udp_bridge", make_bridge_node}, {"recorder", make_recorder_node}};

  rclcpp::NodeOptions options;
  options.use_intra_process_comms(!bridges.empty());
  std::vector<std::shared_ptr<Node>> nodes = {makers.at(kind)(options)};
  for (const auto& [mode, routes] : bridges) {
    const std::string name = nodes.front()->get_name() + ("_udp_" + mode);
    options.arguments({"--ros-args", "-r", "__node:=" + name});
    options.parameter_overrides({{"mode", mode}, {"routes", routes}});
    nodes.push_back(make_bridge_node(options));
  }
  rclcpp::executors::SingleThreadedExecutor executor;
  for (const auto& node : nodes) {
    executor.add_node(node);
  }
  {
    const Stopper stopper;
    try {
      executor.spin();
    } catch (const rclcpp::exceptions::RCLError&) {
      // Shutting down takes the context away from under an executor that is about to wait.
      if (rclcpp::ok()) {
        throw;
      }
    }
  }
  for (const auto& node : nodes) {
    node->rethrow_failure();
  }
}

int fail(const std::exception& error, int status) {
  std::cerr << "error: " << error.what() << '\n';
  return status;
}

}  // namespace

int run(std::string_view kind, int argc, char** argv) {
  // A node must get to finish even when whatever read its log has gone.
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  bool started = false;
  int status = 0;
  try {
    rclcpp::init(argc, argv, rclcpp::InitOptions(), rclcpp::SignalHandlerOptions::None);
    const auto bridges = bridged_routes(rclcpp::remove_ros_arguments(argc, argv));
    started = true;
    spin(kind, bridges);
  } catch (const ConfigError& error) {
    status = fail(error, 2);
  } catch (const std::exception& error) {
    status = fail(error, started ? 1 : 2);
  }
  rclcpp::shutdown();
  return status;
}

}  // namespace cipherlane::nodes
