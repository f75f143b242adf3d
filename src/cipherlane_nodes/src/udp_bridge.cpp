// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <rclcpp_components/register_node_macro.hpp>
#include <set>
#include <system_error>
#include <thread>

#include "cipherlane/base/error.hpp"
#include "cipherlane/net/address_check.hpp"
#include "cipherlane/net/clock.hpp"
#include "cipherlane/net/peers.hpp"
#include "cipherlane/net/udp_socket.hpp"
#include "cipherlane/nodes/node.hpp"
#include "makers.hpp"

namespace cipherlane::nodes {
namespace {

/// A thread that reports which sockets can be read, since an executor cannot wait on them.
class SocketWatcher {
 public:
  explicit SocketWatcher(std::function<void(int fd)> readable) : readable_(std::move(readable)) {
    watch(stop_.get());
    thread_ = std::thread([this] { run(); });
  }
  ~SocketWatcher() {
    ::eventfd_write(stop_.get(), 1);
    thread_.join();
  }

  /// Until the descriptor is closed.
  void watch(int fd) {
    epoll_event event{};
    event.events = EPOLLIN;
    event.data.fd = fd;
    if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot wait on a socket");
    }
  }

 private:
  void run() {
    std::array<epoll_event, 16> events{};
    for (;;) {
      const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), -1);
      for (int i = 0; i < count; ++i) {
        if (events[i].data.fd == stop_.get()) {
          return;
        }
        readable_(events[i].data.fd);
      }
    }
  }

  std::function<void(int)> readable_;
  net::Descriptor epoll_{::epoll_create1(EPOLL_CLOEXEC)};
  net::Descriptor stop_{::eventfd(0, EFD_CLOEXEC)};
  std::thread thread_;
};

net::Endpoint address_of(const stations::Settings& settings, const std::string& route) {
  std::string known;
  for (const stations::StationSettings& station : settings.stations) {
    if (station.listens && station.listens->route == route) {
      return net::Endpoint::resolve(station.listens->address.host, station.listens->address.port);
    }
    if (station.listens) {
      known += (known.empty() ? "" : ", ") + station.listens->route;
    }
  }
  throw ConfigError("parameter 'routes': '" + route + "' is not one of " + known);
}

}  // namespace

/// Carries packets between a route's topics and its UDP address. A datagram is `Fragment.data`.
///
/// To the dialers' topics a `dial` bridge is the listener, and gives each peer a socket of its own.
/// To the listener's topics a `listen` bridge is every dialer that its one socket hears.
/// A listener copies a broadcast to each socket that it has heard, so a `dial` bridge gets one for
/// each of its peers, and passes it on to that peer alone. The address check stays between the
/// sockets.
class UdpBridge final : public Node {
 public:
  explicit UdpBridge(const rclcpp::NodeOptions& options) : Node("udp_bridge", options) {
    const std::string mode = require_text(
        "mode", "dial: from dialers' topics to UDP. listen: from UDP to a listener's topics");
    if (mode != "dial" && mode != "listen") {
      throw ConfigError("parameter 'mode': '" + mode + "' is neither dial nor listen");
    }
    dials_ = mode == "dial";
    const auto routes = declare("routes", rclcpp::ParameterValue(std::vector<std::string>()),
                                "The listeners to carry packets for: tmc or rsu/<slug>")
                            .get<std::vector<std::string>>();
    if (routes.empty()) {
      throw ConfigError("parameter 'routes' is missing. Name at least one of tmc and rsu/<slug>");
    }
    const auto max_sockets =
        declare("max_sockets", rclcpp::ParameterValue(256),
                "The most sockets that a dial bridge keeps; the longest idle one makes room")
            .get<std::int64_t>();
    if (max_sockets < 1) {
      throw ConfigError("parameter 'max_sockets': " + std::to_string(max_sockets) +
                        " is below the least, 1");
    }
    max_sockets_ = static_cast<std::size_t>(max_sockets);

    guarded([&] {
      for (const std::string& route : std::set(routes.begin(), routes.end())) {
        Lane& lane = lanes_.emplace_back(address_of(settings(), route), settings().mtu);
        lane.port.emplace(*this, route,
                          dials_ ? PacketPort::End::kListener : PacketPort::End::kDialer,
                          [this, &lane] { guarded([&] { forward_topic(lane); }); });
        if (!dials_) {
          open(lane, kAnyPeer, net::UdpSocket::listen(lane.address, burst()));
        }
      }
    });
    health_timer_ = create_wall_timer(kHealthPeriod, [this] { guarded([this] { report(); }); });
  }

 private:
  /// Stands for the peer of a listening socket.
  static constexpr std::uint64_t kAnyPeer = 0;

  struct Lane {
    Lane(const net::Endpoint& listener, std::size_t mtu) : address(listener), check(peers, mtu) {}

    net::Endpoint address;
    std::optional<PacketPort> port;
    std::map<std::uint64_t, int> fd_by_peer;
    /// Numbered from anywhere, as the listener may also have peers on DDS or on other bridges.
    net::Peers peers{net::Peers::kDefaultCapacity, random_peer()};
    net::AddressCheck check;
  };

