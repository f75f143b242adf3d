// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/udp/udp_host.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "cipherlane/net/catch_up.hpp"
#include "cipherlane/process/console.hpp"

namespace cipherlane::udp {
namespace {

using stations::Level;
using stations::Medium;
using stations::Route;

/// How long a packet may wait for its batch to fill while the station goes on working.
constexpr Duration kLongestBatching = std::chrono::microseconds(100);
/// How long a role that is leaving waits for the recorder to take its last records.
constexpr Duration kLeavingTime = std::chrono::seconds(2);

net::Endpoint resolve(const stations::Address& address) {
  return net::Endpoint::resolve(address.host, address.port);
}

}  // namespace

UdpHost::UdpHost(const stations::Settings& settings, const stations::StationSettings& station,
                 bus::Connection bus)
    : burst_packets_(settings.burst_packets),
      address_check_(peers_, settings.mtu),
      bus_(std::move(bus)),
      drop_report_(station.name) {
  const net::Burst burst{settings.burst_packets, settings.mtu, settings.burst_bytes};
  for (const std::size_t dialed : station.dials) {
    const stations::Listener& listener = settings.stations[dialed].listens.value();
    dials_on_.push_back(listener.medium);
    sockets_.push_back(net::UdpSocket::dial(resolve(listener.address), burst));
  }
  if (station.listens) {
    listens_on_ = station.listens->medium;
    sockets_.push_back(net::UdpSocket::listen(resolve(station.listens->address), burst));
  }
  // The kernel's limit is the same for all of them.
  if (!sockets_.empty() && sockets_.front().buffer_warning()) {
    log(Level::kWarning, station.name + ": " + *sockets_.front().buffer_warning());
  }
  if (settings.record_fragments && listens_on_ == Medium::kAir) {
    tap_.emplace(settings.rsus[settings.rsu_index(station.name)].slug, *this);
  }
  for (const std::string& topic : station.reads) {
    bus_.subscribe(topic);
  }
}

void UdpHost::send(Route route, ByteView packet) {
  const bool dialing = route.medium != listens_on_;
  const net::Endpoint* const caller = dialing ? nullptr : peers_.address_of(route.peer);
  if (dialing && route.peer < dials_on_.size()) {
    sockets_[route.peer].send(packet);
  } else if (!dialing && route.peer == stations::kEveryPeer) {
    peers_.broadcast(now(), [&](const net::Endpoint& to) { sockets_.back().send_to(to, packet); });
  } else if (caller != nullptr) {
    sockets_.back().send_to(*caller, packet);
  } else {
    drops_.count(net::SocketDrop::kUnknownPeer);
    return;
  }
  if (tap_) {
    tap_->sent(route, packet);
  }
  if (oldest_unsent_ == kNever) {
    oldest_unsent_ = now();
  } else {
    flush_if_stale();
  }
}

void UdpHost::record(std::string_view topic, ByteView cdr) {
  if (!bus_.send({topic, now(), cdr})) {
    drops_.count(bus::BusDrop::kFull);
  }
}

void UdpHost::log(Level level, std::string_view text) { process::log(level, text); }

void UdpHost::advise(double speed_mps) {
  std::ostringstream line;
  line << "advised_speed " << std::fixed << std::setprecision(2) << speed_mps;
  log(Level::kInfo, line.str());
}

void UdpHost::run(stations::Station& station, process::Waiter& waiter, VehicleInput* input) {
  const bus::FrameHandler handle = [&](const bus::Frame& frame) {
    station.handle_record(frame.topic, frame.payload);
  };
  std::vector<pollfd> interests;
  interests.reserve(sockets_.size() + 2);
  for (const net::UdpSocket& socket : sockets_) {
    interests.push_back({socket.fd(), POLLIN, 0});
  }
  interests.push_back({input != nullptr ? input->fd() : -1, POLLIN, 0});
  interests.emplace_back();  // for the bus
  Time next_report = now() + DropReport::kInterval;

  while (!waiter.stop_requested() && !bus_.ended() && (input == nullptr || !input->ended())) {
    flush_sockets();
    bus_.flush();
    interests.back() = bus_.interest();

    // A timer fires only in a turn that began after it was due, and has caught up.
    const Time deadline = station.next_deadline();
    const bool due = deadline <= now();
    waiter.wait(interests, std::min(deadline, next_report));
    for (std::size_t i = 0; i < sockets_.size(); ++i) {
      if (interests[i].revents != 0 && due) {
        std::size_t packets = 0;
        net::catch_up([&] {
          packets += net::UdpSocket::kReceiveBatch;
          return read_batch(station, i) && packets < burst_packets_;
        });
      } else if (interests[i].revents != 0) {
        read_batch(station, i);
      }
    }
    if (input != nullptr && interests[sockets_.size()].revents != 0) {
      input->read();
    }
    if (input != nullptr) {
      input->watch();
    }
    if ((interests.back().revents & ~POLLOUT) != 0) {
      bus_.receive(handle);
    }
    if (due) {
      station.handle_timeout();
    }
    if (now() >= next_report) {
      record_drops(input);
      next_report = now() + DropReport::kInterval;
    }
  }

  station.finish();
  flush_sockets();
  record_drops(input);
  flush_bus_for_good(waiter);
}

bool UdpHost::read_batch(stations::Station& station, std::size_t socket) {
  const std::vector<net::Datagram>& batch = sockets_[socket].receive();
  for (const net::Datagram& datagram : batch) {
    if (socket < dials_on_.size()) {
      if (!net::answer_challenge(sockets_[socket], datagram.bytes)) {
        hand_over(station, {dials_on_[socket], socket}, datagram.bytes);
      }
    } else if (const auto admitted = address_check_.admit(sockets_[socket], datagram, now())) {
      hand_over(station, {*listens_on_, admitted->peer}, admitted->packet);
    }
  }
  return batch.size() == net::UdpSocket::kReceiveBatch;
}

void UdpHost::hand_over(stations::Station& station, Route route, ByteView packet) {
  if (tap_) {
    tap_->received(route, packet);
  }
  station.handle_packet(route, packet);
  flush_if_stale();
}

void UdpHost::flush_if_stale() {
  if (oldest_unsent_ != kNever && now() - oldest_unsent_ >= kLongestBatching) {
    flush_sockets();
  }
}

void UdpHost::flush_sockets() {
  for (net::UdpSocket& socket : sockets_) {
    socket.flush();
  }
  oldest_unsent_ = kNever;
}

void UdpHost::record_drops(const VehicleInput* input) {
  std::vector<const Drops*> sources = {&drops_, &address_check_.drops()};
  for (net::UdpSocket& socket : sockets_) {
    sources.push_back(&socket.drops());
  }
  if (input != nullptr) {
    sources.push_back(&input->drops());
  }
  if (const std::optional<records::RoleStatus> status = drop_report_.make(sources)) {
    record(records::RoleStatus::kTopic, records::to_cdr(*status));
  }
}

void UdpHost::flush_bus_for_good(process::Waiter& waiter) {
  const Time give_up = now() + kLeavingTime;
  bus_.flush();
  while (!bus_.flushed() && now() < give_up) {
    std::vector<pollfd> writable = {{bus_.interest().fd, POLLOUT, 0}};
    waiter.wait(writable, give_up);
    bus_.flush();
  }
  if (!bus_.flushed()) {
    log(Level::kWarning, "the recorder did not take a role's last records in time");
  }
}

}  // namespace cipherlane::udp
