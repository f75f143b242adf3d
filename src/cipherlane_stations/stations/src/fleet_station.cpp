// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>

#include "cipherlane/roles/fleet.hpp"
#include "cipherlane/roles/signaller.hpp"
#include "key_files.hpp"
#include "makers.hpp"
#include "role_settings.hpp"
#include "shown_pseudonyms.hpp"
#include "trust_watch.hpp"

namespace cipherlane::stations {
namespace {

constexpr Duration kCountJoinedEvery = std::chrono::milliseconds(10);

/// To the microsecond, as a double holds no more of a Unix time. None if it cannot be a time.
std::optional<Time> traffic_time(std::optional<double> seconds) {
  constexpr double kFurthestS = 4e9;  // The difference of two must fit in a Duration.
  if (seconds && std::abs(*seconds) < kFurthestS) {
    return Time(std::chrono::microseconds(std::llround(*seconds * 1e6)));
  }
  return std::nullopt;
}

std::size_t place_of(const Settings& settings, const StationSettings& station) {
  return &settings.station(station.name) - settings.stations.data();
}

class Vehicles final : public FleetStation, private Scribe, private roles::FleetOutput {
 public:
  Vehicles(const Settings& settings, const StationSettings& station, roles::FleetKeys keys,
           Host& host)
      : Scribe(settings, host, station.node, station.name),
        guest_(station.role == Role::kVehicle),
        reads_signals_(std::count(station.reads.begin(), station.reads.end(),
                                  records::SignalPhases::kTopic) > 0),
        // Unlike the seeds of the RSUs' radios, and of any other station's vehicles.
        dice_(site_seed(settings, settings.rsus.size() + place_of(settings, station))),
        broadcast_losses_(settings.rsus.size(), radio::LossChains(roles_->radio.broadcast_loss)),
        shown_(settings, station, host),
        trust_(settings, keys.trust, *this),
        signaller_(start_signaller(settings, station, keys.trust)),
        fleet_(start_role(settings, [&] {
          keys.shown = shown_.read();
          return roles::Fleet(config_, std::move(keys), *this, settings.seed, host.now());
        })) {
    applications_.start(settings, station, {*this, config_, station.role, nullptr});
  }

  void handle_record(std::string_view topic, ByteView cdr) override {
    if (topic == records::TrafficFrame::kTopic || topic == records::TrafficFields::kTopic ||
        topic == records::EquippedFrame::kTopic) {
      handle_frame(cdr);
    } else if (topic == records::SignalPhases::kTopic && signaller_) {
      signaller_->send(cdr, host_.now());
    } else if (const auto clock = note_clock(topic, cdr); clock && signaller_ && !reads_signals_) {
      records::SignalPhases only_time;
      only_time.round = clock->round;
      only_time.time_s = clock->time_s;
      signaller_->send(records::to_cdr(only_time), host_.now());
    }
    applications_.handle_record(topic, cdr);
  }

  void handle_frame(ByteView cdr) override {
    auto frame = read_frame(*roles_, cdr);
    if (!frame) {
      drops().count(roles::Drop::kBadFrame);
      return;
    }
    const std::size_t each = roles_->own_fields;
    const std::optional<Time> time = traffic_time(frame->time_s);
    std::vector<roles::Motion> motions;
    motions.reserve(frame->x.size());
    for (std::size_t i = 0; i < frame->x.size(); ++i) {
      const std::uint32_t* const own = frame->values.data() + i * each;
      motions.push_back({{frame->x[i], frame->y[i]}, frame->speed[i], time, {own, own + each}});
    }
    fleet_.handle_frame(frame->round, std::move(frame->ids), std::move(motions), host_.now());
    count_joined_at_ = frame->round == roles::kNoRound ? host_.now() : kNever;
  }

  void handle_sample(std::string_view vehicle, const Sample& sample) override {
    if (const std::size_t wanted = roles_->own_fields; sample.fields.size() < wanted) {
      drops().count(roles::Drop::kBadSample);
      warn("missing_fields", "vehicle " + std::string(vehicle) +
                                 " does not report: its input has " +
                                 std::to_string(sample.fields.size()) + " of the " +
                                 std::to_string(wanted) + " values that reporting.fields needs");
      return;
    }
    const roles::Motion motion{
        {sample.x, sample.y}, sample.speed, traffic_time(sample.time_s), sample.fields};
    fleet_.handle_sample(std::string(vehicle), motion, host_.now());
  }

  void handle_packet(Route route, ByteView packet) override {
    if (route.medium == Medium::kAir) {
      fleet_.handle_packet(route.peer, packet, host_.now());
    } else if (signaller_) {
      signaller_->handle_packet(packet, host_.now());
    }
  }

  void handle_broadcast(std::size_t site, ByteView packet, std::string_view heard_by) override {
    fleet_.handle_packet(site, packet, host_.now(), heard_by);
  }

  void handle_timeout() override {
    const Time now = host_.now();
    if (now >= status_due()) {
      tell_status();
      trust_.update(signaller_.get(), &fleet_);
    }
    if (signaller_) {
      signaller_->handle_timeout(now);
    }
    fleet_.handle_timeout(now);
    applications_.handle_timeout(now);
    if (now >= count_joined_at_) {
      const bool waiting = fleet_.counters().at("waiting_to_join") > 0;
      count_joined_at_ = waiting ? now + kCountJoinedEvery : kNever;
      if (!waiting) {
        tell_status();  // The first round waits for this.
      }
    }
  }

