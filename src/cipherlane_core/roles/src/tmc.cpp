// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/tmc.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "cipherlane/apps/zones.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "listener.hpp"
#include "plausible.hpp"
#include "region_rounds.hpp"
#include "seen_rounds.hpp"
#include "window_planner.hpp"

namespace cipherlane::roles {
namespace {

/// What the TMC keeps of one RSU, across its links.
struct Source {
  Status status;
  Bytes encoded_status;
  SeenRounds rounds;
  std::optional<std::size_t> region;
};

}  // namespace

class Tmc::State final : private Listener::Handler {
 public:
  State(const Config& config, TmcKeys keys, TmcOutput& output)
      : config_(config),
        output_(output),
        decryptor_(he::Context(config.he_spec()), keys.he_secret_key),
        tolerance_(config.he_parameters().tolerance),
        port_(config, Hop::kBackhaul, output, drops_, 0),
        listener_(
            port_,
            pq::Responder(*config.handshake.suite, std::move(keys.identity), keys.trust,
                          pq::Kind::kRsu, config.handshake.freshness, config.handshake.rotation),
            *this) {
    for (std::size_t site = 0; site < config.sites.size(); ++site) {
      const Status status{Terms::of(config, site, decryptor_.fingerprint()), 0, {}};
      sources_.push_back({status, status.encode(), {}, {}});
    }
    for (const Region& region : config_.regions) {
      for (const std::size_t site : region.sites) {
        sources_.at(site).region = regions_.size();
      }
      regions_.emplace_back(region);
    }
    if (config_.guidance) {
      planner_.emplace(config_);
    }
  }

  void handle_signals(Round round, std::vector<Signal> signals, Time now) {
    if (planner_ && !planner_->handle_signals(round, std::move(signals), now)) {
      drops_.count(Drop::kBadSignals);
    }
  }

  void handle_timeout(Time now) {
    listener_.handle_timeout(now);
    for (std::size_t region = 0; region < regions_.size(); ++region) {
      close_region_rounds(region, now);
    }
    while (planner_ && now >= planner_->next_deadline()) {
      send_windows(planner_->plan(), now);
    }
  }

  Time next_deadline() const {
    Time deadline =
        std::min(listener_.next_deadline(), planner_ ? planner_->next_deadline() : kNever);
    for (const RegionRounds& region : regions_) {
      deadline = std::min(deadline, region.next_deadline());
    }
    return deadline;
  }

  Listener& listener() { return listener_; }
  const Drops& drops() const { return drops_; }

  Counters counters() const {
    return {{"sums_decrypted", sums_decrypted_},
            {"results_published", results_published_},
            {"links", listener_.size()}};
  }

 private:
  bool handle_opened(Session session, const pq::Peer& peer, std::uint32_t /*link*/) override {
    const auto site = std::find_if(config_.sites.begin(), config_.sites.end(),
                                   [&](const Site& each) { return each.name == peer.subject; });
    if (site == config_.sites.end()) {
      drops_.count(Drop::kUnknownRsu);
      output_.warn(name(Drop::kUnknownRsu), "RSU " + peer.subject + " is not in the scenario");
      return false;
    }
    sites_[session] = site - config_.sites.begin();
    return true;
  }

  void handle_closed(Session session) override { sites_.erase(session); }

  ByteView status(Session session) override { return sources_[sites_.at(session)].encoded_status; }

  void handle_message(Session session, const link::Received& received, Time now) override {
    Reader reader(*received.message);
    const Type type = read_type(reader);
    Result result;
    result.site = sites_.at(session);
    result.round = reader.u64();
    result.reporters = reader.u32();
    Source& source = sources_[result.site];
    if (type != Type::kSum || !reader.ok()) {
      drops_.count(Drop::kMalformedMessage);
    } else if (result.reporters < config_.reporting.min_cohort ||
               result.reporters > config_.reporting.capacity) {
      drops_.count(Drop::kBadCohort);
    } else if (result.round >
               config_.reporting.round_at(now + 2 * config_.handshake.freshness) + 1) {
      drops_.count(Drop::kEarlySum);
    } else if (!source.rounds.first_time(result.round)) {
      drops_.count(Drop::kDuplicateSum);
    } else {
      const ByteView sum = reader.rest();
      decrypt(sum, result);
      output_.decrypted(result);
      if (!result.zones.empty() && result.round > source.status.round) {
        advise(result, source);
        listener_.send(session, source.encoded_status, {}, now);
      }
      if (planner_) {
        planner_->handle_result(result);
      }
      if (source.region) {
        add_to_region(*source.region, result, sum, now);
      }
    }
  }

