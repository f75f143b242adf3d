// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <optional>
#include <utility>

#include "cipherlane/channel/channel.hpp"
#include "cipherlane/link/packet.hpp"
#include "cipherlane/roles/rsu.hpp"
#include "cipherlane/stations/factory.hpp"
#include "key_files.hpp"
#include "role_settings.hpp"
#include "scribe.hpp"

namespace cipherlane::stations {
namespace {

using channel::Direction;

/// An RSU with the air around it. All its vehicles' packets pass here, whichever process sent them,
/// so this is where they can share one modelled channel.
class RsuStation final : public Station, private Scribe, private roles::RsuOutput {
 public:
  RsuStation(const Settings& settings, std::size_t index, Host& host)
      : Scribe(settings, host, "rsu", settings.rsus.at(index).name),
        index_(index),
        // The multiplier keeps the RSUs of one seed apart from those of the next.
        seed_(settings.seed * 1'000'003 + index),
        air_(settings.roles->config.radio.channel, seed_, air_drops_) {
    roles::RsuKeys keys = load_rsu_keys(settings, index, host);
    start_role([&] {
      rsu_.emplace(settings.roles->config, index, std::move(keys), static_cast<RsuOutput&>(*this),
                   seed_, host.now());
    });
  }

  void handle_packet(Route route, ByteView packet) override {
    if (route.medium == Medium::kBackhaul) {
      rsu_->handle_packet(roles::Hop::kBackhaul, route.peer, packet, host_.now());
    } else if (bypasses_air(packet)) {
      rsu_->handle_packet(roles::Hop::kAir, route.peer, packet, host_.now());
    } else {
      offer(Direction::kUplink, route.peer, packet);
    }
  }

  void handle_timeout() override {
    const Time now = host_.now();
    while (const auto delivery = air_.poll(now)) {
      if (delivery->direction == Direction::kUplink) {
        rsu_->handle_packet(roles::Hop::kAir, delivery->peer, delivery->packet, host_.now());
      } else {
        Scribe::send(roles::Hop::kAir, delivery->peer, delivery->packet);
      }
    }
    if (now >= rsu_->next_deadline()) {
      rsu_->handle_timeout(host_.now());
    }
    if (now >= status_due()) {
      finish();
    }
  }

  Time next_deadline() const override {
    return std::min({rsu_->next_deadline(), air_.next_deadline(), status_due()});
  }

  void finish() override {
    record_status(rsu_->ready(), rsu_->counters(), {&rsu_->drops(), &air_drops_});
  }

 private:
  void send(roles::Hop hop, std::uint64_t peer, ByteView packet) override {
    if (hop == roles::Hop::kBackhaul || bypasses_air(packet)) {
      Scribe::send(hop, peer, packet);
    } else {
      offer(Direction::kDownlink, peer, packet);
    }
  }

  bool bypasses_air(ByteView packet) const {
    return air_.transparent() && packet.size() <= settings_.mtu;
  }

  void offer(Direction direction, std::uint64_t peer, ByteView packet) {
    // A fleet is one peer, so it is the link that tells whose bursts of loss these are.
    Drops counted_on_arrival;
    const auto header = link::peek(packet, counted_on_arrival);
    air_.offer(direction, peer, header ? header->link_id : 0, packet, host_.now());
  }

  void round_closed(const roles::ClosedRound& round) override {
    records::RsuRound entry;
    entry.rsu = settings_.rsus[index_].name;
    entry.round = round.round;
    entry.closed_ns = to_ns(host_.now());
    entry.complete = round.complete;
    entry.withheld = round.withheld;
    for (const roles::CountedReport& report : round.reports) {
      entry.link.push_back(report.link);
      entry.arrived_ns.push_back(to_ns(report.arrived_at));
      entry.reassemble_ns.push_back(to_u32_ns(report.reassemble));
      entry.deserialize_ns.push_back(to_u32_ns(report.deserialize));
      entry.add_ns.push_back(to_u32_ns(report.add));
    }
    entry.finish_sum_ns = to_u32_ns(round.finish);
    entry.sum_bytes = round.sum_bytes;
    record(entry);
  }

  std::size_t index_;
  std::uint64_t seed_;
  Drops air_drops_;
  channel::Channel air_;
  std::optional<roles::Rsu> rsu_;
};

}  // namespace

std::unique_ptr<Station> make_rsu(const Settings& settings, std::size_t index, Host& host) {
  return std::make_unique<RsuStation>(settings, index, host);
}

}  // namespace cipherlane::stations
