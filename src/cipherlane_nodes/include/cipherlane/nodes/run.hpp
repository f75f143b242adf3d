// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

namespace rclcpp {
class NodeOptions;
}

namespace cipherlane::nodes {

class Node;
using MakeNode = std::shared_ptr<Node>(const rclcpp::NodeOptions& options);

/// The whole of a node's executable. Returns its exit status: 2 for a bad configuration and 1 for
/// any other failure, each after one line on stderr.
///
/// `--dial ROUTE` and `--listen ROUTE`, each as often as needed, add a `udp_bridge` of that mode to
/// the process, and `--radio` adds an RSU's `radio`. Packets pass between these without DDS.
int run(MakeNode* make, int argc, char** argv);

/// The same for a node class of your own.
template <typename YourNode>
int run(int argc, char** argv) {
  return run(
      [](const rclcpp::NodeOptions& options) -> std::shared_ptr<Node> {
        return std::make_shared<YourNode>(options);
      },
      argc, argv);
}

}  // namespace cipherlane::nodes
