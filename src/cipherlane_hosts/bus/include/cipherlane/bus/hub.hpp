// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cipherlane/base/drops.hpp"
#include "cipherlane/bus/connection.hpp"

namespace cipherlane::bus {

/// The middle of the bus: passes each frame on to the subscribers of its topic. A subscriber that
/// does not keep up loses frames, and holds nobody else up.
class Hub {
 public:
  /// The socket appears once it listens, for this user alone. Throws ConfigError if the path is
  /// taken.
  explicit Hub(std::filesystem::path socket);
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;
  /// Removes the socket.
  ~Hub();

  /// What to wait for before calling `serve` again.
  std::vector<pollfd> interests() const;
  /// Accepts clients, reads once from each, and hands every frame but subscriptions to `handle`
  /// too.
  void serve(const FrameHandler& handle);
  /// Queues a frame for its subscribers. May be called from `handle`.
  void publish(const Frame& frame);

  /// Shows every client the end of the bus. Go on serving until they have had their last word.
  void begin_closing();
  bool has_clients() const { return !clients_.empty(); }

  const Drops& drops() const { return drops_; }

 private:
  struct Client {
    Connection connection;
    std::set<std::string, std::less<>> topics;
  };

  void accept_clients();
  void receive_from(Client& client, const FrameHandler& handle);

  std::filesystem::path path_;
  net::Descriptor listener_;
  std::vector<Client> clients_;
  Drops drops_;
};

}  // namespace cipherlane::bus
