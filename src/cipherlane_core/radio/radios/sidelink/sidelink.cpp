// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// C-V2X mode 4. Vehicles and RSUs are equal nodes on one medium, and a report chooses its own
// resource. What an RSU has timed goes in the next subframe, on the subchannel that stands for the
// fraction of a millisecond at which it came. This file keeps the nodes and runs the subframes.

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

#include "config.hpp"
#include "outbox.hpp"
#include "sensing.hpp"

namespace cipherlane::radio {
namespace sidelink {
namespace {

/// RSUs have their index, and vehicles the numbers after those in the order in which they came.
using NodeId = std::uint64_t;
constexpr NodeId kNobody = UINT64_MAX;

struct Flow {
  Flow(const Schedule& schedule, Subframe longest) : grants(schedule), lifetime(longest) {}

  Outbox outbox;
  Grants grants;
  Subframe lifetime;
};

/// A node's flows. Any background traffic comes after these.
enum : std::size_t { kTimed, kSensed, kBackground };

struct Node {
  Antenna antenna;
  std::vector<Flow> flows;
  std::optional<std::uint64_t> vehicle;
  bool placed = false;
  Time next_background = kNever;
  int next_subchannel = 0;  ///< Of the timed flow.
};

/// What is to happen in one subframe. A node may be named twice, or have gone.
struct Agenda {
  std::vector<NodeId> nodes;
  std::vector<Parcel> arrivals;
};

Random seeded(const std::vector<Site>& sites) {
  return Random(sites.empty() ? 0 : sites.front().seed);
}

bool is_broadcast(const Packet& packet) {
  return packet.direction == Direction::kDownlink && packet.vehicle == kEveryVehicle;
}

class Sidelink final : public Radio {
 public:
  Sidelink(const Config& config, const std::vector<Site>& sites)
      : Radio(sites.size()),
        config_(config),
        sites_(sites),
        random_(seeded(sites).with(0)),
        medium_(config.power_dbm, config.shadowing_db, config.sensitivity_dbm,
                seeded(sites).with(1)),
        waiting_(sites.size()),
        busy_(sites.size()) {
    for (const Site& site : sites) {
      Node& node = add_node();
      move(node, site.position);
      node.antenna.lift = config.rsu_height_m / kAntennaHeightM;
    }
  }

  void place(std::uint64_t vehicle, Position position, Time now) override {
    Node& node = node_of(vehicle);
    move(node, position);
    if (!std::exchange(node.placed, true) && config_.background) {
      const Background& background = *config_.background;
      node.flows.emplace_back(background.schedule, background.schedule.window);
      node.next_background =
          now + from_seconds(random_.uniform() * to_seconds(background.interval));
      agenda_[not_past(node.next_background)].nodes.push_back(node.antenna.node);
    }
  }

  void remove(std::uint64_t vehicle, Time /*now*/) override {
    if (const auto known = vehicles_.find(vehicle); known != vehicles_.end()) {
      for (Flow& flow : nodes_.at(known->second).flows) {
        flow.outbox.expire(std::numeric_limits<Subframe>::max(),
                           [this](const Parcel& parcel) { discard(parcel, Drop::kLost); });
      }
      nodes_.erase(known->second);
      vehicles_.erase(known);
    }
  }

  void send(const Packet& packet, Time now) override {
    if (packet.bytes.size() > config_.traits.mtu) {
      drop(packet, Drop::kOverMtu);
      return;
    }
    ++waiting_.at(packet.rsu);
    Parcel parcel = wrap(packet.bytes.size(), not_past(now));
    parcel.bytes.assign(packet.bytes.begin(), packet.bytes.end());
    parcel.packet = Packet{packet.direction, packet.rsu, packet.vehicle, packet.link, {}};
    parcel.window =
        std::min<Subframe>(packet.within / std::chrono::milliseconds(1), config_.schedule.window);
    if (parcel.window == 0) {
      // The microseconds make up for rounding, and for the work before a packet is handed over.
      const Duration into = now + std::chrono::microseconds(5) - end_of(parcel.since - 1);
      parcel.subchannel = static_cast<int>(std::clamp<std::int64_t>(
          into * config_.schedule.subchannels / std::chrono::milliseconds(1), 0,
          config_.schedule.subchannels - 1));
    }
    agenda_[parcel.since].arrivals.push_back(std::move(parcel));
  }

  bool advance(Time until) override {
    delivered_ = false;
    while (!delivered_ && next_step() <= until && !agenda_.empty()) {
      auto entry = agenda_.extract(agenda_.begin());
      now_ = entry.key();
      run_subframe(entry.mapped());
    }
    return delivered_;
  }

  Time next_deadline(std::size_t rsu) const override {
    return std::min(Radio::next_deadline(rsu), waiting_.at(rsu) > 0 ? next_step() : kNever);
  }

  Duration busy(std::size_t rsu) const override { return busy_.at(rsu); }

