// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/rsu.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "announcer.hpp"
#include "cipherlane/roles/tmc.hpp"
#include "cipherlane/session/dialer.hpp"
#include "cipherlane/session/listener.hpp"
#include "he_key.hpp"
#include "key_holder.hpp"
#include "open_round.hpp"
#include "repairs.hpp"
#include "screening.hpp"

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;
using session::Session;
using session::Use;

/// After this many rounds without its report, rounds no longer wait for a vehicle.
constexpr int kRoundsUntilSilent = 3;
/// How often a change of seats is published, where broadcasts can be lost.
constexpr int kSeatingRepeats = 3;

/// A vehicle with a link.
struct Member {
  std::uint64_t serial;
  std::uint32_t link;
  he::PadStore pads;
  int missed = 0;
};

}  // namespace

class Rsu::State final : private session::Listener::Handler {
 public:
  State(const Config& config, std::size_t site, RsuKeys keys, RsuOutput& output, std::uint64_t seed,
        Time now)
      : reporting_(config.reporting),
        index_(site),
        site_(config.sites.at(site)),
        output_(output),
        key_(open_he_key(config, keys.trust, keys.he_key, now)),
        certified_key_(std::move(keys.he_key)),
        terms_(Terms::of(config, site, key_.fingerprint())),
        status_(Status{terms_, 0, {}}.encode()),
        air_(tune(config, Hop::kAir), output, drops_, seed),
        backhaul_(tune(config, Hop::kBackhaul), output, drops_, seed),
        vehicles_(
            air_,
            pq::Responder(*config.handshake.suite, keys.identity, keys.trust, pq::Kind::kPseudonym,
                          config.handshake.freshness, config.handshake.rotation),
            *this),
        tmc_(backhaul_, 0, site_.name,
             pq::Initiator(*config.handshake.suite, keys.identity, keys.trust, pq::Kind::kTmc,
                           std::string(kTmcSubject)),
             tmc_clock_),
        slots_(Slots::of(config)),
        seats_(config.radio.channel.transparent ? 1 : kSeatingRepeats),
        announcer_(slots_, seats_, air_, vehicles_),
        repairs_(config, site, air_.tuning, slots_),
        next_round_(reporting_.round_at(now) + 1) {
    if (!keys.he_secret_key.empty()) {
      key_holder_.emplace(config, keys.he_secret_key, output, drops_);
    }
    vehicles_.prepare(now);
    vehicles_.share_medium();
  }

  void handle_packet(Hop hop, std::uint64_t peer, ByteView packet, Time now) {
    if (hop == Hop::kAir) {
      vehicles_.handle_packet(peer, packet, now);
      close_rounds(now, /*overdue_too=*/false);
    } else if (const auto header = backhaul_.admit(packet)) {
      if (const auto message = tmc_.handle_packet(*header, packet, now)) {
        handle_tmc_message(*message, now);
      }
    }
  }

  void handle_trust(const pq::Trust& trust, Time now) {
    vehicles_.handle_trust(trust, now);
    tmc_.handle_trust(trust);
  }

  void handle_timeout(Time now) {
    open_rounds(reporting_.round_at(now), now);
    close_rounds(now, /*overdue_too=*/true);
    for (auto& [number, round] : rounds_) {
      if (auto request = now >= ask_at(round) ? repairs_.ask(number, round, now) : std::nullopt) {
        announcer_.request(std::move(*request), now);
      }
    }
    vehicles_.handle_timeout(now);
    if (now >= announce_at()) {
      announcer_.speak(status_, now);
    }
    tmc_.handle_timeout(now);
    if (must_dial()) {
      tmc_.dial(now);
    }
  }

  Time next_deadline() const {
    if (must_dial()) {
      return Time();
    }
    Time deadline = std::min({reporting_.start_of(next_round_), announce_at(),
                              vehicles_.next_deadline(), tmc_.next_deadline()});
    for (const auto& [number, round] : rounds_) {
      deadline = std::min({deadline, round.deadline, ask_at(round)});
    }
    return deadline;
  }

  bool ready() const { return key_holder_ || (tmc_.connected() && agreed_link_ == tmc_.link_id()); }

  Counters counters() const {
    Counters counters = key_holder_ ? key_holder_->counters() : Counters();
    counters.merge(air_.counters(/*dialer=*/false));
    counters.insert({{"reports_counted", reports_counted_},
                     {"rounds_closed", rounds_closed_},
                     {"rounds_withheld", rounds_withheld_},
                     {"vehicles_barred", vehicles_barred_},
                     {"pads_stored", pads_stored_},
                     {"waiting_for_turn", announcer_.waiting()},
                     {"links", vehicles_.size()}});
    return counters;
  }

