// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/testbed.hpp"

#include <algorithm>
#include <utility>

namespace cipherlane::roles {

class Testbed::Outlet final : public FleetOutput, public RsuOutput {
 public:
  /// `dials` is the hop on which this role's packets are an uplink.
  Outlet(Testbed& testbed, Stopwatch& stopwatch, std::optional<Hop> dials)
      : testbed_(testbed), log_(testbed.log), stopwatch_(stopwatch), dials_(dials) {}

  void send(Hop hop, std::uint64_t /*peer*/, ByteView bytes) override {
    Packet packet{hop, dials_ == hop, bytes.to_bytes()};
    if (!testbed_.filter || testbed_.filter(packet)) {
      testbed_.inject(std::move(packet));
    }
  }
  void link_event(const session::LinkEvent& event) override {
    session::LinkEvent& kept = log_.events.emplace_back(event);
    kept.rsu = {};
    kept.times = nullptr;
  }
  void clock_read(const session::ClockReading& reading) override {
    log_.clocks.emplace_back(reading).rsu = {};
  }
  void warn(std::string_view /*subject*/, std::string_view text) override {
    log_.warnings.emplace_back(text);
  }
  Stopwatch& stopwatch() override { return stopwatch_; }
  void round_sent(const SentRound& round) override {
    SentRound& kept = log_.sent.emplace_back(round);
    for (SentReport& report : kept.reports) {
      report.vehicle = {};
    }
    for (const Driver& driver : std::exchange(kept.drivers, {})) {
      log_.notices = *driver.notices;
    }
  }
  void advised(const Advisory& advisory) override {
    log_.advisories.emplace_back(advisory).vehicle = {};
  }
  void round_closed(const ClosedRound& round) override { log_.closed.push_back(round); }
  void decrypted(const Result& result) override {
    log_.results.emplace_back(result).encrypted = {};
  }

 private:
  Testbed& testbed_;
  Log& log_;
  Stopwatch& stopwatch_;
  std::optional<Hop> dials_;
};

Testbed::Testbed(Stopwatch& stopwatch, Time start)
    : now_(start),
      from_fleet_(std::make_unique<Outlet>(*this, stopwatch, Hop::kAir)),
      from_rsu_(std::make_unique<Outlet>(*this, stopwatch, Hop::kBackhaul)),
      from_tmc_(std::make_unique<Outlet>(*this, stopwatch, std::nullopt)) {}

Testbed::~Testbed() = default;

void Testbed::start_fleet(const Config& config, FleetKeys keys, Duration clock_ahead) {
  clock_ahead_ = clock_ahead;
  fleet_.emplace(config, std::move(keys), *from_fleet_, 1, fleet_now());
}

void Testbed::start_rsu(const Config& config, RsuKeys keys) {
  rsu_.emplace(config, 0, std::move(keys), *from_rsu_, 2, now_);
}

void Testbed::start_tmc(const Config& config, TmcKeys keys) {
  tmc_.emplace(config, std::move(keys), *from_tmc_);
}

void Testbed::inject(Packet packet) { in_flight_.emplace_back(now_ + kFlight, std::move(packet)); }

void Testbed::run_for(Duration span) {
  const Time end = now_ + span;
  for (Time next = next_event(); next <= end; next = next_event()) {
    now_ = std::max(now_, next);
    if (!in_flight_.empty() && in_flight_.front().first <= now_) {
      deliver(in_flight_.front().second);
      in_flight_.pop_front();
    } else if (fleet_ && fleet_->next_deadline() <= fleet_now()) {
      fleet_->handle_timeout(fleet_now());
    } else if (rsu_ && rsu_->next_deadline() <= now_) {
      rsu_->handle_timeout(now_);
    } else {
      tmc_->handle_timeout(now_);
    }
  }
  now_ = end;
}

void Testbed::deliver(const Packet& packet) {
  const bool air = packet.hop == Hop::kAir;
  if (air == packet.uplink) {
    if (rsu_) {
      rsu_->handle_packet(packet.hop, 0, packet.bytes, now_);
    }
  } else if (air && fleet_) {
    fleet_->handle_packet(0, packet.bytes, fleet_now(), packet.heard_by);
  } else if (!air && tmc_) {
    tmc_->handle_packet(0, packet.bytes, now_);
  }
}

Time Testbed::next_event() const {
  const Time fleet = fleet_ ? fleet_->next_deadline() : kNever;
  return std::min({in_flight_.empty() ? kNever : in_flight_.front().first,
                   fleet == kNever ? kNever : fleet - clock_ahead_,
                   rsu_ ? rsu_->next_deadline() : kNever, tmc_ ? tmc_->next_deadline() : kNever});
}

}  // namespace cipherlane::roles
