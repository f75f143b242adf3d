// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "makers.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

#include "cipherlane/round_trip/receiver.hpp"
#include "cipherlane/round_trip/sender.hpp"
#include "key_files.hpp"
#include "role_settings.hpp"
#include "scribe.hpp"
#include "trust_watch.hpp"

namespace cipherlane::stations {
namespace {

/// The sender, in the fleet's place.
class SenderStation final : public FleetStation, private Scribe, private round_trip::SenderOutput {
 public:
  SenderStation(const Settings& settings, const StationSettings& station, const StationKeys& keys,
                Host& host)
      : Scribe(settings, host, station.node, station.name),
        trust_(settings, keys.trust, *this),
        sender_(config_, keys.trust, keys.identities.front(), *this, settings.seed) {
    // It stands beside the receiver, where a radio lets it hear broadcasts.
    const roles::Point at = config_.sites.front().position;
    host.switch_sender(station.name);
    host.moved(station.name, radio::Position{at.x, at.y});
  }

  void handle_frame(ByteView cdr) override {
    const auto frame = read_frame(*roles_, cdr);
    if (!frame) {
      drops().count(roles::Drop::kBadFrame);
      return;
    }
    std::vector<roles::Motion> motions(frame->x.size());
    for (std::size_t i = 0; i < motions.size(); ++i) {
      motions[i].position = {frame->x[i], frame->y[i]};
      motions[i].speed_mps = frame->speed[i];
    }
    sender_.handle_frame(frame->round, motions);
  }

  /// Only frames start trials.
  void handle_sample(std::string_view /*vehicle*/, const Sample& /*sample*/) override {
    drops().count(roles::Drop::kBadSample);
  }

  void handle_packet(Route /*route*/, ByteView packet) override {
    host_.switch_processor(0);
    const bool was_ready = sender_.ready();
    sender_.handle_packet(packet, host_.now());
    if (sender_.ready() != was_ready) {
      tell_status();
    }
  }

  void handle_timeout() override {
    host_.switch_processor(0);
    if (host_.now() >= status_due()) {
      tell_status();
      trust_.update(&sender_);
    }
    sender_.handle_timeout(host_.now());
  }

  Time next_deadline() const override { return std::min(sender_.next_deadline(), status_due()); }

  void finish() override { tell_status(); }

 private:
  void tell_status() { record_status(sender_.ready(), sender_.counters(), sender_.drops()); }

  void trial_ended(const round_trip::Trial& trial) override {
    const Duration rtt = host_.now() - trial.started;
    records::RoundTrip entry;
    entry.round = trial.round;
    entry.vehicles = trial.vehicles;
    entry.answered = trial.answered;
    entry.rtt_ns = rtt.count();
    entry.encrypt_ns = trial.encrypt.count();
    entry.serialize_ns = trial.serialize.count();
    entry.fragment_ns = trial.sent.fragment.count();
    entry.reassemble_ns = trial.reassemble.count();
    entry.deserialize_ns = trial.deserialize.count();
    entry.decrypt_ns = trial.decrypt.count();
    entry.ciphertext_bytes = trial.sent.ciphertext_bytes;
    entry.packets = trial.sent.transmission.packets;
    entry.bytes = trial.sent.transmission.bytes;
    if (trial.result) {
      entry.result = {*trial.result};
    }
    record(entry);
    if (records_truth()) {
      record(records::RoundTripTruth{trial.round, true, {trial.value}});
    }
    // Whoever starts each trial when the last has ended learns of that from the counters.
    tell_status();
    print(trial, rtt);
  }

  void print(const round_trip::Trial& trial, Duration rtt) {
    if (!trial.answered) {
      warn("unanswered",
           "a trial got no answer: the link was lost, or reporting.deadline_ms passed");
      return;
    }
    if (!trial.result) {
      warn("refused_sum", "refused a result that cannot be right; the drop counters say why");
      return;
    }
    if (prints_.due(config_.reporting.start_of(trial.round))) {
      std::ostringstream line;
      line << std::fixed << std::setprecision(2) << "round trip" << std::setw(9)
           << to_seconds(rtt) * 1e3 << " ms | ";
      if (round_trip::averages(config_)) {
        line << trial.vehicles << " vehicles at " << *trial.result << " m/s";
      } else {
        line << std::setprecision(0) << *trial.result << " of " << trial.vehicles << " present";
      }
      host_.log(Level::kInfo, line.str());
    }
  }

  TrustWatch trust_;
  round_trip::Sender sender_;
  EverySecond prints_;
};

/// The receiver, in an RSU's place.
class ReceiverStation final : public Station, private Scribe, private round_trip::ReceiverOutput {
 public:
  ReceiverStation(const Settings& settings, const StationSettings& station, const StationKeys& keys,
                  Host& host)
      : Scribe(settings, host, station.node, station.name),
        trust_(settings, keys.trust, *this),
        receiver_(config_, keys.trust, keys.identities.front(), *this, settings.seed, host.now()) {}

  void handle_packet(Route route, ByteView packet) override {
    receiver_.handle_packet(route.peer, packet, host_.now());
  }

  void handle_timeout() override {
    if (host_.now() >= status_due()) {
      tell_status();
      trust_.update(&receiver_);
    }
    receiver_.handle_timeout(host_.now());
  }

  Time next_deadline() const override { return std::min(receiver_.next_deadline(), status_due()); }

  void finish() override {
    receiver_.close();
    tell_status();
  }

 private:
  void tell_status() { record_status(true, receiver_.counters(), receiver_.drops()); }

  void added(roles::Round round, const std::vector<std::uint32_t>& values) override {
    if (records_truth()) {
      record(records::RoundTripTruth{round, false, values});
    }
  }

  void answered(const round_trip::Answer& answer) override {
    records::RoundTripWork entry;
    entry.round = answer.round;
    entry.reassemble_ns = answer.reassemble.count();
    entry.deserialize_ns = answer.deserialize.count();
    entry.encrypt_ns = answer.encrypt.count();
    entry.add_ns = answer.add.count();
    entry.finish_sum_ns = answer.finish.count();
    entry.serialize_ns = answer.serialize.count();
    entry.fragment_ns = answer.sent.fragment.count();
    entry.ciphertext_bytes = answer.sent.ciphertext_bytes;
    entry.packets = answer.sent.transmission.packets;
    entry.bytes = answer.sent.transmission.bytes;
    record(entry);
  }

  TrustWatch trust_;
  round_trip::Receiver receiver_;
};

}  // namespace

std::unique_ptr<FleetStation> make_sender(const Settings& settings, const StationSettings& station,
                                          Host& host) {
  return std::make_unique<SenderStation>(settings, station, load_keys(settings, station, host),
                                         host);
}

std::unique_ptr<Station> make_receiver(const Settings& settings, const StationSettings& station,
                                       Host& host) {
  return std::make_unique<ReceiverStation>(settings, station, load_keys(settings, station, host),
                                           host);
}

}  // namespace cipherlane::stations
