// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <deque>
#include <string>

#include "cipherlane/link/packet.hpp"
#include "makers.hpp"
#include "role_settings.hpp"
#include "vehicle_air.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;

/// Far more than a timer's jitter, and a good part of a report's deadline.
constexpr Duration kLate = 20ms;
/// Further behind than this, the vehicles skip what they have missed.
constexpr Duration kFurthestBehind = 1s;
/// After this long, the host gets a turn to read its packets and records.
constexpr Duration kLongestTurn = 5ms;
/// A slow radio covers a long span in strides, so that none of them keeps the host waiting.
constexpr Duration kStride = 20ms;

/// The status records of the air around one RSU.
class Gauge final : public Scribe {
 public:
  Gauge(const Settings& settings, Host& host, std::string name, const radio::Radio& radio,
        std::size_t rsu)
      : Scribe(settings, host, "radio", std::move(name)), radio_(radio), rsu_(rsu) {}

  using Scribe::status_due;

  void tell_status() {
    record_status(true, {{"busy_us", radio_.busy(rsu_) / 1us}, {"late_packets", late_packets}},
                  radio_.drops(rsu_));
  }

  std::uint64_t late_packets = 0;

 private:
  const radio::Radio& radio_;
  std::size_t rsu_;
};

/// Vehicles and their radio as one station. It is the vehicles' host.
///
/// It runs their timers and the radio's deliveries in the order of their times. In real time it
/// wakes late, by a little or a lot. The vehicles still see the time for which each event was set,
/// so packets that were meant for different slots do not collide.
class FleetWithRadio final : public FleetStation, private Host {
 public:
  FleetWithRadio(const std::function<MakeFleet>& make, const Settings& settings,
                 const StationSettings& station, Host& host)
      : host_(host),
        radio_(settings.start_radio()),
        air_(*radio_),
        time_(host.now()),
        reached_(time_) {
    for (const RsuSettings& rsu : settings.rsus) {
      // A guest's air is not the fleet's, so their totals must not share a name.
      const std::string owner = station.role == Role::kVehicle ? station.name + "@" : "";
      gauges_.emplace_back(settings, host, owner + rsu.name, *radio_, gauges_.size());
    }
    fleet_ = make(settings, station, *this);
  }

  void handle_packet(Route route, ByteView packet) override {
    if (route.medium == Medium::kBackhaul) {
      reach_the_present();
      fleet_->handle_packet(route, packet);
      return;
    }
    air_.send_down(route.peer, packet, std::max(host_.now(), time_),
                   gauges_.at(route.peer).drops());
  }

  void handle_record(std::string_view topic, ByteView cdr) override {
    reach_the_present();
    fleet_->handle_record(topic, cdr);
  }

  void handle_frame(ByteView cdr) override {
    reach_the_present();
    fleet_->handle_frame(cdr);
  }

  void handle_sample(std::string_view vehicle, const Sample& sample) override {
    reach_the_present();
    fleet_->handle_sample(vehicle, sample);
  }

  void handle_timeout() override {
    const Time present = host_.now();
    for (Gauge& gauge : gauges_) {
      if (present >= gauge.status_due()) {
        gauge.tell_status();
      }
    }
    if (host_.simulated()) {
      step(present);  // Only one, as it may leave the host on a vehicle's processor.
    } else {
      catch_up(present);
    }
  }

  Time next_deadline() const override {
    Time deadline = fleet_->next_deadline();
    for (std::size_t rsu = 0; rsu < gauges_.size(); ++rsu) {
      deadline = std::min({deadline, radio_->next_deadline(rsu), gauges_[rsu].status_due()});
    }
    return deadline;
  }

  bool look_ahead(Time horizon) override { return radio_->advance(horizon); }

  void finish() override {
    for (Gauge& gauge : gauges_) {
      gauge.tell_status();
    }
    fleet_->finish();
  }

