// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Beacons, requests, credentials, resumptions, replies and refusals, from a listener on the radio
// and from a certified peer, and the public keys and ciphertexts of every KEM.

#include <algorithm>
#include <map>

#include "cast.hpp"
#include "cipherlane/pq/aead.hpp"
#include "cipherlane/pq/initiator.hpp"
#include "cipherlane/pq/responder.hpp"
#include "kem.hpp"
#include "messages.hpp"
#include "signature.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace pq;
using namespace std::chrono_literals;

enum Action : std::uint8_t {
  kBeacon,
  kSignedBeacon,
  kRequest,
  kSealedRequest,
  kResume,
  kRepeat,
  kReply,
  kWait,
  kKem,
  kCount
};

/// The others differ only in their KEMs, whose keys are slow to make. `kKem` has those.
constexpr std::array<std::string_view, 3> kSuites = {"default", "ml-kem-512", "none"};
constexpr ResponderLimits kLimits = {4, 2, 10s};
constexpr std::array<std::uint8_t, 1> kContext = {1};

bool try_kem(Step& step) {
  static const std::vector<std::string_view> kNames = suite_names();
  static std::map<const Kem*, std::pair<Kem::KeyPair, Kem::Encapsulation>> made;
  const Kem* const kem = kem_of(find_suite(step.pick(kNames)));
  if (kem == nullptr) {
    return true;
  }
  auto& [keys, sent] = made[kem];
  if (!keys.secret_key) {
    keys = kem->generate();
    sent = kem->encapsulate(keys.public_key).value();
  }
  const bool of_key = step.flag();
  const Bytes& original = of_key ? keys.public_key : sent.ciphertext;
  Bytes bytes = step.edit(original);
  bytes.resize(original.size());  // The messages' parsers see to that.
  if (of_key) {
    const auto encapsulation = kem->encapsulate(bytes);
    require(!encapsulation || encapsulation->ciphertext.size() == kem->ciphertext_bytes,
            "a ciphertext has its stated size");
    return encapsulation.has_value();
  }
  const std::optional<Secret> secret = keys.secret_key->decapsulate(bytes);
  return secret && same_bytes(*secret, sent.secret);
}

class Road {
 public:
  explicit Road(Step& setup) : suite_(find_suite(setup.pick(kSuites))), cast_(Cast::of(setup)) {}

  void take(Step& step) {
    switch (step.choose<Action>()) {
      case kBeacon:
        hear_beacon(step);
        break;
      case kSignedBeacon:
        hear_signed_beacon(step);
        break;
      case kRequest:
        ask(vehicle_.request(kContext, now_, times_), step);
        break;
      case kSealedRequest:
        ask_as_insider(step);
        break;
      case kResume:
        ask(vehicle_.resume(ticket_, kContext, now_, times_), step);
        break;
      case kRepeat:
        answer(request_, step.flag() ? ByteView() : kContext);
        break;
      case kReply:
        hear_reply(step);
        break;
      case kWait:
        wait(step);
        break;
      default:
        through_ |= try_kem(step);
    }
    const Responder::Usage usage = rsu_.usage();
    require(usage.kem_keys <= 2 && usage.recent_requests <= kLimits.recent_requests &&
                usage.tickets <= kLimits.tickets,
            "a responder keeps to its limits");
  }

  bool through() const { return through_; }

 private:
  /// Under the suite `none` anyone may say anything.
  void require_unchanged(ByteView taken, ByteView sent) const {
    require(!suite_.encrypted() || same_bytes(taken, sent), "a changed message is refused");
  }