  Time next_deadline() const override {
    return std::min({fleet_.next_deadline(), applications_.next_deadline(), status_due(),
                     count_joined_at_, signaller_ ? signaller_->next_deadline() : kNever});
  }

  void finish() override { tell_status(); }

 private:
  /// A station that sends signal phases dials the TMC after all the RSUs.
  std::unique_ptr<roles::Signaller> start_signaller(const Settings& settings,
                                                    const StationSettings& station,
                                                    const pq::Trust& trust) {
    auto identity = load_signals_key(settings, station, trust, host_);
    return identity ? std::make_unique<roles::Signaller>(
                          config_, trust, std::move(*identity), settings.rsus.size(),
                          static_cast<session::Output&>(*this), drops(), settings.seed)
                    : nullptr;
  }

  /// Latencies are corrected by the RSUs' readings of the TMC's clock, so that of the signals' link
  /// has no use.
  void clock_read(const session::ClockReading& reading) override {
    if (reading.hop == session::Hop::kAir) {
      Scribe::clock_read(reading);
    }
  }

  void tell_status() { record_status(true, fleet_.counters(), fleet_.drops()); }

  void warn(std::string_view subject, std::string_view text) override {
    // A guest's node says that itself, and knows the cause.
    if (!guest_ || subject != roles::kStaleInput) {
      Scribe::warn(subject, text);
    }
  }

  void round_sent(const roles::SentRound& round) override {
    records::ReportsSent sent;
    sent.rsu = config_.sites[round.site].name;
    sent.round = round.round;
    sent.in_range = round.in_range;
    // From the round's start, so that a fleet that wakes late pays for it in latency.
    const Time start = config_.reporting.start_of(round.round);
    sent.sampled_ns.assign(round.reports.size(), to_ns(start));
    for (const roles::SentReport& report : round.reports) {
      sent.link.push_back(report.link);
      sent.encrypt_ns.push_back(to_u32_ns(report.encrypt));
      sent.serialize_ns.push_back(to_u32_ns(report.serialize));
      sent.fragment_ns.push_back(to_u32_ns(report.fragment));
      sent.packets.push_back(report.transmission.packets);
      sent.bytes.push_back(report.transmission.bytes);
    }
    record(sent);
    if (records_truth() && !round.reports.empty()) {
      records::ReportsTruth truth{sent.rsu, sent.round, sent.link, {}, {}};
      for (const roles::SentReport& report : round.reports) {
        truth.vehicle.emplace_back(report.vehicle);
      }
      truth.values.assign(round.values.begin(), round.values.end());
      record(truth);
    }
    Advice advice;
    applications_.handle_round(round, advice);
    pass_on(advice, round);
    if (guest_ && advice.speeds_mps().empty()) {
      host_.not_advised(round.site, applications_.why_no_advice(round));
    }
  }

  /// To a guest's own stack, or to the traffic that drives the fleet.
  void pass_on(const Advice& advice, const roles::SentRound& round) {
    records::AdvisedSpeeds speeds;
    speeds.rsu = config_.sites[round.site].name;
    speeds.round = round.round;
    for (const auto& [vehicle, speed_mps] : advice.speeds_mps()) {
      speeds.vehicle.emplace_back(vehicle);
      speeds.speed_mps.push_back(speed_mps);
      if (guest_) {
        host_.advise(speed_mps);
      }
    }
    if (!speeds.vehicle.empty() && (!guest_ || records_truth())) {
      record(speeds);
    }
  }

  void advised(const roles::Advisory& advisory) override {
    // It says how traffic flows and not how to drive, so only a guest's own stack has a use for it.
    if (guest_) {
      records::Advisory heard;
      heard.vehicle = advisory.vehicle;
      heard.rsu = config_.sites[advisory.site].name;
      heard.round = advisory.round;
      heard.speed_mps = advisory.speed_mps;
      record(heard);
    }
  }

  void send_report(session::Hop /*hop*/, std::uint64_t site, ByteView packet,
                   Duration within) override {
    host_.send({Medium::kAir, site, within}, packet);
  }

  void at_work(std::uint32_t visit, std::string_view vehicle) override {
    host_.switch_sender(vehicle);
    host_.switch_processor(visit);
  }

  void moved(std::string_view vehicle, std::optional<roles::Point> position) override {
    host_.moved(vehicle,
                position ? std::optional(radio::Position{position->x, position->y}) : std::nullopt);
  }

  void showing(std::uint64_t serial) override { shown_.add(serial); }

  bool hears(std::size_t site, std::string_view vehicle) override {
    const bool lost = broadcast_losses_.at(site).draw(vehicle_number(vehicle), dice_);
    if (lost) {
      drops().count(radio::Drop::kLost);
    }
    return !lost;
  }

  bool guest_;
  bool reads_signals_;
  radio::Dice dice_;
  std::vector<radio::LossChains> broadcast_losses_;  ///< By RSU.
  ShownPseudonyms shown_;
  TrustWatch trust_;
  std::unique_ptr<roles::Signaller> signaller_;
  roles::Fleet fleet_;
  Applications applications_;
  Time count_joined_at_ = kNever;
};

}  // namespace

std::unique_ptr<FleetStation> make_vehicles(const Settings& settings,
                                            const StationSettings& station, Host& host) {
  return std::make_unique<Vehicles>(settings, station, load_fleet_keys(settings, station, host),
                                    host);
}

}  // namespace cipherlane::stations