  const Drops& drops() const { return drops_; }

 private:
  bool must_dial() const { return !key_holder_ && tmc_.idle(); }

  bool handle_opened(Session session, const pq::Peer& peer, std::uint32_t link) override {
    members_.insert(session, Member{peer.serial, link, he::PadStore(key_)});
    return true;
  }

  void handle_closed(Session session) override {
    members_.erase(session);
    seats_.give_back(session);
    for (auto& [number, round] : rounds_) {
      round.awaited.erase(session);
    }
  }

  /// A vehicle that pings may be in doubt about its seat.
  ByteView status(Session session) override {
    seats_.remind(session);
    return status_;
  }

  void handle_ask(const session::Asker& asker, const session::Ask& ask, Time now) override {
    announcer_.handle_ask(asker, ask, now);
    if (ask.round != 0 && !asker.linked && ask.round <= reporting_.round_at(now) + 1) {
      open_rounds(ask.round, now);
      const auto round = rounds_.find(ask.round);
      if (round != rounds_.end() && round->second.newcomers.values().size() < reporting_.capacity) {
        round->second.newcomers.insert(asker.link);
      }
    }
  }

  /// Where packets collide, repeats must wait for the turns that have been given.
  Time ask_at(const OpenRound& round) const {
    return air_.tuning.air.collides() ? std::max(round.ask_at, announcer_.free_at()) : round.ask_at;
  }

  Time announce_at() const {
    Time time = announcer_.next_deadline();
    for (const auto& [number, round] : rounds_) {
      // A crowd may send between the repairs, where that only delays them and there is time.
      const bool shared = announcer_.crowded() && !air_.tuning.air.collides() &&
                          slots_.end(round.size) <= reporting_.deadline / 3;
      time = round.holds_air() && !shared ? std::max(time, round.air_until) : time;
    }
    return time;
  }

  /// A vehicle cannot answer before it has heard of its seat.
  int rounds_until_silent() const {
    return kRoundsUntilSilent + static_cast<int>(2 * air_.tuning.delay() / reporting_.period);
  }

  void handle_message(Session session, const link::Received& received, Time now) override {
    Member& member = members_.at(session);
    Reader reader(*received.message);
    switch (read_type(reader)) {
      case Type::kReport: {
        const Round round = reader.u64();
        if (reader.ok()) {
          handle_report(session, member, round, reader.rest(), received.reassembly_time, now);
        }
        break;
      }
      case Type::kPass: {
        const Round round = reader.u64();
        if (reader.done() && round <= reporting_.round_at(now) + 1) {
          open_rounds(round, now);
          attend(session, member, round, now);
        }
        break;
      }
      case Type::kPad: {
        WorkTimes times = air_.timer();
        if (const auto id = member.pads.store(reader.rest(), times, drops_)) {
          ++pads_stored_;
          tell_pad(session, Type::kPadStored, *id, now);
        }
        break;
      }
      case Type::kPadQuery: {
        const he::PadId id = reader.u32();
        if (reader.done()) {
          tell_pad(session, member.pads.find(id) ? Type::kPadStored : Type::kPadUnknown, id, now);
        }
        break;
      }
      case Type::kWantKey:
        if (!vehicles_.busy(session)) {
          compose(air_.scratch, Type::kKey).raw(certified_key_);
          const Time expires = now + air_.tuning.patience(air_.scratch.size());
          vehicles_.send(session, air_.scratch, for_use(Use::kPad, expires), now);
        }
        break;
      default:
        drops_.count(session::Drop::kMalformedMessage);
        return;
    }
    if (!reader.done()) {
      drops_.count(session::Drop::kMalformedMessage);
    }
  }

