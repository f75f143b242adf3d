// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/radio/radio.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace cipherlane::radio {
namespace {

constexpr std::size_t kMaxSpareBuffers = 4096;

}  // namespace

Time Radio::next_arrival(std::size_t rsu) const {
  const std::vector<Flight>& flights = arrivals_.at(rsu).flights;
  return flights.empty() ? kNever : flights.front().delivery.due;
}

std::optional<Delivery> Radio::poll(std::size_t rsu, Time now) {
  std::vector<Flight>& flights = arrivals_.at(rsu).flights;
  if (flights.empty() || flights.front().delivery.due > now) {
    return std::nullopt;
  }
  std::pop_heap(flights.begin(), flights.end(), arrives_later);
  Flight flight = std::move(flights.back());
  flights.pop_back();
  polled_.swap(flight.bytes);
  if (spare_buffers_.size() < kMaxSpareBuffers) {
    spare_buffers_.push_back(std::move(flight.bytes));
  }
  flight.delivery.packet.bytes = polled_;
  return flight.delivery;
}

void Radio::deliver(const Packet& packet, Time due) {
  Bytes bytes;
  if (!spare_buffers_.empty()) {
    bytes = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
  }
  bytes.assign(packet.bytes.begin(), packet.bytes.end());
  std::vector<Flight>& flights = arrivals_.at(packet.rsu).flights;
  flights.push_back({{packet, due}, flights_made_++, std::move(bytes)});
  std::push_heap(flights.begin(), flights.end(), arrives_later);
}

bool Radio::arrives_later(const Flight& a, const Flight& b) {
  return std::tie(a.delivery.due, a.order) > std::tie(b.delivery.due, b.order);
}

}  // namespace cipherlane::radio
