// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>
#include <utility>

#include "cipherlane/roles/rsu.hpp"
#include "key_files.hpp"
#include "makers.hpp"
#include "publisher.hpp"
#include "trust_watch.hpp"

namespace cipherlane::stations {
namespace {

class RsuStation final : public Station, private Scribe, private roles::RsuOutput {
 public:
  RsuStation(const Settings& settings, const StationSettings& station, roles::RsuKeys keys,
             Host& host)
      : Scribe(settings, host, station.node, station.name),
        index_(settings.rsu_index(station.name)),
        trust_(settings, keys.trust, *this),
        rsu_(start_role(settings, [&] {
          return roles::Rsu(config_, index_, std::move(keys), *this, settings.seed + index_,
                            host.now());
        })) {
    applications_.start(settings, station, {*this, config_, station.role, nullptr});
  }

  void handle_packet(Route route, ByteView packet) override {
    const session::Hop hop =
        route.medium == Medium::kAir ? session::Hop::kAir : session::Hop::kBackhaul;
    const bool was_ready = rsu_.ready();
    rsu_.handle_packet(hop, route.peer, packet, host_.now());
    if (rsu_.ready() && !was_ready) {  // The first round waits for this.
      tell_status();
    }
  }

  void handle_record(std::string_view topic, ByteView cdr) override {
    note_clock(topic, cdr);
    applications_.handle_record(topic, cdr);
  }

  void handle_timeout() override {
    const Time now = host_.now();
    rsu_.handle_timeout(now);
    applications_.handle_timeout(now);
    if (now >= status_due()) {
      trust_.update(&rsu_);
      tell_status();
    }
  }

  Time next_deadline() const override {
    return std::min({rsu_.next_deadline(), applications_.next_deadline(), status_due()});
  }

  void finish() override { tell_status(); }

 private:
  void tell_status() { record_status(rsu_.ready(), rsu_.counters(), rsu_.drops()); }
  void decrypted(const roles::Result& result) override { publisher_.publish(result); }

  void round_closed(const roles::ClosedRound& round) override {
    records::RsuRound entry;
    entry.rsu = config_.sites[index_].name;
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
    if (!round.noise.empty() && records_truth()) {
      record(records::NoiseTruth{entry.rsu, round.round, false, round.noise});
    }
  }

  std::size_t index_;
  TrustWatch trust_;
  roles::Rsu rsu_;
  Applications applications_;
  Publisher publisher_{*this, config_, applications_};
};

}  // namespace

std::unique_ptr<Station> make_rsu_station(const Settings& settings, const StationSettings& station,
                                          Host& host) {
  StationKeys keys = load_keys(settings, station, host);
  return std::make_unique<RsuStation>(
      settings, station,
      roles::RsuKeys{keys.trust, std::move(keys.identities.front()),
                     load_he_key(settings, station, host), std::move(keys.secret)},
      host);
}

}  // namespace cipherlane::stations
