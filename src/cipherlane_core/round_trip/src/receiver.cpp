// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/round_trip/receiver.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "cipherlane/base/error.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/he/sum.hpp"
#include "cipherlane/session/listener.hpp"
#include "protocol.hpp"

namespace cipherlane::round_trip {
namespace {

using roles::Round;
using session::Session;

constexpr double kMpsPerMph = 0.44704;
constexpr double kSlowestMph = 40;
constexpr double kFastestMph = 60;
/// The ciphertext that one timeout makes and adds, though never less than one vehicle's. This is
/// some milliseconds of work under any profile.
constexpr std::size_t kBytesPerStep = 65536;

/// The sender's public key, and all that is made under it.
struct Keyed {
  explicit Keyed(const he::PublicKey& public_key)
      : key(public_key), sender_pads(key), others(key, kFields, 0), others_pads(key) {}

  he::PublicKey key;
  he::PadStore sender_pads;
  he::PadId newest_pad = 0;
  he::Encryptor others;
  he::PadStore others_pads;
};

/// A sum that is being made.
struct Job {
  he::Sum sum;
  std::uint32_t vehicles;
  Time expires;
  Time step_at;
  std::vector<std::uint32_t> values{};
};

/// What lives and dies with the link to one sender.
struct Client {
  Session session;
  std::optional<Keyed> keyed{};
  // Of its newest trial.
  std::optional<Round> round{};
  Duration reassemble{};
  std::optional<Job> job{};
  std::optional<Answer> leaving{};
  Bytes repeatable{};  ///< The result, if it is one packet, which the link does not repair.
};

}  // namespace

class Receiver::State final : private session::Listener::Handler {
 public:
  State(const roles::Config& config, const pq::Trust& trust, pq::Identity identity,
        ReceiverOutput& output, std::uint64_t seed, Time now)
      : config_(config),
        output_(output),
        sizes_(he_parameters(config)),
        random_(seed),
        tally_(output),
        port_(roles::tune(config, session::Hop::kAir), tally_, drops_, seed),
        listener_(
            port_,
            pq::Responder(*config.handshake.suite, std::move(identity), trust, pq::Kind::kPseudonym,
                          config.handshake.freshness, config.handshake.rotation),
            *this) {
    listener_.prepare(now);
  }

  void handle_packet(std::uint64_t peer, ByteView packet, Time now) {
    listener_.handle_packet(peer, packet, now);
    follow_answer();
  }

  void handle_trust(const pq::Trust& trust, Time now) { listener_.handle_trust(trust, now); }

  void handle_timeout(Time now) {
    listener_.handle_timeout(now);
    if (client_ && client_->job) {
      work(now);
    }
    follow_answer();
  }

  Time next_deadline() const {
    return std::min(listener_.next_deadline(),
                    client_ && client_->job ? client_->job->step_at : kNever);
  }

  session::Counters counters() const {
    return {{"uplink_packets", port_.received.packets}, {"uplink_bytes", port_.received.bytes},
            {"downlink_packets", port_.sent.packets},   {"downlink_bytes", port_.sent.bytes},
            {"trials_answered", trials_answered_},      {"links", listener_.size()}};
  }

  const Drops& drops() const { return drops_; }

  void close() { close_trial(); }

 private:
  bool serves(Session session) const { return client_ && client_->session == session; }

  bool handle_opened(Session session, const pq::Peer& /*peer*/, std::uint32_t /*link*/) override {
    close_trial();
    client_.emplace(Client{session});
    return true;
  }

  void handle_closed(Session session) override {
    if (serves(session)) {
      close_trial();
      client_.reset();
    }
  }

  ByteView status(Session session) override {
    const bool keyed = serves(session) && client_->keyed;
    compose(held_, Type::kHeld).u8(keyed ? 1 : 0).u32(keyed ? client_->keyed->newest_pad : 0);
    return held_;
  }

  void handle_message(Session session, const link::Received& received, Time now) override {
    Reader reader(*received.message);
    const Type type = read_type(reader);
    if (!serves(session)) {
      drops_.count(session::Drop::kUnknownLink);
    } else if (type == Type::kKey) {
      handle_key(reader.rest(), now);
    } else if (type != Type::kPad && type != Type::kTrial) {
      drops_.count(session::Drop::kMalformedMessage);
    } else if (!client_->keyed) {
      drops_.count(Drop::kNoKey);
    } else if (type == Type::kPad) {
      handle_pad(reader.rest(), now);
    } else {
      handle_trial(reader, received.reassembly_time, now);
    }
  }

  void handle_key(ByteView key, Time now) {
    if (!client_->keyed) {
      try {
        client_->keyed.emplace(he::PublicKey(he::Context(config_.he_spec()), key));
      } catch (const ConfigError& error) {
        drops_.count(roles::Drop::kBadHeKey);
        output_.warn(roles::Drop::kBadHeKey, std::string("from the sender: ") + error.what());
        return;
      }
    }
    acknowledge(now);
  }

  void handle_pad(ByteView pad, Time now) {
    Keyed& keyed = *client_->keyed;
    WorkTimes times = port_.timer();
    if (const auto id = keyed.sender_pads.store(pad, times, drops_)) {
      keyed.newest_pad = std::max(keyed.newest_pad, *id);
      acknowledge(now);
    }
  }

  void acknowledge(Time now) {
    listener_.send(client_->session, status(client_->session), {}, now);
  }

