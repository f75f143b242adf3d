// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/sim/simulation.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include "cipherlane/base/error.hpp"
#include "cipherlane/process/console.hpp"
#include "cipherlane/recording/fragment_tap.hpp"

namespace cipherlane::sim {
namespace {

using stations::Medium;
using stations::Route;

/// A station may spread its work over many timeouts at one instant, but not over this many.
constexpr std::uint64_t kMaxTimeoutsAtOnce = 1'000'000;

}  // namespace

/// One station, and the host that it sees.
///
/// An event is run as soon as its time comes, even if its processor is busy; it then sees the time
/// at which that is free. Since a processor takes its events in order, this equals waiting.
class Simulation::Node final : public stations::Host, private Stopwatch {
 public:
  Node(Simulation& simulation, std::size_t index)
      : simulation_(simulation),
        index_(index),
        is_fleet_(!simulation.settings_.stations[index].listens),
        busy_until_(1, kEpoch) {
    select_own_processor();
    const stations::Settings& settings = simulation.settings_;
    const stations::StationSettings& station = settings.stations[index];
    if (settings.record_fragments && !is_fleet_ && station.listens->medium == Medium::kAir) {
      tap_.emplace(settings.rsus[settings.rsu_index(station.name)].slug, *this);
    }
  }

  void adopt(std::unique_ptr<stations::Station> station) {
    station_ = std::move(station);
    arm_timer();
  }

  /// Runs one event. `call` takes the station.
  template <typename Call>
  void run(Call call) {
    select_own_processor();
    call(*station_);
    arm_timer();
  }

  void handle_packet(Route route, ByteView packet) {
    run([&](stations::Station& station) {
      if (tap_) {
        tap_->received(route, packet);
      }
      station.handle_packet(route, packet);
    });
  }

  void handle_timer(Time time) {
    if (time != armed_) {
      return;  // An earlier timer took this one's place.
    }
    armed_ = kNever;
    timeouts_at_once_ = time == last_timer_ ? timeouts_at_once_ + 1 : 0;
    last_timer_ = time;
    if (timeouts_at_once_ > kMaxTimeoutsAtOnce) {
      throw std::logic_error("a station's deadline never moves on, so virtual time cannot");
    }
    run([&](stations::Station& station) {
      if (station.next_deadline() <= time) {
        station.handle_timeout();
      }
    });
  }

  void look_ahead(Time horizon) {
    if (station_->look_ahead(horizon)) {
      select_own_processor();
      arm_timer();
    }
  }

  void finish() {
    select_own_processor();
    station_->finish();
  }

  Time now() override {
    return processor_ ? std::max(simulation_.now_, busy_until_[*processor_]) : simulation_.now_;
  }

  void send(Route route, ByteView packet) override {
    if (tap_) {
      tap_->sent(route, packet);
    }
    simulation_.carry(index_, now(), route, packet);
  }

  void record(std::string_view topic, ByteView cdr) override {
    simulation_.sink_(topic, now(), cdr);
  }

  void log(stations::Level level, std::string_view text) override { process::log(level, text); }

  Stopwatch& stopwatch() override { return *this; }

  bool simulated() const override { return true; }

  void switch_processor(std::uint32_t vehicle) override {
    if (is_fleet_) {
      busy_until_.resize(std::max(busy_until_.size(), std::size_t{vehicle} + 1), kEpoch);
      processor_ = vehicle;
    }
  }

 private:
  void start() override {
    if (simulation_.clock_ != nullptr) {
      simulation_.clock_->start();
    }
  }

  Duration stop(Work work) override {
    const Duration cost = simulation_.clock_ != nullptr
                              ? simulation_.clock_->stop(work)
                              : simulation_.costs_[static_cast<std::size_t>(work)];
    if (processor_) {
      busy_until_[*processor_] = now() + cost;
    }
    return cost;
  }

  /// The fleet has none: until it names a vehicle, it stays at the time of the event.
  void select_own_processor() {
    processor_ = is_fleet_ ? std::nullopt : std::optional<std::size_t>(0);
  }

  /// A deadline that moves later leaves its timer in the queue, to be armed again when it fires.
  void arm_timer() {
    const Time deadline = std::max(station_->next_deadline(), simulation_.now_);
    if (deadline < armed_) {
      armed_ = deadline;
      simulation_.events_.add_timer(deadline, index_);
    }
  }

  Simulation& simulation_;
  std::size_t index_;
  bool is_fleet_;
  std::vector<Time> busy_until_;  ///< by processor
  std::optional<std::size_t> processor_;
  Time armed_ = kNever;
  Time last_timer_ = kNever;
  std::uint64_t timeouts_at_once_ = 0;
  std::optional<recording::FragmentTap> tap_;
  std::unique_ptr<stations::Station> station_;
};

Simulation::Simulation(const stations::Settings& settings, const MakeStation& make, Sink sink,
                       Stopwatch* clock)
    : settings_(settings), sink_(std::move(sink)), clock_(clock) {
  for (std::size_t work = 0; work < costs_.size(); ++work) {
    const auto cost = settings.costs.find(kWorkNames[work]);
    if (cost == settings.costs.end() || cost->second < Duration::zero()) {
      throw ConfigError("derived.costs_us." + std::string(kWorkNames[work]) +
                        ": a simulation needs a cost of 0 or more for every kind of work");
    }
    costs_[work] = cost->second;
  }

  for (const stations::StationSettings& station : settings.stations) {
    if (station.role == stations::Role::kVehicle) {
      break;  // The guests come last.
    }
    fleet_ = station.listens ? fleet_ : nodes_.size();
    Node& node = *nodes_.emplace_back(std::make_unique<Node>(*this, nodes_.size()));
    node.adopt(make(station, node));
  }
}

Simulation::~Simulation() = default;

bool Simulation::step(Time limit) {
  nodes_[fleet_]->look_ahead(std::min(events_.next_time(), limit));
  if (events_.next_time() >= limit) {
    now_ = std::max(now_, limit);
    return false;
  }
  const Event event = events_.take();
  now_ = event.time;
  if (event.is_timer) {
    nodes_[event.node]->handle_timer(event.time);
  } else {
    nodes_[event.node]->handle_packet(event.route, event.packet);
  }
  return true;
}

void Simulation::hand_record(std::string_view topic, ByteView cdr) {
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    const std::vector<std::string>& reads = settings_.stations[node].reads;
    if (std::count(reads.begin(), reads.end(), topic) > 0) {
      nodes_[node]->run([&](stations::Station& station) { station.handle_record(topic, cdr); });
    }
  }
}

void Simulation::finish() {
  for (const std::unique_ptr<Node>& node : nodes_) {
    node->finish();
  }
}

/// A listener's peers are the numbers of the stations that dial it.
void Simulation::carry(std::size_t sender, Time time, Route route, ByteView packet) {
  const stations::StationSettings& from = settings_.stations[sender];
  if (!from.listens || from.listens->medium != route.medium) {
    events_.add_packet(time, from.dials.at(route.peer), {route.medium, sender}, packet);
    return;
  }
  // No guest runs here, so the fleet is all that hears a broadcast.
  const std::size_t dialer = route.peer == stations::kEveryPeer ? fleet_ : route.peer;
  const std::vector<std::size_t>& dials = settings_.stations.at(dialer).dials;
  const std::uint64_t peer = std::find(dials.begin(), dials.end(), sender) - dials.begin();
  events_.add_packet(time, dialer, {route.medium, peer}, packet);
}

}  // namespace cipherlane::sim