 private:
  /// Each subchannel on which an RSU sends, or gets more than the sensitivity, counts as its share.
  void add_busy_time(const std::vector<Transmission>& transmissions) {
    for (std::size_t rsu = 0; rsu < busy_.size() && !transmissions.empty(); ++rsu) {
      const Antenna& antenna = nodes_.at(rsu).antenna;
      std::bitset<kMostSubchannels> taken;
      for (const Transmission& each : medium_.around(antenna, now_)) {
        if (medium_.propagation().received_mw(each.sender, antenna) >= medium_.sensitivity_mw()) {
          taken |= ((1U << each.resource.width) - 1) << each.resource.first;
        }
      }
      busy_[rsu] +=
          Duration(std::chrono::milliseconds(taken.count())) / config_.schedule.subchannels;
    }
  }

  Time next_step() const { return agenda_.empty() ? kNever : end_of(agenda_.begin()->first); }
  Subframe not_past(Time time) const { return std::max(subframe_at(time), now_ + 1); }

  Node& add_node() {
    Node& node = nodes_[nodes_made_];
    node.antenna.node = nodes_made_++;
    node.flows.resize(kBackground, Flow(config_.schedule, config_.lifetime));
    return node;
  }

  Node& node_of(std::uint64_t vehicle) {
    const auto [known, is_new] = vehicles_.try_emplace(vehicle, nodes_made_);
    Node& node = is_new ? add_node() : nodes_.at(known->second);
    node.vehicle = vehicle;
    return node;
  }

  void move(Node& node, Position position) {
    node.antenna = medium_.propagation().antenna(node.antenna.node, position);
  }

  /// Even an empty packet needs a block.
  Parcel wrap(std::size_t bytes, Subframe since) const {
    return {{}, {}, since, std::max<std::size_t>(bytes + config_.header_bytes, 1), {}};
  }

  /// What comes during a subframe can be sent in the next one at the earliest.
  void run_subframe(Agenda& agenda) {
    std::vector<NodeId>& ids = agenda.nodes;
    keep_each_present_once(ids);
    transmit(ids);
    for (Parcel& parcel : agenda.arrivals) {
      ids.push_back(admit(std::move(parcel)));
    }
    keep_each_present_once(ids);
    for (const NodeId id : ids) {
      plan(nodes_.at(id));
    }
  }

  void keep_each_present_once(std::vector<NodeId>& ids) const {
    std::sort(ids.begin(), ids.end());
    ids.erase(std::remove_if(ids.begin(), std::unique(ids.begin(), ids.end()),
                             [this](NodeId id) { return nodes_.count(id) == 0; }),
              ids.end());
  }

  void transmit(const std::vector<NodeId>& ids) {
    std::vector<Flow*> flows;
    std::vector<Transmission> transmissions;
    for (const NodeId id : ids) {
      Node& node = nodes_.at(id);
      bool sends = false;  // Two resources of a node may meet, and then the first has its way.
      for (Flow& flow : node.flows) {
        expire(flow);
        const std::size_t bytes = sends ? 0 : flow.outbox.backlog().bytes;
        if (const auto use = flow.grants.use(now_, bytes, random_)) {
          flows.push_back(&flow);
          transmissions.push_back({node.antenna, use->resource, use->again_after});
          sends = true;
        }
      }
    }
    medium_.record(now_, transmissions);
    add_busy_time(transmissions);
    for (std::size_t i = 0; i < flows.size(); ++i) {
      flows[i]->outbox.fill(capacity(transmissions[i].resource.width),
                            [&](Parcel& parcel) { carry(parcel, transmissions[i]); });
    }
  }

  /// A packet arrives with its last part, wherever all its parts were decoded.
  void carry(Parcel& parcel, const Transmission& transmission) {
    if (!parcel.packet) {
      return;
    }
    Packet packet = *parcel.packet;
    packet.bytes = parcel.bytes;
    if (!parcel.intact) {
      parcel.intact = is_broadcast(packet) ? audience(packet.rsu) : std::vector{packet.vehicle};
    }
    for (const std::uint64_t vehicle : std::exchange(*parcel.intact, {})) {
      packet.vehicle = vehicle;
      const std::optional<Antenna> listener = listener_of(packet, is_broadcast(*parcel.packet));
      if (!listener) {
        continue;
      }
      if (const std::optional<DropReason> reason = medium_.miss(transmission, *listener)) {
        // A broadcast is owed only to the vehicles in range, though others may hear it too.
        if (!is_broadcast(*parcel.packet) ||
            distance(packet.rsu, *listener) <= sites_[packet.rsu].range_m) {
          drop(packet, *reason);
        }
      } else if (parcel.unsent > 0) {
        parcel.intact->push_back(vehicle);
      } else {
        deliver(packet, end_of(now_));
        delivered_ = true;
      }
    }
    waiting_[packet.rsu] -= parcel.unsent == 0 ? 1 : 0;
  }

  double distance(std::size_t rsu, const Antenna& antenna) const {
    const Position& site = sites_[rsu].position;
    return std::hypot(antenna.position.x - site.x, antenna.position.y - site.y);
  }

