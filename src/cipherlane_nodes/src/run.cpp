// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/nodes/run.hpp"

#include <csignal>
#include <iostream>
#include <map>
#include <rclcpp/executors/single_threaded_executor.hpp>
#include <rclcpp/utilities.hpp>
#include <thread>

#include "cipherlane/base/error.hpp"
#include "cipherlane/nodes/node.hpp"
#include "makers.hpp"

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

/// The nodes that share the process with the main one.
struct Companions {
  std::map<std::string, std::vector<std::string>> routes_by_bridge_mode;
  bool radio = false;
};

Companions parse_companions(bool is_rsu, const std::vector<std::string>& arguments) {
  Companions companions;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    if (flag == "--radio" && is_rsu) {
      companions.radio = true;
    } else if ((flag == "--dial" || flag == "--listen") && i + 1 < arguments.size()) {
      companions.routes_by_bridge_mode[flag.substr(2)].push_back(arguments[++i]);
    } else {
      throw ConfigError("unexpected argument '" + flag + "': expected " +
                        (is_rsu ? "[--radio] " : "") +
                        "[--dial ROUTE | --listen ROUTE]... --ros-args ...");
    }
  }
  return companions;
}

void spin(MakeNode* make_main, const Companions& companions) {
  rclcpp::NodeOptions options;
  options.use_intra_process_comms(companions.radio || !companions.routes_by_bridge_mode.empty());
  if (companions.radio) {
    options.parameter_overrides({{"external_radio", true}});
  }
  std::vector<std::shared_ptr<Node>> nodes = {make_main(options)};
  const auto add = [&](MakeNode* make, const std::string& suffix,
                       const std::vector<rclcpp::Parameter>& parameters) {
    options.arguments({"--ros-args", "-r", "__node:=" + (nodes.front()->get_name() + suffix)});
    options.parameter_overrides(parameters);
    nodes.push_back(make(options));
  };
  if (companions.radio) {
    add(make_radio_node, "_radio", {});
  }
  for (const auto& [mode, routes] : companions.routes_by_bridge_mode) {
    add(make_udp_bridge_node, "_udp_" + mode, {{"mode", mode}, {"routes", routes}});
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

int run(MakeNode* make, int argc, char** argv) {
  // A node must get to finish even when whatever read its log has gone.
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  bool started = false;
  int status = 0;
  try {
    rclcpp::init(argc, argv, rclcpp::InitOptions(), rclcpp::SignalHandlerOptions::None);
    const Companions companions =
        parse_companions(make == make_rsu_node, rclcpp::remove_ros_arguments(argc, argv));
    started = true;
    spin(make, companions);
  } catch (const ConfigError& error) {
    status = fail(error, 2);
  } catch (const std::exception& error) {
    status = fail(error, started ? 1 : 2);
  }
  rclcpp::shutdown();
  return status;
}

}  // namespace cipherlane::nodes
