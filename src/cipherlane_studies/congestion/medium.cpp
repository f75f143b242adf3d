// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "medium.hpp"

#include <algorithm>
#include <random>

namespace cipherlane::studies {

Medium::Medium(const Layout& layout, const radio::Model& model, std::uint64_t seed)
    : layout_(layout), shared_(model.side == radio::Side::kVehicles) {
  std::mt19937_64 seeds(seed);
  if (shared_) {
    for (const Sender& sender : layout.senders) {
      sites_.push_back({sender.position, layout.range_m, seeds()});
    }
    radio_ = model.start(sites_);
    for (std::size_t listener = 0; listener < layout.listeners.size(); ++listener) {
      radio_->place(listener, layout.listeners[listener], Time());
    }
  } else {
    for (const radio::Position& position : layout.listeners) {
      sites_.push_back({position, layout.range_m, seeds()});
    }
    radio_ = model.start(sites_);
  }
}

void Medium::broadcast(std::size_t sender, ByteView packet, Time now) {
  if (shared_) {
    radio_->send({radio::Direction::kDownlink, sender, radio::kEveryVehicle, sender, packet}, now);
    return;
  }
  for (const std::size_t listener : layout_.senders[sender].heard_by) {
    radio_->send({radio::Direction::kUplink, listener, sender, sender, packet}, now);
  }
}

void Medium::advance(Time until, const Receive& receive) {
  while (radio_->advance(until)) {
    // Nobody answers a broadcast, so there is no need to stop at one.
  }
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    while (const std::optional<radio::Delivery> delivery = radio_->poll(site, until)) {
      const std::size_t sender = shared_ ? site : delivery->packet.vehicle;
      const std::size_t listener = shared_ ? delivery->packet.vehicle : site;
      const std::vector<std::size_t>& in_range = layout_.senders[sender].heard_by;
      if (std::find(in_range.begin(), in_range.end(), listener) != in_range.end()) {
        receive(listener, sender, delivery->packet.bytes, delivery->due);
      }
    }
  }
}

std::uint64_t Medium::dropped(DropReason reason) const {
  std::uint64_t packets = 0;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    packets += radio_->drops(site)[reason];
  }
  return packets;
}

}  // namespace cipherlane::studies