  void decrypt(ByteView sum, Result& result) {
    WorkTimes times = port_.timer();
    std::optional<he::Values> sums = decryptor_.decrypt(
        sum, sources_[result.site].status.terms.values, result.reporters, times, drops_);
    result.decrypt = times[Work::kDeserialize] + times[Work::kDecrypt];
    ++sums_decrypted_;
    const Reporting& reporting = config_.reporting;
    const std::size_t own_values = config_.sites[result.site].fields(reporting.fields.size());
    if (!sums || !check_plausible(*sums, own_values, result.reporters)) {
      return;
    }
    sums->resize(own_values);
    for (auto first = sums->begin(); first != sums->end(); first += values_per_zone()) {
      ZoneResult& zone = result.zones.emplace_back();
      zone.count = static_cast<std::uint32_t>(first[0]);
      if (zone.count > 0 && zone.count >= reporting.min_cohort) {
        zone.mean_speed_mps = first[1] * reporting.speed_step_mps / zone.count;
        zone.fields.assign(first + kFieldsPerZone, first + values_per_zone());
      }
    }
    result.sums = std::move(*sums);
    ++results_published_;
  }

  std::size_t values_per_zone() const { return kFieldsPerZone + config_.reporting.fields.size(); }

  bool check_plausible(const he::Values& sums, std::size_t own_values, std::uint32_t reporters) {
    const bool plausible =
        plausible_sums(config_.reporting, sums, own_values, reporters, tolerance_);
    if (!plausible) {
      drops_.count(he::Drop::kImplausibleSum);
    }
    return plausible;
  }

  void add_to_region(std::size_t region, const Result& result, ByteView sum, Time now) {
    if (const std::optional<Drop> drop = regions_[region].add(result, sum, now)) {
      drops_.count(*drop);
      output_.warn(name(*drop),
                   "region " + config_.regions[region].name + " leaves out a sum of RSU " +
                       config_.sites[result.site].name +
                       (*drop == Drop::kRegionFull ? ": it would pass the region's capacity"
                                                   : ": it came after the region's wait_ms"));
    }
    close_region_rounds(region, now);
  }

  void close_region_rounds(std::size_t region, Time now) {
    while (const auto closed = regions_[region].take_closed(now)) {
      WorkTimes times = port_.timer();
      const std::size_t values = sources_[closed->sites.front()].status.terms.values;
      const auto sums = decryptor_.decrypt_total(closed->subtotals, values, times, drops_);
      if (!sums || !check_plausible(*sums, values, closed->reporters)) {
        continue;
      }
      RegionResult result{region, closed->round, closed->sites, closed->reporters, 0, {}};
      std::int64_t speed_steps = 0;
      for (std::size_t first = 0; first < values; first += values_per_zone()) {
        result.count += static_cast<std::uint32_t>((*sums)[first]);
        speed_steps += (*sums)[first + 1];
      }
      if (apps::may_publish_overall_mean(closed->zone_counts, config_.reporting.min_cohort)) {
        result.mean_speed_mps = speed_steps * config_.reporting.speed_step_mps / result.count;
      }
      output_.region_decrypted(result);
    }
  }

  void send_windows(const std::map<std::size_t, GreenWindows>& by_site, Time now) {
    const Time expires = now + config_.reporting.period * config_.guidance->lifetime();
    for (const auto& [session, site] : sites_) {
      if (const auto found = by_site.find(site); found != by_site.end()) {
        listener_.send(session, encode_windows(found->second),
                       {link::Priority::kUrgent, expires, false}, now);
        output_.windows_sent(site, found->second);
      }
    }
  }

  /// The advice for a zone is the speed that its traffic keeps.
  static void advise(const Result& result, Source& source) {
    source.status.round = result.round;
    source.status.speed_mmps.clear();
    for (const ZoneResult& zone : result.zones) {
      source.status.speed_mmps.push_back(
          zone.mean_speed_mps ? static_cast<std::uint32_t>(std::llround(*zone.mean_speed_mps * 1e3))
                              : Status::kWithheld);
    }
    source.encoded_status = source.status.encode();
  }

  const Config config_;
  TmcOutput& output_;
  const he::Decryptor decryptor_;
  const std::int64_t tolerance_;
  Drops drops_;
  Port port_;
  Listener listener_;
  std::vector<Source> sources_;
  std::vector<RegionRounds> regions_;
  std::optional<WindowPlanner> planner_;
  std::unordered_map<Session, std::size_t> sites_;
  std::uint64_t sums_decrypted_ = 0;
  std::uint64_t results_published_ = 0;
};

Tmc::Tmc(const Config& config, TmcKeys keys, TmcOutput& output)
    : state_(std::make_unique<State>(config, std::move(keys), output)) {}
Tmc::~Tmc() = default;

void Tmc::handle_packet(std::uint64_t peer, ByteView packet, Time now) {
  state_->listener().handle_packet(peer, packet, now);
}
void Tmc::handle_signals(Round round, std::vector<Signal> signals, Time now) {
  state_->handle_signals(round, std::move(signals), now);
}
void Tmc::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Tmc::next_deadline() const { return state_->next_deadline(); }
Counters Tmc::counters() const { return state_->counters(); }
const Drops& Tmc::drops() const { return state_->drops(); }

}  // namespace cipherlane::roles