  struct Socket {
    net::UdpSocket udp;
    Lane* lane;
    std::uint64_t peer;
    std::uint64_t last_use = 0;
  };

  net::Burst burst() const {
    return {settings().burst_packets, settings().mtu, settings().burst_bytes};
  }

  Socket& open(Lane& lane, std::uint64_t peer, net::UdpSocket udp) {
    if (udp.buffer_warning()) {
      RCLCPP_WARN_ONCE(get_logger(), "%s", udp.buffer_warning()->c_str());
    }
    const int fd = udp.fd();
    watcher_.watch(fd);
    lane.fd_by_peer[peer] = fd;
    return sockets_.emplace(fd, Socket{std::move(udp), &lane, peer}).first->second;
  }

  void close_idlest() {
    const auto idlest = std::min_element(
        sockets_.begin(), sockets_.end(),
        [](const auto& a, const auto& b) { return a.second.last_use < b.second.last_use; });
    Socket& socket = idlest->second;
    socket.udp.flush();
    add_drops(totals_.drops, socket);
    ++totals_.counters["sockets_evicted"];
    socket.lane->fd_by_peer.erase(socket.peer);
    sockets_.erase(idlest);
  }

  /// Null, and counted, if the system has no socket to give.
  Socket* socket_for(Lane& lane, std::uint64_t peer) {
    if (const auto known = lane.fd_by_peer.find(peer); known != lane.fd_by_peer.end()) {
      return &sockets_.at(known->second);
    }
    if (sockets_.size() == max_sockets_) {
      close_idlest();
    }
    try {
      return &open(lane, peer, net::UdpSocket::dial(lane.address, burst()));
    } catch (const std::runtime_error& error) {
      RCLCPP_WARN_ONCE(get_logger(), "%s", error.what());
      ++totals_.drops["no_socket"];
      return nullptr;
    }
  }

  void forward_topic(Lane& lane) {
    lane.port->drain(PacketPort::kTurn, [&](std::uint64_t peer, ByteView packet) {
      const auto answer = [&](const net::Endpoint& address) {
        ++sent_;
        socket_for(lane, kAnyPeer)->udp.send_to(address, packet);
      };
      if (dials_) {
        if (Socket* socket = socket_for(lane, peer)) {
          socket->last_use = ++sent_;
          socket->udp.send(packet);
        }
      } else if (peer == stations::kEveryPeer) {
        lane.peers.broadcast(net::unix_now(), answer);
      } else if (const net::Endpoint* address = lane.peers.address_of(peer)) {
        answer(*address);
      }
    });
    for (const auto& [peer, fd] : lane.fd_by_peer) {
      sockets_.at(fd).udp.flush();
    }
  }

  /// One batch, so that the executor gets the lock between batches.
  void forward_socket(int fd) {
    const auto found = sockets_.find(fd);
    if (found == sockets_.end()) {
      return;
    }
    Socket& socket = found->second;
    for (const net::Datagram& datagram : socket.udp.receive()) {
      ++received_;
      if (dials_) {
        if (!net::answer_challenge(socket.udp, datagram.bytes)) {
          publish(*socket.lane, socket.peer, datagram.bytes);
        }
      } else if (const auto admitted =
                     socket.lane->check.admit(socket.udp, datagram, net::unix_now())) {
        publish(*socket.lane, admitted->peer, admitted->packet);
      }
    }
    socket.udp.flush();
  }

  void publish(Lane& lane, std::uint64_t peer, ByteView packet) {
    try {
      lane.port->send(peer, packet);
    } catch (const rclcpp::exceptions::RCLError&) {
      ++totals_.drops["publish_failed"];
    }
  }

  static void add_drops(Counts& drops, Socket& socket) {
    for (const auto& [reason, count] : socket.udp.drops().all()) {
      drops[std::string(reason)] += count;
    }
  }

  void report() {
    Health health = totals_;
    health.counters["datagrams_sent"] = sent_;
    health.counters["datagrams_received"] = received_;
    health.counters["sockets"] = sockets_.size();
    health.drops[kDdsLost] = dds_lost();
    for (auto& [fd, socket] : sockets_) {
      add_drops(health.drops, socket);
    }
    for (const Lane& lane : lanes_) {
      for (const auto& [reason, count] : lane.check.drops().all()) {
        health.drops[std::string(reason)] += count;
      }
    }
    publish_health(health);
  }

  bool dials_ = false;
  std::size_t max_sockets_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
  Health totals_;  ///< what the open sockets do not count
  std::deque<Lane> lanes_;
  std::map<int, Socket> sockets_;
  rclcpp::TimerBase::SharedPtr health_timer_;
  SocketWatcher watcher_{[this](int fd) { guarded([&] { forward_socket(fd); }); }};
  // Closing the sockets leaves the watcher nothing to report.
  Finisher finisher_{*this, [this] { sockets_.clear(); }};
};

std::shared_ptr<Node> make_udp_bridge_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<UdpBridge>(options);
}

}  // namespace cipherlane::nodes

#pragma GCC diagnostic ignored "-Wpedantic"  // The macro uses __COUNTER__.
RCLCPP_COMPONENTS_REGISTER_NODE(cipherlane::nodes::UdpBridge)
