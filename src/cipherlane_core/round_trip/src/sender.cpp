// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/round_trip/sender.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/session/dialer.hpp"
#include "protocol.hpp"

namespace cipherlane::round_trip {
namespace {

using namespace std::chrono_literals;
using roles::Round;

/// More than a minute of notice at the highest rate.
constexpr std::size_t kMostRoundsAhead = 8192;
/// Time for the receiver to load an upload, and for a heartbeat to say so if its answer is lost.
constexpr Duration kAcknowledgement = 1s;

/// The public key or a pad, which is sent until the receiver says that it holds it.
struct Upload {
  Bytes message;
  he::PadId pad = 0;  ///< 0 for the key
  Time send_at;
};

/// What lives and dies with one link.
struct Link {
  std::uint32_t id;
  he::Encryptor encryptor;
  std::optional<Upload> upload;
  bool key_held = false;
};

struct OpenTrial {
  Trial trial;
  Bytes message;
  Time repeat_at = kNever;
};

}  // namespace

class Sender::State {
 public:
  State(const roles::Config& config, const pq::Trust& trust, pq::Identity pseudonym,
        SenderOutput& output, std::uint64_t seed, he::KeyPair keys)
      : config_(config),
        site_(config_.sites.at(0)),
        output_(output),
        sizes_(he_parameters(config)),
        decryptor_(he::Context(config.he_spec()), pq::Secret(std::move(keys.secret_key))),
        public_key_(std::move(keys.public_key)),
        key_(he::Context(config.he_spec()), public_key_),
        tally_(output),
        port_(roles::tune(config, session::Hop::kAir), tally_, drops_, seed),
        dialer_(port_, 0, site_.name,
                pq::Initiator(*config.handshake.suite, std::move(pseudonym), trust, pq::Kind::kRsu,
                              site_.name),
                clock_) {}

  void handle_frame(Round round, const std::vector<roles::Motion>& motions) {
    const auto last_possible = static_cast<Round>(kNever.time_since_epoch() / period());
    if ((last_frame_ && round <= *last_frame_) || round >= last_possible ||
        waiting_.size() >= kMostRoundsAhead) {
      drops_.count(roles::Drop::kBadFrame);
      return;
    }
    last_frame_ = round;
    Trial trial;
    trial.round = round;
    for (const roles::Motion& motion : motions) {
      if (!std::isfinite(motion.speed_mps) || motion.speed_mps < 0) {
        drops_.count(roles::Drop::kBadSample);
      } else if (site_.in_range(motion.position) && trial.vehicles++ == 0) {
        trial.value = averages(config_) ? config_.reporting.speed_steps(motion.speed_mps)
                                        : site_.zones.front().holds(motion.position);
      }
    }
    trial.vehicles = std::min(trial.vehicles, config_.reporting.capacity);
    if (trial.vehicles > 0) {
      waiting_.push_back(trial);
    }
  }

  void handle_packet(ByteView packet, Time now) {
    const auto header = port_.admit(packet);
    if (!header) {
      return;
    }
    const std::optional<ByteView> message = dialer_.handle_packet(*header, packet, now);
    follow_dialer(now);
    if (message && !handle_message(*message, now)) {
      drops_.count(session::Drop::kMalformedMessage);
    }
  }

  void handle_trust(const pq::Trust& trust, Time now) {
    dialer_.handle_trust(trust);
    follow_dialer(now);
  }

  void handle_timeout(Time now) {
    dialer_.handle_timeout(now);
    if (dialer_.idle()) {
      dialer_.dial(now);
    }
    follow_dialer(now);
    if (open_ && now >= expiry(open_->trial)) {
      end_trial();
    }
    while (waiting_.size() > 1 && now >= start_of(waiting_[1])) {
      drops_.count(roles::Drop::kMissedRound);
      waiting_.pop_front();
    }
    if (open_ && now >= open_->repeat_at) {
      transmit(now);
    } else if (wants_pad()) {
      make_pad(now);
    } else if (now >= next_trial_at()) {
      start_trial(now);
    }
    if (link_ && link_->upload && now >= link_->upload->send_at) {
      upload(now);
    }
  }

  Time next_deadline() const {
    if (dialer_.idle() || wants_pad()) {
      return Time();
    }
    return std::min({dialer_.next_deadline(), next_trial_at(),
                     waiting_.size() > 1 ? start_of(waiting_[1]) : kNever,
                     link_ && link_->upload ? link_->upload->send_at : kNever,
                     open_ ? std::min(expiry(open_->trial), open_->repeat_at) : kNever});
  }

  bool ready() const { return link_ && link_->key_held && link_->encryptor.ready(); }

  session::Counters counters() const {
    return {{"trials", trials_},
            {"trials_answered", trials_answered_},
            {"public_key_bytes", public_key_.size()}};
  }

  const Drops& drops() const { return drops_; }

 private:
  Duration period() const { return config_.reporting.period; }
  Time start_of(const Trial& trial) const { return config_.reporting.start_of(trial.round); }
  Time expiry(const Trial& trial) const { return trial.started + config_.reporting.deadline; }

  Time next_trial_at() const {
    return !open_ && ready() && !waiting_.empty() ? start_of(waiting_.front()) : kNever;
  }

  /// Starts afresh with each new link, as the receiver does.
  void follow_dialer(Time now) {
    if (link_ && (!dialer_.connected() || link_->id != dialer_.link_id())) {
      link_.reset();
      if (open_) {
        end_trial();
      }
    }
    if (!link_ && dialer_.connected()) {
      Upload key{{}, 0, now};
      compose(key.message, Type::kKey).raw(public_key_);
      link_.emplace(Link{dialer_.link_id(), {key_, kFields, port_.random()}, std::move(key)});
    }
  }