  std::vector<std::uint64_t> audience(std::size_t rsu) const {
    std::vector<std::uint64_t> audience;
    for (const auto& [vehicle, id] : vehicles_) {
      const Node& node = nodes_.at(id);
      if (node.placed && distance(rsu, node.antenna) <= std::max(kHorizonM, sites_[rsu].range_m)) {
        audience.push_back(vehicle);
      }
    }
    return audience;
  }

  /// Nothing for a vehicle that has gone in the middle of a broadcast.
  std::optional<Antenna> listener_of(const Packet& packet, bool broadcast) const {
    if (packet.direction == Direction::kUplink) {
      return nodes_.at(packet.rsu).antenna;
    }
    const auto known = vehicles_.find(packet.vehicle);
    const NodeId id = known == vehicles_.end() ? kNobody : known->second;
    if (id != kNobody && nodes_.at(id).placed) {
      return nodes_.at(id).antenna;
    }
    if (broadcast) {
      return std::nullopt;
    }
    return medium_.propagation().antenna(id, sites_[packet.rsu].position);
  }

  NodeId admit(Parcel parcel) {
    const Packet& packet = *parcel.packet;
    const bool uplink = packet.direction == Direction::kUplink;
    Node& node = uplink ? node_of(packet.vehicle) : nodes_.at(packet.rsu);
    if (uplink && !node.placed) {
      move(node, sites_[packet.rsu].position);
    }
    Flow& flow = node.flows[parcel.subchannel ? kTimed : kSensed];
    expire(flow);
    if (!parcel.subchannel) {
      flow.grants.set_window(std::max(parcel.window, kShortestWindow), now_);
    } else if (flow.outbox.backlog().packets == 0) {
      node.next_subchannel = *parcel.subchannel;
    }
    if (flow.outbox.backlog().packets < config_.queue_packets) {
      flow.outbox.push(std::move(parcel));
    } else {
      discard(parcel, Drop::kQueueFull);
    }
    return node.antenna.node;
  }

  /// Finds resources for what the node has to send, and notes when it is next to act.
  void plan(Node& node) {
    if (node.next_background < end_of(now_)) {
      node.flows[kBackground].outbox.push(wrap(config_.background->bytes, now_));
      node.next_background += config_.background->interval;
      agenda_[not_past(node.next_background)].nodes.push_back(node.antenna.node);
    }
    if (Flow& timed = node.flows[kTimed];
        timed.outbox.backlog().packets > 0 && timed.grants.subframes().empty()) {
      const int first = std::exchange(node.next_subchannel, 0);
      timed.grants.assign({now_ + 1, first, config_.schedule.subchannels - first});
    }
    for (std::size_t index = kSensed; index < node.flows.size(); ++index) {
      Flow& flow = node.flows[index];
      const Schedule& schedule = flow.grants.schedule();
      const auto select = [&](int width, Subframe latest) {
        return select_resource(medium_,
                               {node.antenna, now_, latest, width, schedule.subchannels,
                                schedule.period, granted_subframes(node)},
                               random_);
      };
      flow.grants.cover(flow.outbox.backlog(), now_, select, random_);
    }
    const std::vector<Subframe> granted = granted_subframes(node);
    if (!granted.empty()) {
      agenda_[*std::min_element(granted.begin(), granted.end())].nodes.push_back(node.antenna.node);
    } else if (node.vehicle && !node.placed) {
      remove(*node.vehicle, end_of(now_));  // Nobody else would ever remove it.
    }
  }

  static std::vector<Subframe> granted_subframes(const Node& node) {
    std::vector<Subframe> all;
    for (const Flow& flow : node.flows) {
      const std::vector<Subframe> own = flow.grants.subframes();
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

  void expire(Flow& flow) {
    flow.outbox.expire(now_ - flow.lifetime,
                       [this](const Parcel& parcel) { discard(parcel, Drop::kStale); });
  }

  void discard(const Parcel& parcel, DropReason reason) {
    if (!parcel.packet) {
      return;
    }
    --waiting_[parcel.packet->rsu];
    // One that has lost a part already was counted then.
    if (!parcel.intact || !parcel.intact->empty()) {
      drop(*parcel.packet, reason);
    }
  }

  Config config_;
  std::vector<Site> sites_;
  Random random_;
  Medium medium_;
  std::unordered_map<NodeId, Node> nodes_;
  NodeId nodes_made_ = 0;
  std::map<std::uint64_t, NodeId> vehicles_;
  std::map<Subframe, Agenda> agenda_;
  Subframe now_ = std::numeric_limits<Subframe>::min();  ///< The last subframe that was run.
  std::vector<std::size_t> waiting_;  ///< For each RSU, its packets whose fate is still open.
  std::vector<Duration> busy_;
  bool delivered_ = false;
};

}  // namespace
}  // namespace sidelink

Model read_sidelink(const Keys& keys) {
  const sidelink::Config config = sidelink::read_config(keys);
  return {config.traits, [config](const auto& sites) {
            return std::make_unique<sidelink::Sidelink>(config, sites);
          }};
}

}  // namespace cipherlane::radio
