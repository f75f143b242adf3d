// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <utility>

#include "cipherlane/roles/tmc.hpp"
#include "key_files.hpp"
#include "makers.hpp"
#include "publisher.hpp"
#include "round_marks.hpp"
#include "trust_watch.hpp"

namespace cipherlane::stations {
namespace {

class TmcStation final : public Station, private Scribe, private roles::KeyHolderOutput {
 public:
  TmcStation(const Settings& settings, const StationSettings& station, roles::TmcKeys keys,
             Host& host)
      : Scribe(settings, host, station.node, station.name),
        trust_(settings, keys.trust, *this),
        tmc_(start_role(settings, [&] {
          return roles::Tmc(config_, std::move(keys), *this,
                            [this](ByteView cdr) { handle_signals(cdr); });
        })) {
    applications_.start(settings, station, {*this, config_, station.role, &tmc_});
    if (settings.real_time) {
      const Duration ahead = 2 * config_.handshake.freshness + config_.reporting.period;
      marks_.emplace(settings.keys_dir / "tmc.rounds", config_.sites.size(), host.now() + ahead);
    }
  }

  void handle_packet(Route route, ByteView packet) override {
    tmc_.handle_packet(route.peer, packet, host_.now());
  }

  void handle_record(std::string_view topic, ByteView cdr) override {
    note_clock(topic, cdr);
    applications_.handle_record(topic, cdr);
  }

  void handle_timeout() override {
    const Time now = host_.now();
    tmc_.handle_timeout(now);
    applications_.handle_timeout(now);
    if (now >= status_due()) {
      trust_.update(&tmc_);
      tell_status();
    }
  }

  Time next_deadline() const override {
    return std::min({tmc_.next_deadline(), applications_.next_deadline(), status_due()});
  }

  void finish() override { tell_status(); }

 private:
  /// They bring the traffic's time from the fleet's machine.
  void handle_signals(ByteView cdr) {
    if (const auto phases = records::from_cdr<records::SignalPhases>(cdr)) {
      note_clock({phases->round, phases->time_s});
    }
    applications_.handle_signals(cdr);
  }

  void tell_status() { record_status(true, tmc_.counters(), tmc_.drops()); }
  void decrypted(const roles::Result& result) override { publisher_.publish(result); }

  bool claim(std::size_t site, roles::Round round) override {
    if (marks_ && !marks_->kept() && !std::exchange(told_of_marks_, true)) {
      warn("round_marks",
           "cannot write tmc.rounds in the key folder, so after each start the TMC "
           "refuses the rounds of twice handshake.freshness_s, which it may have had before");
    }
    return !marks_ || marks_->claim(site, config_.reporting.start_of(round));
  }

  std::optional<RoundMarks> marks_;
  bool told_of_marks_ = false;
  TrustWatch trust_;
  roles::Tmc tmc_;
  Applications applications_;
  Publisher publisher_{*this, config_, applications_};
};

}  // namespace

std::unique_ptr<Station> make_tmc_station(const Settings& settings, const StationSettings& station,
                                          Host& host) {
  StationKeys keys = load_keys(settings, station, host);
  return std::make_unique<TmcStation>(
      settings, station,
      roles::TmcKeys{keys.trust, std::move(keys.identities.front()), std::move(keys.secret)}, host);
}

}  // namespace cipherlane::stations