  void handle_trial(Reader& reader, Duration reassemble, Time now) {
    const Round round = reader.u64();
    const std::uint32_t vehicles = reader.u32();
    Client& client = *client_;
    const Time expires = now + config_.reporting.deadline;
    if (!reader.ok()) {
      drops_.count(session::Drop::kMalformedMessage);
    } else if (vehicles == 0 || vehicles > config_.reporting.capacity) {
      drops_.count(roles::Drop::kBadCohort);
    } else if (client.round > round) {
      drops_.count(Drop::kStaleTrial);
    } else if (client.round != round) {
      close_trial();
      client.round = round;
      client.reassemble = reassemble;
      tally_.reset();
      he::Sum sum(client.keyed->key, kFields);
      WorkTimes times = port_.timer();
      if (sum.add(reader.rest(), client.keyed->sender_pads, times, drops_).ok) {
        client.job.emplace(Job{std::move(sum), vehicles, expires, now});
      }
    } else if (!client.repeatable.empty()) {
      listener_.send(client.session, client.repeatable, bulk_until(expires), now);
    }
  }

  void work(Time now) {
    Job& job = *client_->job;
    job.step_at = now;
    const std::size_t step = std::max<std::size_t>(1, kBytesPerStep / sizes_.report_bytes);
    bool going = now < job.expires;
    for (std::size_t i = 0; going && i < step && job.sum.count() < job.vehicles; ++i) {
      going = add_vehicle(job);
    }
    if (!going) {
      close_trial();
    } else if (job.sum.count() == job.vehicles) {
      answer(job, now);
      client_->job.reset();
    }
  }

  /// Does what that vehicle and an RSU would do, without the link between them.
  bool add_vehicle(Job& job) {
    Keyed& keyed = *client_->keyed;
    WorkTimes times = port_.timer();
    if (!keyed.others.ready()) {
      const he::Pad pad = keyed.others.make_pad(times);
      keyed.others_pads.store(pad.bytes, times, drops_);
      keyed.others.acknowledge(pad.id);
    }
    job.values.push_back(draw_value());
    const Bytes report = keyed.others.encrypt({job.values.back()}, times).value();
    return job.sum.add(report, keyed.others_pads, times, drops_).ok;
  }

  /// The standard's distributions differ between platforms, and a seed's values must not.
  std::uint32_t draw_value() {
    const double share = static_cast<double>(random_() >> 11U) * 0x1p-53;
    if (!averages(config_)) {
      return share < 0.5 ? 0 : 1;
    }
    const double mph = kSlowestMph + share * (kFastestMph - kSlowestMph);
    return config_.reporting.speed_steps(mph * kMpsPerMph);
  }

  void answer(const Job& job, Time now) {
    Client& client = *client_;
    WorkTimes times = port_.timer();
    const Bytes sum = job.sum.finish(times);
    Bytes message;
    compose(message, Type::kResult).u64(*client.round).raw(sum);
    client.leaving = Answer{*client.round,
                            client.reassemble,
                            tally_[Work::kDeserialize] + tally_[Work::kStorePad],
                            tally_[Work::kEncrypt] + tally_[Work::kMakePad],
                            tally_[Work::kSerialize],
                            tally_[Work::kAdd],
                            tally_[Work::kFinishSum],
                            {sum.size(), port_.tuning.plan(message.size())}};
    tally_.reset();
    listener_.send(client.session, message, bulk_until(job.expires), now);
    if (client.leaving->sent.transmission.packets == 1) {
      client.repeatable = std::move(message);
    }
    ++trials_answered_;
    output_.added(*client.round, job.values);
  }

  void follow_answer() {
    if (client_ && client_->leaving && !listener_.busy(client_->session)) {
      tell_answer();
    }
  }

  void tell_answer() {
    client_->leaving->sent.fragment = tally_[Work::kFragment];
    output_.answered(*client_->leaving);
    client_->leaving.reset();
  }

  /// Ends the newest trial, however far it has come.
  void close_trial() {
    if (!client_) {
      return;
    }
    if (client_->job) {
      drops_.count(Drop::kAbandonedTrial);
      client_->job.reset();
    }
    if (client_->leaving) {
      tell_answer();
    }
    client_->repeatable.clear();
  }

  const roles::Config config_;
  ReceiverOutput& output_;
  const he::Parameters sizes_;
  std::mt19937_64 random_;
  Drops drops_;
  Tally tally_;
  session::Port port_;
  session::Listener listener_;
  std::optional<Client> client_;
  Bytes held_;
  std::uint64_t trials_answered_ = 0;
};

Receiver::Receiver(const roles::Config& config, const pq::Trust& trust, pq::Identity identity,
                   ReceiverOutput& output, std::uint64_t seed, Time now)
    : state_(std::make_unique<State>(config, trust, std::move(identity), output, seed, now)) {}
Receiver::~Receiver() = default;

void Receiver::handle_packet(std::uint64_t peer, ByteView packet, Time now) {
  state_->handle_packet(peer, packet, now);
}
void Receiver::handle_trust(const pq::Trust& trust, Time now) { state_->handle_trust(trust, now); }
void Receiver::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Receiver::next_deadline() const { return state_->next_deadline(); }
void Receiver::close() { state_->close(); }
session::Counters Receiver::counters() const { return state_->counters(); }
const Drops& Receiver::drops() const { return state_->drops(); }

}  // namespace cipherlane::round_trip
