// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <set>

#include "fixtures.hpp"
#include "messages.hpp"

namespace cipherlane::pq {
namespace {

using Refused = Responder::Refused;

TEST(Rotation, ChangesTheBeaconAndKeepsTheOldKeysForAGrace) {
  Road road;
  const Bytes first = road.rsu.beacon(kStart, road.times);
  road.now += kRotation - 1ns;
  EXPECT_EQ(road.rsu.beacon(road.now, road.times), first);
  const Bytes request = road.request();
  road.now += 1ns;
  EXPECT_NE(road.rsu.beacon(road.now, road.times), first);
  EXPECT_EQ(road.rsu.usage().kem_keys, 2U);
  road.complete(request);
}

TEST(Rotation, ErasesTheKeysAtTheDeadlineWithoutTraffic) {
  Road road;
  EXPECT_EQ(road.rsu.next_deadline(), kNever);
  road.request();
  const Time deadline = road.rsu.next_deadline();
  EXPECT_EQ(deadline, kStart + kRotation + 2 * kFreshness);
  road.rsu.handle_timeout(deadline - 1ns);
  EXPECT_EQ(road.rsu.usage().kem_keys, 1U);
  road.rsu.handle_timeout(deadline);
  EXPECT_EQ(road.rsu.usage().kem_keys, 0U);
  EXPECT_EQ(road.rsu.next_deadline(), kNever);
}

TEST(Rotation, ARestartMakesFreshKeysAndTheVehicleIsTold) {
  Road road;
  const Bytes request = road.request();
  road.rsu = road.make_rsu(road.rsu_identity, road.trust);
  road.rsu.beacon(road.now, road.times);
  const auto refused = std::get<Refused>(road.answer(request));
  EXPECT_EQ(refused.reason, Refusal::kUnknownKey);
  EXPECT_EQ(reason_of(road.take(refused.reply)), Refusal::kUnknownKey);
  road.connect();
}

TEST(Rotation, OfZeroIsAConfigError) {
  Road road;
  EXPECT_EQ(error_of([&] {
              Responder(road.suite, road.rsu_identity, road.trust, Kind::kPseudonym, 1s, 0s);
            }),
            "the rotation period is 0.000000 s; it must be above 0 and at most 3650 days");
}

TEST(Resumption, GivesNewKeysEachTimeWithoutAKemOrASignature) {
  Road road;
  auto both = road.connect();
  road.times = WorkTimes(road.laps);
  std::set<std::string> keys = {hex(both.rsu.keys.send)};
  for (int i = 0; i < 3 * Ticket::kAttempts; ++i) {
    road.now += 10s;  // on past the life of the KEM keys
    both = road.complete(road.resume(both.vehicle.ticket));
    EXPECT_TRUE(both.rsu.resumed && both.vehicle.resumed);
    EXPECT_EQ(both.rsu.peer.serial, road.pseudonym.certificate.serial);
    EXPECT_TRUE(keys.insert(hex(both.rsu.keys.send)).second);
  }
  for (const Work work :
       {Work::kKemKeygen, Work::kEncapsulate, Work::kDecapsulate, Work::kSign, Work::kVerify}) {
    EXPECT_EQ(road.times[work], 0ns);
  }
}

TEST(Resumption, SurvivesLostRequestsAndRepliesUnderIdsThatNeverRepeat) {
  for (const bool requests_arrive : {false, true}) {
    Road road;
    auto both = road.connect();
    std::set<TicketId> ids;
    Bytes request;
    for (int i = 0; i < Ticket::kAttempts; ++i) {
      if (requests_arrive && i > 0) {
        ASSERT_EQ(reason_of(road.answer(request)), std::nullopt);
      }
      request = road.resume(both.vehicle.ticket);
      const TicketId id = std::get<Request>(parse_request(road.suite, request)).ticket.value();
      EXPECT_TRUE(ids.insert(id).second);
      EXPECT_FALSE(contains(both.rsu.reply, id));
    }
    EXPECT_FALSE(both.vehicle.ticket.usable(road.now));
    EXPECT_TRUE(road.complete(request).vehicle.ticket.usable(road.now));
  }
}

TEST(Resumption, IsCachedAndUsesUpItsIdAndThoseBefore) {
  Road road;
  auto both = road.connect();
  const Bytes late = road.resume(both.vehicle.ticket);
  const Bytes request = road.resume(both.vehicle.ticket);
  const Bytes reply = road.complete(request).rsu.reply;
  EXPECT_EQ(std::get<Responder::Repeated>(road.answer(request)).reply, reply);
  EXPECT_EQ(reason_of(road.answer(late)), Refusal::kUnknownTicket);
  EXPECT_EQ(reason_of(road.answer(flipped(request, 3))), Refusal::kUnknownTicket);  // a new nonce
  road.context = {9};
  EXPECT_EQ(reason_of(road.answer(request)), Refusal::kReplay);
}

TEST(Resumption, ThatIsChangedOrCutDoesNotUseUpTheTicket) {
  Road road;
  auto both = road.connect();
  const Bytes request = road.resume(both.vehicle.ticket);
  for (std::size_t i = 0; i < request.size(); ++i) {
    EXPECT_EQ(reason_of(road.answer(ByteView(request).subview(0, i))), Refusal::kMalformed);
    EXPECT_NE(reason_of(road.answer(flipped(request, i))), std::nullopt);
  }
  EXPECT_EQ(reason_of(road.answer(flipped(request, request.size() - 1))), Refusal::kBadMac);
  EXPECT_EQ(reason_of(road.rsu.handle_request(request, Bytes{9}, road.now, road.times)),
            Refusal::kBadMac);
  road.complete(request);
}

TEST(Ticket, IsReplacedByThePseudonymsNextFullHandshakeAndTheVehicleIsTold) {
  Road road;
  auto old = road.connect();
  road.connect();
  EXPECT_EQ(road.rsu.usage().tickets, 1U);
  const auto refused = std::get<Refused>(road.answer(road.resume(old.vehicle.ticket)));
  EXPECT_EQ(refused.reason, Refusal::kUnknownTicket);
  EXPECT_EQ(reason_of(road.take(refused.reply)), Refusal::kUnknownTicket);
}

TEST(Ticket, EndsWithItsLifetimeOrEitherCertificateHoweverOftenItIsUsed) {
  const Time end = kStart + 20s;
  for (int limit = 0; limit < 3; ++limit) {
    Road road("default", "falcon-512", {8, 8, limit == 0 ? 20s : 1h});
    if (limit == 1) {
      road.vehicle = road.make_vehicle(road.new_pseudonym({kStart, end}));
    } else if (limit == 2) {
      road.rsu =
          road.make_rsu(road.authority.issue(Kind::kRsu, "main_street", {kStart, end}), road.trust);
    }
    auto both = road.connect();
    road.now = end - 1ns;
    both = road.complete(road.resume(both.vehicle.ticket));
    const Bytes request = road.resume(both.vehicle.ticket);
    EXPECT_EQ(road.rsu.next_deadline(), end);
    road.now = end;
    EXPECT_EQ(road.vehicle.resume(both.vehicle.ticket, road.context, end, road.times),
              std::nullopt);
    EXPECT_EQ(reason_of(road.answer(request)), Refusal::kUnknownTicket);
    EXPECT_EQ(road.rsu.usage().tickets, 0U);
  }
}

TEST(Ticket, ThatWouldExpireFirstMakesRoomInAFullStore) {
  Road road("default", "falcon-512", {8, 2, 1h});
  std::vector<Ticket> tickets;
  for (int i = 0; i < 3; ++i) {
    road.now += 1s;
    road.vehicle = road.make_vehicle(road.new_pseudonym());
    tickets.push_back(road.connect().vehicle.ticket);
  }
  EXPECT_EQ(road.rsu.usage().tickets, 2U);
  EXPECT_EQ(reason_of(road.answer(road.resume(tickets[0]))), Refusal::kUnknownTicket);
  road.complete(road.resume(tickets[1]));
  road.complete(road.resume(tickets[2]));
}

}  // namespace
}  // namespace cipherlane::pq