 private:
  Time now() override { return host_.simulated() ? host_.now() : time_; }
  void send(Route route, ByteView packet) override {
    if (route.medium == Medium::kBackhaul) {
      host_.send(route, packet);
    } else {
      air_.send_up(sender_, route.peer, packet, route.within, now());
    }
  }
  void record(std::string_view topic, ByteView cdr) override { host_.record(topic, cdr); }
  void log(Level level, std::string_view text) override { host_.log(level, text); }
  Stopwatch& stopwatch() override { return host_.stopwatch(); }
  Time stamp(Time start, double time_s) override { return host_.stamp(start, time_s); }
  void switch_processor(std::uint32_t vehicle) override { host_.switch_processor(vehicle); }
  void advise(double speed_mps) override { host_.advise(speed_mps); }
  void not_advised(std::size_t rsu, const NoAdvice& why) override { host_.not_advised(rsu, why); }
  bool simulated() const override { return host_.simulated(); }
  void switch_sender(std::string_view vehicle) override { sender_ = vehicle_number(vehicle); }
  void moved(std::string_view vehicle, std::optional<radio::Position> position) override {
    air_.move(vehicle, position, time_);
  }

  void reach_the_present() {
    if (host_.simulated()) {
      time_ = host_.now();
    } else {
      catch_up(host_.now());
    }
  }

  void catch_up(Time present) {
    // The radio cannot skip, so the vehicles wait for it before they skip again.
    if (reached_ >= time_ && std::max(time_, fleet_->next_deadline()) < present - kFurthestBehind) {
      time_ = present;
    }
    while (step(present) && host_.now() < present + kLongestTurn) {
    }
  }

  /// Runs the first event that is due by `present`, or a stride towards it. Gives whether more may
  /// be due.
  bool step(Time present) {
    const Time timer = std::max(fleet_->next_deadline(), time_);
    const Time goal = std::min(timer, present);
    const Time until = host_.simulated() ? goal : stride_towards(goal);
    std::size_t rsu = first_to_arrive();
    if (radio_->advance(std::min(until, radio_->next_arrival(rsu)))) {
      rsu = first_to_arrive();
    }
    const std::optional<radio::Delivery> delivery = radio_->poll(rsu, until);
    reached_ = delivery ? delivery->due : until;
    time_ = std::max(time_, reached_);
    air_.sweep(time_);
    if (delivery) {
      watch_lateness(*delivery);
      hand_over(delivery->packet);
    } else if (until == timer) {
      fleet_->handle_timeout();
    }
    return delivery || until == timer || until < present;
  }

  /// Strides grow with the distance, or a step of the clock would take for ever.
  Time stride_towards(Time goal) const {
    return std::min(goal, reached_ + std::max(kStride, (goal - reached_) / 64));
  }

  std::size_t first_to_arrive() const {
    std::size_t first = 0;
    for (std::size_t rsu = 1; rsu < gauges_.size(); ++rsu) {
      first = radio_->next_arrival(rsu) < radio_->next_arrival(first) ? rsu : first;
    }
    return first;
  }

  void hand_over(const radio::Packet& packet) {
    const Route route{Medium::kAir, packet.rsu};
    if (packet.direction == radio::Direction::kUplink) {
      host_.send(route, packet.bytes);
    } else if (packet.link != link::kEveryLink || packet.vehicle == radio::kEveryVehicle) {
      fleet_->handle_packet(route, packet.bytes);
    } else if (const std::string* const name = air_.name_of(packet.vehicle)) {
      // A copy, since the vehicle may go while it handles the packet.
      fleet_->handle_broadcast(packet.rsu, packet.bytes, std::string(*name));
    }
  }

  void watch_lateness(const radio::Delivery& delivery) {
    if (const Duration lag = host_.now() - delivery.due; lag > kLate) {
      ++gauges_[delivery.packet.rsu].late_packets;
      gauges_.front().warn("radio_behind",
                           "the radio is " + std::to_string(lag / 1ms) +
                               " ms behind real time, which adds to the latency and may lose "
                               "reports; use fewer vehicles, or --runtime sim");
    }
  }

  Host& host_;
  std::unique_ptr<radio::Radio> radio_;
  VehicleAir air_;
  Time time_;                 ///< Of the latest event.
  Time reached_;              ///< By the radio. It lies before `time_` only after a skip.
  std::deque<Gauge> gauges_;  ///< By RSU.
  std::uint64_t sender_ = 0;
  std::unique_ptr<FleetStation> fleet_;
};

}  // namespace

std::unique_ptr<FleetStation> make_with_radio(const std::function<MakeFleet>& make,
                                              const Settings& settings,
                                              const StationSettings& station, Host& host) {
  return std::make_unique<FleetWithRadio>(make, settings, station, host);
}

}  // namespace cipherlane::stations