  /// Only between trials, so that a pad is in none of their times.
  bool wants_pad() const {
    return link_ && link_->key_held && !open_ && link_->encryptor.wants_pad();
  }

  void make_pad(Time now) {
    WorkTimes times = port_.timer();
    const he::Pad pad = link_->encryptor.make_pad(times);
    link_->upload = Upload{{}, pad.id, now};
    compose(link_->upload->message, Type::kPad).raw(pad.bytes);
  }

  void upload(Time now) {
    Upload& upload = *link_->upload;
    const Time expires = now + port_.tuning.patience(upload.message.size());
    upload.send_at = expires + kAcknowledgement;
    WorkTimes times = port_.timer();
    dialer_.send(upload.message, bulk_until(expires), now, times);
  }

  void start_trial(Time now) {
    open_ = OpenTrial{waiting_.front(), {}};
    waiting_.pop_front();
    Trial& trial = open_->trial;
    trial.started = now;
    WorkTimes times = port_.timer();
    const Bytes ciphertext = link_->encryptor.encrypt({trial.value}, times).value();
    trial.encrypt = times[Work::kEncrypt];
    trial.serialize = times[Work::kSerialize];
    trial.sent.ciphertext_bytes = sizes_.ciphertext_bytes;
    compose(open_->message, Type::kTrial).u64(trial.round).u32(trial.vehicles).raw(ciphertext);
    tally_.reset();
    transmit(now);
  }

  void transmit(Time now) {
    WorkTimes times = port_.timer();
    const link::Transmission sent =
        dialer_.send(open_->message, bulk_until(expiry(open_->trial)), now, times);
    open_->trial.sent.transmission = sent;
    // The link repairs only messages of several packets.
    if (sent.packets == 1 && port_.tuning.repairs()) {
      open_->repeat_at = now + port_.tuning.retry_after;
    }
  }

  void end_trial() {
    Trial trial = open_->trial;
    open_.reset();
    trial.sent.fragment = tally_[Work::kFragment];
    trial.reassemble = tally_[Work::kReassemble];
    ++trials_;
    trials_answered_ += trial.answered ? 1 : 0;
    output_.trial_ended(trial);
  }

  bool handle_message(ByteView message, Time now) {
    Reader reader(message);
    switch (read_type(reader)) {
      case Type::kHeld:
        return handle_held(reader);
      case Type::kResult:
        return handle_result(reader, now);
      default:
        output_.warn(session::Drop::kMalformedMessage,
                     dialer_.other_end() + " does not follow workflow round_trip");
        return false;
    }
  }

  bool handle_held(Reader& reader) {
    const bool key = reader.u8() != 0;
    const he::PadId pad = reader.u32();
    if (!reader.done()) {
      return false;
    }
    if (key && link_->upload && link_->upload->pad == pad) {
      link_->upload.reset();
      link_->key_held = true;
      link_->encryptor.acknowledge(pad);
    }
    return true;
  }

  bool handle_result(Reader& reader, Time now) {
    const Round round = reader.u64();
    if (!reader.ok()) {
      return false;
    }
    if (!open_ || open_->trial.round != round || now >= expiry(open_->trial)) {
      drops_.count(Drop::kLateResult);
      return true;
    }
    Trial& trial = open_->trial;
    trial.answered = true;
    WorkTimes times = port_.timer();
    const auto sums = decryptor_.decrypt(reader.rest(), kFields, trial.vehicles, times, drops_);
    trial.deserialize = times[Work::kDeserialize];
    trial.decrypt = times[Work::kDecrypt];
    if (sums) {
      const auto sum = static_cast<double>(sums->front());
      trial.result =
          averages(config_) ? sum * config_.reporting.speed_step_mps / trial.vehicles : sum;
    }
    end_trial();
    return true;
  }

  const roles::Config config_;
  const roles::Site& site_;
  SenderOutput& output_;
  const he::Parameters sizes_;
  const he::Decryptor decryptor_;
  const Bytes public_key_;
  const he::PublicKey key_;
  Drops drops_;
  Tally tally_;
  session::Port port_;
  session::ClockOffset clock_;  ///< The dialer keeps it. No trial reads it.
  session::Dialer dialer_;
  std::optional<Link> link_;
  std::optional<Round> last_frame_;
  std::deque<Trial> waiting_;
  std::optional<OpenTrial> open_;
  std::uint64_t trials_ = 0;
  std::uint64_t trials_answered_ = 0;
};

Sender::Sender(const roles::Config& config, const pq::Trust& trust, pq::Identity pseudonym,
               SenderOutput& output, std::uint64_t seed)
    : state_(std::make_unique<State>(config, trust, std::move(pseudonym), output, seed,
                                     he::Context(config.he_spec()).generate_keys())) {}
Sender::~Sender() = default;

void Sender::handle_frame(Round round, const std::vector<roles::Motion>& motions) {
  state_->handle_frame(round, motions);
}
void Sender::handle_packet(ByteView packet, Time now) { state_->handle_packet(packet, now); }
void Sender::handle_trust(const pq::Trust& trust, Time now) { state_->handle_trust(trust, now); }
void Sender::handle_timeout(Time now) { state_->handle_timeout(now); }
Time Sender::next_deadline() const { return state_->next_deadline(); }
bool Sender::ready() const { return state_->ready(); }
session::Counters Sender::counters() const { return state_->counters(); }
const Drops& Sender::drops() const { return state_->drops(); }

}  // namespace cipherlane::round_trip