  void handle_report(Session session, Member& member, Round number, ByteView report,
                     Duration reassembly_time, Time now) {
    // A vehicle's clock may be a little ahead of ours.
    if (number > reporting_.round_at(now) + 1) {
      drops_.count(Drop::kEarlyReport);
      return;
    }
    open_rounds(number, now);
    const bool awaited = attend(session, member, number, now);
    const auto found = rounds_.find(number);
    if (found == rounds_.end()) {
      drops_.count(Drop::kLateReport);
      return;
    }
    OpenRound& round = found->second;
    if (round.counted.contains(member.serial)) {
      drops_.count(Drop::kDuplicateReport);
      return;
    }
    if (!awaited) {
      round.surprised = true;
      seats_.remind(session);
    }
    // The key's own capacity may be a region's.
    if (round.reports.size() >= reporting_.capacity) {
      drops_.count(he::Drop::kOverCapacity);
      output_.warn(
          "over_capacity",
          "RSU " + site_.name + " leaves out reports: there are more than reporting.capacity");
      return;
    }
    if (const auto reason = screening_.leaves_out(number, member.serial, now)) {
      drops_.count(*reason);
      return;
    }
    if (!round.sum) {
      round.sum.emplace(key_, terms_.values);
      // The other reports are about to come.
      vehicles_.prefetch();
      in_stages(members_.size(), [&](std::size_t i) { members_.value(i).pads.prefetch(); });
    }
    WorkTimes times = air_.timer();
    const he::Added added = round.sum->add(report, member.pads, times, drops_);
    if (added.ok) {
      round.counted.insert(member.serial);
      round.reports.push_back(
          {member.link, now, reassembly_time, times[Work::kDeserialize], times[Work::kAdd]});
      ++reports_counted_;
    } else if (added.unknown_pad) {
      tell_pad(session, Type::kPadUnknown, *added.unknown_pad, now);
    }
  }

  /// A vehicle has spoken for a round, and will in each that follows. True if it was awaited.
  bool attend(Session session, Member& member, Round number, Time now) {
    member.missed = 0;
    if (seats_.take(session, member.link) && slots_.unseated_reports) {
      for (auto later = rounds_.upper_bound(number); later != rounds_.end(); ++later) {
        later->second.awaited.insert(session);
      }
    }
    for (auto& [each, round] : rounds_) {
      if (each < number) {
        round.newcomers.erase(member.link);
      }
    }
    const auto found = rounds_.find(number);
    if (found == rounds_.end()) {
      return false;
    }
    OpenRound& round = found->second;
    const bool newcomer = round.newcomers.erase(member.link);
    if (!round.awaited.erase(session)) {
      return newcomer;
    }
    repairs_.heard(round, now);
    return true;
  }

  void tell_pad(Session session, Type type, he::PadId id, Time now) {
    compose(air_.scratch, type).u32(id);
    vehicles_.send(session, air_.scratch, {}, now);
  }

  /// Opens the rounds up to `last`, each only once, but none whose deadline has passed.
  void open_rounds(Round last, Time now) {
    next_round_ = std::max(next_round_, reporting_.round_at(now - reporting_.deadline) + 1);
    for (; next_round_ <= last; ++next_round_) {
      OpenRound& round = rounds_[next_round_];
      const Time start = reporting_.start_of(next_round_);
      round.deadline = start + reporting_.deadline;
      round.seated = seats_.seated();
      round.size = seats_.size();
      std::vector<Session> awaited =
          slots_.unseated_reports ? seats_.unseated() : std::vector<Session>();
      for (std::size_t seat = 0; seat < round.seated.size(); ++seat) {
        if (round.seated[seat] != Seats::kFree && slots_.of_seat(seat, round.size, next_round_)) {
          awaited.push_back(round.seated[seat]);
        }
      }
      round.reports.reserve(awaited.size());
      round.awaited = FlatSet(std::move(awaited));
      repairs_.open(round, start);
      screening_.open(next_round_);
    }
  }

  /// Only a timeout closes overdue rounds, so that reports that already wait in the host's queue
  /// are counted first.
  void close_rounds(Time now, bool overdue_too) {
    for (auto entry = rounds_.begin(); entry != rounds_.end();) {
      if (entry->second.complete() || (overdue_too && now >= entry->second.deadline)) {
        close(entry->first, entry->second, now);
        entry = rounds_.erase(entry);
      } else {
        ++entry;
      }
    }
  }

