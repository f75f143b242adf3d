// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/tmc.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "cipherlane/he/decryptor.hpp"
#include "listener.hpp"

namespace cipherlane::roles {
namespace {

/// Far more than the rounds that can be open, and so out of order, at one RSU.
constexpr std::size_t kRoundsRemembered = 256;

/// What the TMC keeps of one RSU, across its links.
struct Source {
  Status status;
  Bytes encoded_status;
  std::set<Round> rounds;

  /// Two sums of one round would show the vehicles that are in only one of them.
  bool first_time(Round round) {
    if ((rounds.size() == kRoundsRemembered && round < *rounds.begin()) ||
        !rounds.insert(round).second) {
      return false;
    }
    if (rounds.size() > kRoundsRemembered) {
      rounds.erase(rounds.begin());
    }
    return true;
  }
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
    for (const Site& site : config.sites) {
      const Status status{Terms::of(config, site, decryptor_.fingerprint()), 0, {}};
      sources_.push_back({status, status.encode(), {}});
    }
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
    } else if (!source.first_time(result.round)) {
      drops_.count(Drop::kDuplicateSum);
    } else {
      decrypt(reader.rest(), result);
      output_.decrypted(result);
      if (!result.zones.empty() && result.round > source.status.round) {
        advise(result, source);
        listener_.send(session, source.encoded_status, {}, now);
      }
    }
  }

  void decrypt(ByteView sum, Result& result) {
    WorkTimes times = port_.timer();
    std::optional<he::Values> sums = decryptor_.decrypt(sum, config_.sites[result.site].fields(),
                                                        result.reporters, times, drops_);
    result.decrypt = times[Work::kDeserialize] + times[Work::kDecrypt];
    ++sums_decrypted_;
    if (!sums) {
      return;
    }
    const Reporting& reporting = config_.reporting;
    const std::int64_t top_speed = reporting.speed_steps(reporting.max_speed_mps);
    std::vector<ZoneResult> zones;
    for (std::size_t field = 0; field < sums->size(); field += kFieldsPerZone) {
      const std::int64_t count = (*sums)[field];
      const std::int64_t speed = (*sums)[field + 1];
      if (count > result.reporters || speed > count * top_speed + tolerance_) {
        drops_.count(he::Drop::kImplausibleSum);
        return;
      }
      ZoneResult& zone = zones.emplace_back();
      zone.count = static_cast<std::uint32_t>(count);
      if (count > 0 && count >= reporting.min_cohort) {
        zone.mean_speed_mps = speed * reporting.speed_step_mps / count;
      }
    }
    result.zones = std::move(zones);
    result.sums = std::move(*sums);
    ++results_published_;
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
void Tmc::handle_timeout(Time now) { state_->listener().handle_timeout(now); }
Time Tmc::next_deadline() const { return state_->listener().next_deadline(); }
Counters Tmc::counters() const { return state_->counters(); }
const Drops& Tmc::drops() const { return state_->drops(); }

}  // namespace cipherlane::roles
