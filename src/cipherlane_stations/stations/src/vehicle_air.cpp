// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "vehicle_air.hpp"

#include "cipherlane/link/packet.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

constexpr std::size_t kMaxOwners = std::size_t{1} << 16;
/// The longest that a sidelink's sender waits for a resource.
constexpr Duration kFarewell = std::chrono::milliseconds(100);

std::uint64_t key_of(std::size_t rsu, std::uint32_t link) {
  return std::uint64_t{rsu} << 32U | link;
}

}  // namespace

void VehicleAir::move(std::string_view vehicle, std::optional<radio::Position> position, Time now) {
  const std::uint64_t number = vehicle_number(vehicle);
  if (position) {
    names_.try_emplace(number, vehicle);
    radio_.place(number, *position, now);
  } else if (names_.erase(number) > 0) {
    leaving_.emplace_back(now + kFarewell, number);
  }
}

void VehicleAir::sweep(Time now) {
  for (; !leaving_.empty() && leaving_.front().first <= now; leaving_.pop_front()) {
    if (const std::uint64_t vehicle = leaving_.front().second; names_.count(vehicle) == 0) {
      radio_.remove(vehicle, now);
    }
  }
}

void VehicleAir::send_up(std::uint64_t vehicle, std::size_t rsu, ByteView packet, bool timed,
                         Time now) {
  Drops counted_on_arrival;
  const auto header = link::peek(packet, counted_on_arrival);
  const std::uint32_t link = header ? header->link_id : link::kEveryLink;
  if (owners_.size() == kMaxOwners) {
    older_owners_ = std::exchange(owners_, {});
  }
  owners_[key_of(rsu, link)] = vehicle;
  radio_.send({radio::Direction::kUplink, rsu, vehicle, link, packet, timed}, now);
}

void VehicleAir::send_down(std::size_t rsu, ByteView packet, Time now, Drops& drops) {
  const auto header = link::peek(packet, drops);
  if (!header) {
    return;
  }
  if (const std::optional<std::uint64_t> vehicle = owner_of(rsu, header->link_id)) {
    radio_.send(
        {radio::Direction::kDownlink, rsu, *vehicle, header->link_id, packet, /*timed=*/true}, now);
  } else {
    drops.count(session::Drop::kUnknownLink);
  }
}

const std::string* VehicleAir::name_of(std::uint64_t vehicle) const {
  const auto found = names_.find(vehicle);
  return found == names_.end() ? nullptr : &found->second;
}

std::optional<std::uint64_t> VehicleAir::owner_of(std::size_t rsu, std::uint32_t link) const {
  if (link == link::kEveryLink) {
    return radio::kEveryVehicle;
  }
  for (const Owners* owners : {&owners_, &older_owners_}) {
    if (const auto found = owners->find(key_of(rsu, link)); found != owners->end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

}  // namespace cipherlane::stations