  void close(Round number, OpenRound& round, Time now) {
    for (const Session session : round.awaited.values()) {
      if (++members_.at(session).missed < rounds_until_silent()) {
        seats_.remind(session);
      } else {
        seats_.give_back(session);
      }
    }
    const bool probe = screening_.close(number, round.reports.size());
    // Under noise, a missing result would show how few there were. So from its first report on,
    // the RSU sends a sum in every round that has slots.
    const bool any_cohort =
        reporting_.noise && !probe && reports_counted_ > 0 && number % slots_.stride == 0;
    if (round.reports.empty() && !any_cohort) {
      return;
    }
    ClosedRound closed;
    closed.round = number;
    closed.complete = round.complete();
    const bool too_few = round.reports.size() < reporting_.min_cohort && !any_cohort;
    closed.withheld = too_few || probe;
    closed.reports = std::move(round.reports);
    ++rounds_closed_;
    Bytes sum;
    rounds_withheld_ += closed.withheld ? 1 : 0;
    if (!too_few && !ready()) {
      drops_.count(Drop::kNoBackhaul);
    } else if (!too_few) {
      if (!round.sum) {
        round.sum.emplace(key_, terms_.values);
      }
      if (reporting_.noise) {
        closed.noise = random_.gaussians(terms_.values, reporting_.noise->sigma);
      }
      WorkTimes times = backhaul_.timer();
      sum = round.sum->finish(times, closed.noise);
      if (!key_holder_) {
        compose(backhaul_.scratch, probe ? Type::kProbe : Type::kSum)
            .u64(number)
            .u32(round.sum->count())
            .raw(sum);
        tmc_.send(backhaul_.scratch, {link::Priority::kUrgent, now + kSumLifetime}, now, times);
      }
      closed.finish = times[Work::kFinishSum];
      closed.sum_bytes = sum.size();
    }
    output_.round_closed(closed);
    if (key_holder_ && !too_few) {
      const auto answer =
          key_holder_->handle_sum(index_, number, round.sum->count(), sum, probe, now);
      if (answer.verdict) {
        handle_verdict(*answer.verdict, now);
      }
      status_ = key_holder_->status(index_);
    }
  }

  void handle_verdict(const Verdict& verdict, Time now) {
    if (const auto serial = screening_.handle_verdict(verdict, now)) {
      ++vehicles_barred_;
      const std::string who = "the pseudonym with serial number " + std::to_string(*serial);
      output_.warn(who, "RSU " + site_.name + " bars " + who + " for " +
                            std::to_string(Screening::kBarredFor / 1min) +
                            " minutes: its reports void the sums");
    }
  }

  void handle_tmc_message(ByteView message, Time now) {
    Reader reader(message);
    const Type type = read_type(reader);
    if (const auto verdict = type == Type::kVerdict ? Verdict::decode(reader) : std::nullopt) {
      handle_verdict(*verdict, now);
      return;
    }
    if (is_notice(type)) {
      if (ready() && vehicles_.size() > 0) {
        announcer_.add_notice(message);
      }
      return;
    }
    const auto status = Status::decode(type, reader);
    if (!status) {
      drops_.count(session::Drop::kMalformedMessage);
    } else if (const auto mismatch = terms_.mismatch(status->terms)) {
      drops_.count(Drop::kTermsMismatch);
      output_.warn(Drop::kTermsMismatch, "not sending sums to the TMC: " + *mismatch);
    } else {
      agreed_link_ = tmc_.link_id();
      status_ = message.to_bytes();
    }
  }

  const Reporting reporting_;
  const std::size_t index_;
  const Site site_;
  RsuOutput& output_;
  const he::PublicKey key_;
  const Bytes certified_key_;
  const Terms terms_;
  Bytes status_;  ///< The key holder's latest, which goes on to the vehicles as it is.
  Drops drops_;
  std::optional<KeyHolder> key_holder_;
  session::Port air_;
  session::Port backhaul_;
  session::Listener vehicles_;
  session::ClockOffset tmc_clock_;
  session::Dialer tmc_;
  std::optional<std::uint32_t> agreed_link_;
  const Slots slots_;
  Seats seats_;
  Announcer announcer_;
  const Repairs repairs_;
  Screening screening_{reporting_.min_cohort};
  he::SecretRandom random_;
  FlatMap<Session, Member> members_;
  std::map<Round, OpenRound> rounds_;
  Round next_round_;
  std::uint64_t reports_counted_ = 0;
  std::uint64_t rounds_closed_ = 0;
  std::uint64_t rounds_withheld_ = 0;
  std::uint64_t vehicles_barred_ = 0;
  std::uint64_t pads_stored_ = 0;
};

Rsu::Rsu(const Config& config, std::size_t site, RsuKeys keys, RsuOutput& output,
         std::uint64_t seed, Time now)
    : state_(std::make_unique<State>(config, site, std::move(keys), output, seed, now)) {}
Rsu::~Rsu() = default;

void Rsu::handle_packet(Hop hop, std::uint64_t peer, ByteView packet, Time now) {
  state_->handle_packet(hop, peer, packet, now);
}
void Rsu::handle_trust(const pq::Trust& trust, Time now) { state_->handle_trust(trust, now); }
void Rsu::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Rsu::next_deadline() const { return state_->next_deadline(); }
bool Rsu::ready() const { return state_->ready(); }
Counters Rsu::counters() const { return state_->counters(); }
const Drops& Rsu::drops() const { return state_->drops(); }

}  // namespace cipherlane::roles
