// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "run.hpp"

#include <csignal>
#include <iostream>
#include <map>
#include <rclcpp/executors/single_threaded_executor.hpp>
#include <rclcpp/utilities.hpp>

#include "cipherlane/base/error.hpp"
#include "node.hpp"

namespace cipherlane::nodes {
namespace {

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
  executor.spin();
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
  bool started = false;
  int status = 0;
  try {
    const auto bridges = bridged_routes(rclcpp::init_and_remove_ros_arguments(argc, argv));
    started = true;
    spin(kind, bridges);
  } catch (const ConfigError& error) {
    status = fail(error, 2);
  } catch (const rclcpp::exceptions::RCLError& error) {
    // A signal takes the context away from under whichever call is using it.
    status = started && !rclcpp::ok() ? 0 : fail(error, 1);
  } catch (const std::exception& error) {
    status = fail(error, started ? 1 : 2);
  }
  rclcpp::shutdown();
  return status;
}

}  // namespace cipherlane::nodes
