// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <memory>

#include "cipherlane/link/packet.hpp"
#include "cipherlane/stations/factory.hpp"
#include "makers.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

using radio::Direction;

/// The air around one RSU, or its backhaul. All packets of that medium pass here, whichever process
/// sent them. The RSU is on the antenna.
class Radio final : public Station, private Scribe {
 public:
  Radio(const Settings& settings, Medium medium, std::size_t index, Host& host)
      : Scribe(settings, host, medium == Medium::kAir ? "radio" : "backhaul",
               settings.rsus.at(index).name),
        medium_(medium),
        index_(medium == Medium::kAir ? index : 0),
        // The complement keeps the backhaul's draws apart from those of the air.
        radio_(medium == Medium::kAir
                   ? settings.start_radio()
                   : roles_->backhaul.start({{{}, 0, ~site_seed(settings, index)}})) {}

  void handle_packet(Route route, ByteView packet) override {
    Drops counted_on_arrival;
    const auto header = link::peek(packet, counted_on_arrival);
    radio_->send({route.medium == medium_ ? Direction::kUplink : Direction::kDownlink, index_,
                  route.peer, header ? header->link_id : 0, packet},
                 host_.now());
  }

  void handle_timeout() override {
    const Time now = host_.now();
    do {
      while (const auto delivery = radio_->poll(index_, now)) {
        const radio::Packet& packet = delivery->packet;
        const bool uplink = packet.direction == Direction::kUplink;
        host_.send({uplink ? Medium::kAntenna : medium_, packet.vehicle}, packet.bytes);
      }
    } while (radio_->advance(now));
    if (now >= status_due()) {
      tell_status();
    }
  }

  Time next_deadline() const override {
    return std::min(radio_->next_deadline(index_), status_due());
  }

  void finish() override { tell_status(); }

 private:
  void tell_status() {
    session::Counters counters;
    if (medium_ == Medium::kAir) {
      counters["busy_us"] = radio_->busy(index_) / std::chrono::microseconds(1);
    }
    record_status(true, counters, radio_->drops(index_));
  }

  Medium medium_;
  std::size_t index_;  ///< Of the RSU among the radio's sites.
  std::unique_ptr<radio::Radio> radio_;
};

/// Lends a station another host, but hands its packets for one medium to a second station.
class Splice final : public Host {
 public:
  Splice(Host& host, Medium sent_on, Medium heard_on)
      : host_(host), sent_on_(sent_on), heard_on_(heard_on) {}

  void join(Station& other) { other_ = &other; }

  void send(Route route, ByteView packet) override {
    if (route.medium == sent_on_) {
      other_->handle_packet({heard_on_, route.peer}, packet);
    } else {
      host_.send(route, packet);
    }
  }
  Time now() override { return host_.now(); }
  void record(std::string_view topic, ByteView cdr) override { host_.record(topic, cdr); }
  void log(Level level, std::string_view text) override { host_.log(level, text); }
  Stopwatch& stopwatch() override { return host_.stopwatch(); }
  bool simulated() const override { return host_.simulated(); }
  Time stamp(Time start, double time_s) override { return host_.stamp(start, time_s); }

 private:
  Host& host_;
  Medium sent_on_;
  Medium heard_on_;
  Station* other_ = nullptr;
};

/// An RSU and its radio as one station. The radio only queues what it is handed, so the RSU may
/// answer from inside a delivery.
class RsuWithRadio final : public Station {
 public:
  RsuWithRadio(Medium medium, MakeListener* make, const Settings& settings,
               const StationSettings& station, Host& host)
      : medium_(medium),
        to_rsu_(host, Medium::kAntenna, medium),
        to_radio_(host, medium, Medium::kAntenna),
        radio_(settings, medium, settings.rsu_index(station.name), to_rsu_),
        rsu_(make(settings, station, to_radio_)) {
    to_rsu_.join(*rsu_);
    to_radio_.join(radio_);
  }

  void handle_packet(Route route, ByteView packet) override {
    (route.medium == medium_ ? radio_ : *rsu_).handle_packet(route, packet);
  }

  void handle_record(std::string_view topic, ByteView cdr) override {
    rsu_->handle_record(topic, cdr);
  }

  void handle_timeout() override {
    radio_.handle_timeout();
    if (to_radio_.now() >= rsu_->next_deadline()) {
      rsu_->handle_timeout();
    }
  }

  Time next_deadline() const override {
    return std::min(radio_.next_deadline(), rsu_->next_deadline());
  }

  void finish() override {
    radio_.finish();
    rsu_->finish();
  }

 private:
  Medium medium_;
  Splice to_rsu_;
  Splice to_radio_;
  Radio radio_;
  std::unique_ptr<Station> rsu_;
};

}  // namespace

std::unique_ptr<Station> make_radio(const Settings& settings, std::size_t index, Host& host) {
  if (settings.roles->radio.side != radio::Side::kRsu) {
    throw ConfigError(
        "link.radio: this radio runs with the vehicles, so an RSU has none to run apart; start the "
        "RSU without external_radio, and no radio node");
  }
  return std::make_unique<Radio>(settings, Medium::kAir, index, host);
}

std::unique_ptr<Station> make_behind_radio(Medium medium, MakeListener* make,
                                           const Settings& settings, const StationSettings& station,
                                           Host& host) {
  return std::make_unique<RsuWithRadio>(medium, make, settings, station, host);
}

}  // namespace cipherlane::stations
