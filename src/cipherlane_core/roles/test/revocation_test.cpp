// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scene.hpp"

namespace cipherlane::roles {
namespace {

/// Three vehicles, of which the first to join can be revoked or can expire.
class Revocation : public Scene {
 protected:
  void start_reporting() {
    bed.start_tmc(config, tmc_keys);
    bed.start_rsu(config, rsu_keys);
    bed.start_fleet(config, fleet_keys);
    drive(20, three);
    ASSERT_EQ(reporters(), 3);
  }

  pq::Trust revoking(const pq::Identity& identity) {
    return keys().authority().revoke(keys().trust(), identity.certificate.serial);
  }

  void expire_at(Time until, pq::Identity& identity) {
    const pq::Certificate old = identity.certificate;
    identity = keys().authority().issue(old.kind, old.subject, {old.validity.from, until});
  }

  int reporters() const { return static_cast<int>(bed.log.results.back().reporters); }
  std::size_t resumptions() const {
    return std::count_if(bed.log.events.begin(), bed.log.events.end(),
                         [](const LinkEvent& event) { return event.step == Step::kResumed; });
  }
  std::uint64_t unreadable() { return bed.fleet().drops()[link::Drop::kBadTag]; }

  TmcKeys tmc_keys = keys().tmc();
  RsuKeys rsu_keys = keys().rsu(0);
  FleetKeys fleet_keys = keys().fleet({3});
};

TEST_F(Revocation, AnRsuEndsTheLinkAndTheTicketOfAVehicleThatDoesNotKnowOfIt) {
  start_reporting();
  bed.rsu().handle_trust(revoking(fleet_keys.pseudonyms[0]), bed.now());
  EXPECT_EQ(bed.rsu().counters().at("links"), 2U);
  drive(60, three);
  EXPECT_EQ(reporters(), 2);
  EXPECT_EQ(resumptions(), 0U);
  EXPECT_GT(bed.rsu().drops()[name(pq::Refusal::kUnknownTicket)], 0U);
  EXPECT_GT(unreadable(), 0U) << "it still had the group key";
  EXPECT_EQ(events(Step::kLost).size(), 1U) << "the others keep their links";
}

TEST_F(Revocation, VehiclesLeaveAnRsuThatDoesNotKnowOfIt) {
  start_reporting();
  bed.fleet().handle_trust(revoking(rsu_keys.identity), bed.now());
  EXPECT_EQ(bed.fleet().counters().at("links"), 0U);
  drive(30, three);
  EXPECT_EQ(bed.fleet().counters().at("links"), 0U);
  EXPECT_TRUE(warned("the link with RSU crossing has ended"));
}

TEST_F(Revocation, TheTmcTakesNoMoreSumsOfAnRsu) {
  start_reporting();
  bed.tmc().handle_trust(revoking(rsu_keys.identity), bed.now());
  const std::size_t results = bed.log.results.size();
  drive(60, three);
  EXPECT_EQ(bed.log.results.size(), results);
  EXPECT_FALSE(bed.rsu().ready());
}

TEST_F(Revocation, AnRsuLeavesTheTmc) {
  start_reporting();
  bed.rsu().handle_trust(revoking(tmc_keys.identity), bed.now());
  drive(10, three);
  EXPECT_FALSE(bed.rsu().ready());
  EXPECT_EQ(resumptions(), 0U);
}

TEST_F(Revocation, ANewGroupKeyCostsTheOthersNothing) {
  start_reporting();
  bed.rsu().handle_trust(revoking(keys().fleet({1}).pseudonyms[0]), bed.now());
  drive(40, three);
  EXPECT_EQ(unreadable(), 0U);
  for (int frame = 0; frame < 50; ++frame) {
    EXPECT_EQ(reporters_in(frame), 3);
  }
}

TEST_F(Revocation, VehiclesThatMissTheNewGroupKeyAskForIt) {
  start_reporting();
  bed.filter = [](Packet&) { return false; };
  bed.rsu().handle_trust(revoking(keys().fleet({1}).pseudonyms[0]), bed.now());
  bed.filter = {};
  drive(15, three);
  const std::uint64_t missed = unreadable();
  EXPECT_GT(missed, 0U);
  drive(30, three);
  EXPECT_EQ(unreadable(), missed);
  EXPECT_TRUE(events(Step::kLost).empty());
}

TEST_F(Revocation, BothEndsDropALinkAtTheMomentThatACertificateExpires) {
  expire_at(kStart + 3s, fleet_keys.pseudonyms[0]);
  start_reporting();
  drive(9, three);
  bed.run_for(100ms - 1ns);
  EXPECT_EQ(bed.rsu().counters().at("links"), 3U);
  // With the welcomes lost, the others show that the group key is a new one.
  bed.filter = [](Packet& packet) {
    return !sealed(packet) || packet.uplink || is_broadcast(packet);
  };
  bed.run_for(1ns);
  bed.filter = {};
  EXPECT_EQ(bed.rsu().counters().at("links"), 2U);
  EXPECT_EQ(bed.fleet().counters().at("links"), 2U);
  drive(40, three);
  EXPECT_EQ(reporters(), 2);
  EXPECT_EQ(resumptions(), 0U);
  EXPECT_GT(unreadable(), 0U) << "the group key stayed the same";
}

TEST_F(Revocation, AnExpiredRsuHasNoLinkLeft) {
  expire_at(kStart + 3s, rsu_keys.identity);
  start_reporting();
  drive(40, three);
  EXPECT_EQ(bed.rsu().counters().at("links"), 0U);
  EXPECT_EQ(bed.tmc().counters().at("links"), 0U);
  EXPECT_TRUE(warned("has expired"));
}

}  // namespace
}  // namespace cipherlane::roles