  /// The clock may also be set back.
  void wait(Step& step) {
    const auto ticks = static_cast<std::int8_t>(step.u8());
    now_ += ticks * step.pick(std::array{10ms, 500ms, 60'000ms});
    rsu_.handle_timeout(now_);
  }

  void hear_beacon(Step& step) {
    const Bytes& sent = rsu_.beacon(now_, times_);
    const Bytes beacon = step.edit(sent);
    if (!vehicle_.handle_beacon(beacon, now_, times_)) {
      require_unchanged(beacon, sent);
    }
  }

  void hear_signed_beacon(Step& step) {
    Bytes beacon =
        step.edit(std::get<Beacon>(parse_beacon(suite_, rsu_.beacon(now_, times_))).head);
    Writer(beacon).raw(sign(cast_.trust.scheme(), cast_.rsu.secret_key, kBeaconPurpose, beacon));
    static_cast<void>(vehicle_.handle_beacon(beacon, now_, times_));
  }

  void ask(const std::optional<Bytes>& sent, Step& step) {
    if (sent) {
      request_ = step.edit(*sent);
      if (answer(request_, kContext)) {
        require_unchanged(request_, *sent);
      }
    }
  }

  /// Does what `Initiator::request` does, and changes the head or what goes inside the proof.
  void ask_as_insider(Step& step) {
    if (!suite_.encrypted()) {
      return;
    }
    const Identity& identity =
        *step.pick(std::array{&cast_.vehicle, &cast_.revoked, &cast_.visitor, &cast_.rsu});
    const bool of_head = step.flag();
    const Bytes& beacon = rsu_.beacon(now_, times_);
    const Digest hash = sha256(beacon);
    const Kem::Encapsulation sent =
        kem_of(suite_)
            ->encapsulate(std::get<Beacon>(parse_beacon(suite_, beacon)).public_keys)
            .value();
    request_ = request_head(suite_, now_, id_of(hash), sent.ciphertext);
    if (of_head) {
      request_ = step.edit(request_);
    }
    const Schedule schedule(suite_, kContext, hash, request_, sent.secret);
    const Bytes signature = sign(cast_.trust.scheme(), identity.secret_key, kRequestPurpose,
                                 signed_request(schedule.transcript(), identity.certificate));
    const Bytes honest = encode_credentials(identity.certificate, signature);
    const Bytes credentials = step.edit(honest);
    Bytes proof(credentials.size() + Aead::kTagBytes);
    Aead(schedule.proof_key()).seal(0, {}, credentials, proof.data());
    Writer(request_).blob(proof);
    if (answer(request_, kContext)) {
      through_ = true;
      require_unchanged(credentials, honest);
      require(&identity == &cast_.vehicle, "only a valid pseudonym for this RSU is accepted");
    }
  }

  /// Whether the request opens a session.
  bool answer(ByteView request, ByteView context) {
    Responder::Outcome outcome = rsu_.handle_request(request, context, now_, times_);
    reply_ = std::visit([](const auto& each) { return each.reply; }, outcome);
    auto* accepted = std::get_if<Responder::Accepted>(&outcome);
    if (accepted != nullptr) {
      keys_by_reply_[reply_] = std::move(accepted->keys);
    }
    return accepted != nullptr;
  }

  void hear_reply(Step& step) {
    const Bytes reply = step.edit(reply_);
    Initiator::Outcome outcome = vehicle_.handle_reply(reply, now_, times_);
    if (auto* established = std::get_if<Initiator::Established>(&outcome)) {
      through_ = true;
      require_unchanged(reply, reply_);
      const SessionKeys& theirs = keys_by_reply_[reply];
      require(same_bytes(established->keys.send, theirs.receive) &&
                  same_bytes(established->keys.receive, theirs.send),
              "both ends have the same keys");
      ticket_ = std::move(established->ticket);
    }
  }

  const Suite& suite_;
  const Cast& cast_;
  Responder rsu_{suite_, cast_.rsu, cast_.trust, Kind::kPseudonym, 1s, 5s, kLimits};
  Initiator vehicle_{suite_, cast_.vehicle, cast_.trust, Kind::kRsu, kRsuName};
  Ticket ticket_;
  Bytes request_;
  Bytes reply_;
  std::map<Bytes, SessionKeys> keys_by_reply_;
  Time now_ = kStart;
  Stopwatch untimed_;
  WorkTimes times_{untimed_};
  bool through_ = false;
};

}  // namespace

std::vector<Bytes> seeds() {
  std::vector<Bytes> all;
  for (const std::uint8_t suite : {0, 1, 2}) {
    all.push_back(
        script({{suite, suite}, {kBeacon}, {kRequest}, {kRepeat}, {kReply}, {kResume}, {kReply}}));
  }
  all.push_back(script({{1}, {kSignedBeacon}, {kSealedRequest, 0, 0}, {kWait, 1}, {kReply}}));
  for (std::size_t suite = 0; suite < suite_names().size(); ++suite) {
    const auto index = static_cast<std::uint8_t>(suite);
    all.push_back(script({{2}, {kKem, index, 0}, {kKem, index, 1}}));
  }
  return all;
}

bool run(ByteView input) {
  std::vector<Step> steps = steps_of(input, 16);
  Road road(steps.front());
  std::for_each(steps.begin() + 1, steps.end(), [&](Step& step) { road.take(step); });
  return road.through();
}

}  // namespace cipherlane::fuzzing
