// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/pq/aead.hpp"
#include "fixtures.hpp"
#include "kem.hpp"
#include "messages.hpp"
#include "signature.hpp"

namespace cipherlane::pq {
namespace {

using Refused = Responder::Refused;

/// Where a request's ciphertexts start: after the header, nonce, timestamp and beacon id.
constexpr std::size_t kCiphertextsAt = 3 + 32 + 8 + 8;

class EverySuite : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const auto names = suite_names();
    if (std::find(names.begin(), names.end(), GetParam()) == names.end()) {
      GTEST_SKIP() << "the system's liboqs lacks this suite";
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Encrypted, EverySuite,
                         testing::Values("default", "kyber-saber", "ml-kem-512", "frodokem", "bike",
                                         "ntru-prime", "ecdh", "rsa"),
                         [](const auto& each) {
                           std::string name = each.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

TEST_P(EverySuite, AgreesOnAKeyForEachDirectionAndNamesThePeer) {
  Road road(GetParam());
  const auto [rsu, vehicle] = road.connect();
  EXPECT_EQ(rsu.keys.send.size(), Aead::kKeyBytes);
  EXPECT_NE(hex(rsu.keys.send), hex(rsu.keys.receive));
  EXPECT_EQ(rsu.peer.serial, road.pseudonym.certificate.serial);
  EXPECT_EQ(vehicle.peer.serial, road.rsu_identity.certificate.serial);
  EXPECT_EQ(vehicle.peer.subject, "main_street");
  EXPECT_FALSE(rsu.resumed || vehicle.resumed);
}

TEST_P(EverySuite, RefusesAChangedCiphertextOfEitherKem) {
  Road road(GetParam());
  const Bytes request = road.request();
  const std::size_t size = kem_of(road.suite)->ciphertext_bytes;
  for (const std::size_t index : {kCiphertextsAt, kCiphertextsAt + size - 1}) {
    EXPECT_EQ(reason_of(road.answer(flipped(request, index))), Refusal::kDecryptionFailed);
  }
  for (const std::uint8_t fill : Bytes{0x00, 0xff}) {
    Bytes filled = request;
    std::fill_n(&filled[kCiphertextsAt], size, fill);
    EXPECT_EQ(reason_of(road.answer(filled)), Refusal::kDecryptionFailed);
  }
  road.complete(request);
}

TEST(Handshake, CompletesWithEverySignatureAndTheLargestSubjectWithinTheStatedSizes) {
  const std::string subject(kMaxSubjectBytes, 'x');
  for (const std::string_view signature : signature_names()) {
    Road road("default", signature);
    road.rsu = road.make_rsu(road.authority.issue(Kind::kRsu, subject, kValid), road.trust);
    road.vehicle = Initiator(road.suite, road.authority.issue(Kind::kPseudonym, subject, kValid),
                             road.trust, Kind::kRsu, subject);
    const Bytes request = road.request();
    const MessageSizes largest = largest_messages(road.suite);
    EXPECT_EQ(road.complete(request).rsu.reply.size(), largest.reply);
    const std::size_t beacon = road.rsu.beacon(road.now, road.times).size();
    EXPECT_LE(beacon, largest.beacon);
    EXPECT_LE(request.size(), largest.request);
    EXPECT_EQ(beacon == largest.beacon && request.size() == largest.request,
              signature == "ml-dsa-65");
  }
}

TEST(Handshake, HasTheDocumentedSizes) {
  Road road;
  const std::size_t subject = road.pseudonym.certificate.subject.size();
  const Bytes request = road.request();
  EXPECT_EQ(road.rsu.beacon(road.now, road.times).size(), 3491 + subject);
  EXPECT_EQ(request.size(), 3455 + subject);
  auto both = road.complete(request);
  EXPECT_EQ(both.rsu.reply.size(), 91U);
  EXPECT_EQ(road.resume(both.vehicle.ticket).size(), 91U);
}

TEST(Handshake, JoinsAnRsuOfAnyNameToTheTmc) {
  Road road;
  road.rsu = Responder(road.suite, road.authority.issue(Kind::kTmc, "tmc", kValid), road.trust,
                       Kind::kRsu, kFreshness, kRotation);
  road.vehicle = Initiator(road.suite, road.rsu_identity, road.trust, Kind::kTmc, "tmc");
  EXPECT_EQ(road.connect().rsu.peer.subject, "main_street");
}

TEST(Handshake, SuiteNoneHasTinyMessagesAndNoKeysTicketOrWork) {
  Road road("none");
  const Bytes request = road.request();
  EXPECT_LT(request.size(), 100U);
  const auto [rsu, vehicle] = road.complete(request);
  EXPECT_FALSE(rsu.keys.encrypted() || vehicle.keys.encrypted());
  EXPECT_EQ(rsu.peer.serial, road.pseudonym.certificate.serial);
  EXPECT_EQ(vehicle.peer.subject, "main_street");
  EXPECT_FALSE(vehicle.ticket.usable(road.now));
  EXPECT_TRUE(std::holds_alternative<Responder::Repeated>(road.answer(request)));
  for (std::size_t work = 0; work < kWorkNames.size(); ++work) {
    EXPECT_EQ(road.times[static_cast<Work>(work)], 0ns);
  }
}

TEST(Handshake, TimesEachStepOnce) {
  Road road;
  road.connect();
  EXPECT_EQ(road.hear(road.rsu.beacon(road.now, road.times)), std::nullopt);  // costs nothing
  EXPECT_EQ(road.times[Work::kKemKeygen], 1ns);
  EXPECT_EQ(road.times[Work::kEncapsulate], 1ns);
  EXPECT_EQ(road.times[Work::kDecapsulate], 1ns);
  EXPECT_EQ(road.times[Work::kSign], 2ns);
  EXPECT_EQ(road.times[Work::kVerify], 4ns);
  EXPECT_EQ(road.times[Work::kDeriveKeys], 4ns);
}

TEST(Handshake, ShowsNoPartOfThePseudonymInClear) {
  Road road;
  const Bytes request = road.request();
  const Bytes reply = road.complete(request).rsu.reply;
  const Bytes certificate = road.pseudonym.certificate.encode();
  for (std::size_t i = 0; i + 8 <= certificate.size(); ++i) {
    const ByteView part = ByteView(certificate).subview(i, 8);
    ASSERT_FALSE(contains(request, part) || contains(reply, part)) << "at byte " << i;
  }
}

TEST(Handshake, GivesTheRespondersTime) {
  Road road;
  const Bytes request = road.request();
  road.now += 300ms;
  EXPECT_EQ(road.complete(request).vehicle.responder_time, kStart + 300ms);
}

TEST(Beacon, IsRefusedForAWrongExpiredOrRevokedCertificate) {
  Road road;
  const auto hear_from = [&](const Identity& identity) {
    return road.hear(road.make_rsu(identity, road.trust).beacon(road.now, road.times));
  };
  const Authority& ours = road.authority;
  EXPECT_EQ(hear_from(Road().rsu_identity), Refusal::kWrongCertificate);
  EXPECT_EQ(hear_from(road.pseudonym), Refusal::kWrongKind);
  EXPECT_EQ(hear_from(ours.issue(Kind::kRsu, "side_street", kValid)), Refusal::kWrongSubject);
  EXPECT_EQ(hear_from(ours.issue(Kind::kRsu, "main_street", {kStart - 1h, kStart})),
            Refusal::kExpiredCertificate);
  road.trust = ours.revoke(road.trust, road.rsu_identity.certificate.serial);
  road.vehicle = road.make_vehicle(road.pseudonym);
  EXPECT_EQ(hear_from(road.rsu_identity), Refusal::kRevokedCertificate);
  EXPECT_EQ(road.vehicle.request(road.context, road.now, road.times), std::nullopt);
}

TEST(Beacon, IsRefusedWhenCutOrChangedAndTheGoodOneIsKept) {
  Road road;
  const Bytes beacon = road.rsu.beacon(road.now, road.times);
  ASSERT_EQ(road.hear(beacon), std::nullopt);
  EXPECT_EQ(road.hear(flipped(beacon, beacon.size() - 700)), Refusal::kBadSignature);  // a KEM key
  for (std::size_t i = 0; i < beacon.size(); i += i < 80 ? 1 : 13) {
    ASSERT_EQ(road.hear(ByteView(beacon).subview(0, i)), Refusal::kMalformed) << i;
    ASSERT_NE(road.hear(flipped(beacon, i)), std::nullopt) << i;
  }
  road.complete(road.vehicle.request(road.context, road.now, road.times).value());
}

TEST(Beacon, ExpiresAndThenSaysByHowMuch) {
  Road road;
  const Bytes beacon = road.rsu.beacon(road.now, road.times);
  ASSERT_EQ(road.hear(beacon), std::nullopt);
  road.now += kRotation + kFreshness + 5s;
  EXPECT_FALSE(road.vehicle.has_beacon(road.now));
  const auto refused = road.vehicle.handle_beacon(beacon, road.now, road.times).value();
  EXPECT_EQ(refused.reason, Refusal::kExpiredBeacon);
  EXPECT_EQ(refused.clock_offset, -5s);
}

TEST(Beacon, IsForgottenIfItsSignedKeysAreUnusable) {
  for (const char* suite : {"default", "ecdh", "rsa"}) {
    Road road(suite);
    const Identity& rsu = road.rsu_identity;
    Bytes beacon = beacon_head(road.suite, kStart + 1s, rsu.certificate,
                               Bytes(kem_of(road.suite)->public_key_bytes));
    Writer(beacon).raw(sign(*rsu.certificate.scheme, rsu.secret_key, kBeaconPurpose, beacon));
    ASSERT_EQ(road.hear(beacon), std::nullopt);
    EXPECT_EQ(road.vehicle.request(road.context, road.now, road.times), std::nullopt) << suite;
    EXPECT_FALSE(road.vehicle.has_beacon(road.now));
  }
}

TEST(Downgrade, IsRefusedByBothEnds) {
  Road road;
  for (const char* name : {"none", "ecdh"}) {
    Road weak(name);
    EXPECT_EQ(road.hear(weak.rsu.beacon(road.now, road.times)), Refusal::kWrongSuite);
    const Bytes request = weak.request();
    EXPECT_EQ(reason_of(road.answer(request)), Refusal::kWrongSuite);
    road.request();
    EXPECT_EQ(reason_of(road.take(weak.complete(request).rsu.reply)), Refusal::kWrongSuite);
  }
}

TEST(Request, IsRefusedForAWrongExpiredOrRevokedCertificate) {
  Road road;
  const auto request_as = [&](const Identity& identity) {
    road.vehicle = road.make_vehicle(identity);
    const auto refused = std::get<Refused>(road.answer(road.request()));
    EXPECT_TRUE(refused.reply.empty());
    return refused.reason;
  };
  EXPECT_EQ(request_as(Road().pseudonym), Refusal::kWrongCertificate);
  EXPECT_EQ(request_as(road.rsu_identity), Refusal::kWrongKind);
  EXPECT_EQ(request_as(road.authority.issue(Kind::kPseudonym, "side_street", kValid)),
            Refusal::kWrongSubject);
  EXPECT_EQ(request_as(road.new_pseudonym({kStart - 1h, kStart})), Refusal::kExpiredCertificate);
  EXPECT_EQ(request_as(road.new_pseudonym({kStart + 1ns, kStart + 1h})),
            Refusal::kExpiredCertificate);
  EXPECT_EQ(request_as({road.pseudonym.certificate, road.new_pseudonym().secret_key}),
            Refusal::kBadSignature);
  road.rsu = road.make_rsu(road.rsu_identity,
                           road.authority.revoke(road.trust, road.pseudonym.certificate.serial));
  EXPECT_EQ(request_as(road.pseudonym), Refusal::kRevokedCertificate);
}

TEST(Request, IsRefusedWhenCutOrChangedAndLeavesNothingBehind) {
  Road road;
  const Bytes request = road.request();
  for (std::size_t i = 0; i < request.size(); i += i < 80 ? 1 : 13) {
    ASSERT_EQ(reason_of(road.answer(ByteView(request).subview(0, i))), Refusal::kMalformed) << i;
    ASSERT_NE(reason_of(road.answer(flipped(request, i))), std::nullopt) << i;
  }
  EXPECT_EQ(reason_of(road.answer(flipped(request, request.size() - 1))),
            Refusal::kDecryptionFailed);
  Bytes longer = request;
  longer.push_back(0);
  EXPECT_EQ(reason_of(road.answer(longer)), Refusal::kMalformed);
  EXPECT_EQ(road.rsu.usage().recent_requests + road.rsu.usage().tickets, 0U);
  road.complete(request);
}

TEST(Request, IsFreshUpToTheWindowOnEitherSide) {
  for (const Duration skew : {kFreshness, -kFreshness}) {
    Road road;
    road.request();
    road.complete(road.vehicle.request(road.context, kStart + skew, road.times).value());
  }
}

TEST(Request, OutsideTheWindowIsStaleAndBothEndsLearnTheOffset) {
  for (const Duration skew : {kFreshness + 1ns, -kFreshness - 1ns}) {
    Road road;
    road.request();
    const auto refused = std::get<Refused>(
        road.answer(road.vehicle.request(road.context, kStart + skew, road.times).value()));
    EXPECT_EQ(refused.reason, Refusal::kStale);
    EXPECT_EQ(refused.clock_offset, skew);
    const auto heard = std::get<Initiator::Refused>(
        road.vehicle.handle_reply(refused.reply, kStart + skew, road.times));
    EXPECT_EQ(heard.reason, Refusal::kStale);
    EXPECT_EQ(heard.clock_offset, -skew);
  }
}

TEST(Request, WithAnExtremeTimestampIsStaleWithoutOverflow) {
  Road road("none");
  const Bytes request = plain_request(road.suite, Time::min(), road.pseudonym.certificate);
  EXPECT_EQ(std::get<Refused>(road.answer(request)).clock_offset, Duration::min());
}

TEST(Request, RepeatedGetsTheSameReplyForNoWork) {
  Road road;
  const Bytes request = road.request();
  const auto accepted = std::get<Responder::Accepted>(road.answer(request));
  road.now += kFreshness;
  const auto repeated = std::get<Responder::Repeated>(road.answer(request));
  EXPECT_EQ(repeated.reply, accepted.reply);
  EXPECT_EQ(road.times[Work::kDecapsulate], 1ns);
  EXPECT_EQ(reason_of(road.take(repeated.reply)), std::nullopt);
  road.now += 1ns;
  EXPECT_EQ(reason_of(road.answer(request)), Refusal::kStale);
}

TEST(Request, InAnotherContextFailsBeforeItIsAcceptedAndIsAReplayAfter) {
  Road road;
  const Bytes request = road.request();
  const auto elsewhere = [&] {
    return reason_of(road.rsu.handle_request(request, Bytes{9}, road.now, road.times));
  };
  EXPECT_EQ(elsewhere(), Refusal::kDecryptionFailed);
  road.complete(request);
  EXPECT_EQ(elsewhere(), Refusal::kReplay);
}

TEST(Request, CannotBeReplayedAfterTheClockIsSetBack) {
  Road road;
  const Bytes request = road.request();
  road.complete(request);
  road.rsu.handle_timeout(kStart + 1500ms);
  road.now = kStart + 900ms;
  EXPECT_EQ(reason_of(road.answer(request)), Refusal::kStale);
  road.now = kStart;
  EXPECT_EQ(reason_of(road.answer(request)), Refusal::kUnknownKey);
  road.connect();
}

TEST(Request, IsRefusedAsBusyRatherThanForgettingAnother) {
  Road road("default", "falcon-512", {2, 2, 1h});
  const Bytes first = road.request();
  road.complete(first);
  road.connect();
  EXPECT_EQ(reason_of(road.answer(road.request())), Refusal::kBusy);
  EXPECT_EQ(road.rsu.usage().recent_requests, 2U);
  EXPECT_TRUE(std::holds_alternative<Responder::Repeated>(road.answer(first)));
  road.now += kFreshness + 1ns;
  road.connect();
}

TEST(Reply, ThatIsBadLeavesTheAttemptOpen) {
  Road road;
  const Bytes request = road.request();
  const Bytes reply = std::get<Responder::Accepted>(road.answer(request)).reply;
  constexpr std::size_t kTimeAt = 3 + 8;
  for (std::size_t i = 0; i < reply.size(); ++i) {
    EXPECT_EQ(reason_of(road.take(ByteView(reply).subview(0, i))), Refusal::kMalformed);
    const auto reason = reason_of(road.take(flipped(reply, i)));
    EXPECT_TRUE(i < kTimeAt ? reason.has_value() : reason == Refusal::kBadMac) << i;
  }
  const Bytes hint = refusal_message(road.suite, id_of(sha256(request)), kStart, Refusal::kStale);
  EXPECT_EQ(reason_of(road.take(hint)), Refusal::kStale);
  EXPECT_EQ(reason_of(road.take(reply)), std::nullopt);
}

TEST(Reply, ToAnEarlierOrFinishedAttemptIsUnexpected) {
  Road road;
  const Bytes reply = road.connect().rsu.reply;
  EXPECT_EQ(reason_of(road.take(reply)), Refusal::kUnexpectedReply);
  road.request();
  EXPECT_EQ(reason_of(road.take(reply)), Refusal::kUnexpectedReply);
}

}  // namespace
}  // namespace cipherlane::pq
