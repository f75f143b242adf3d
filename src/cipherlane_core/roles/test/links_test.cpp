// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <cstring>

#include "cipherlane/base/error.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/sum.hpp"
#include "cipherlane/session/port.hpp"
#include "he_key.hpp"
#include "rogue.hpp"
#include "scene.hpp"

namespace cipherlane::roles {
namespace {

class Links : public Scene {
 protected:
  /// Keeps every packet on the air.
  void listen() {
    bed.filter = [this](const Packet& packet) {
      if (packet.hop == Hop::kAir) {
        heard.push_back(packet);
      }
      return true;
    };
  }

  void cut(Hop hop, int rounds) {
    bed.filter = [hop](const Packet& packet) { return packet.hop != hop; };
    drive(rounds, three);
    bed.filter = nullptr;
  }

  /// Everyone is counted again within three seconds.
  void expect_recovery() {
    drive(30, three);
    ASSERT_FALSE(bed.log.results.empty());
    EXPECT_EQ(bed.log.results.back().round + 1, config.reporting.round_at(bed.now()));
    EXPECT_EQ(bed.log.results.back().reporters, 3U);
  }

  /// What a TMC that listens to the radio decrypts of one vehicle's reports. It does as the RSU
  /// does, except that it has no link key: it takes each packet's content as it is and skips the
  /// tag.
  std::vector<he::Values> eavesdrop() {
    struct SkipTag final : link::Protection {
      explicit SkipTag(std::size_t bytes) : size(bytes) {}
      std::size_t tag_size() const override { return size; }
      void seal(std::uint64_t, ByteView, ByteView, std::uint8_t*) override {}
      bool open(std::uint64_t, ByteView, ByteView sealed, std::uint8_t* out) override {
        std::memcpy(out, sealed.data(), sealed.size() - size);
        return true;
      }
      std::size_t size;
    };
    const he::PublicKey key = open_he_key(config, keys().trust(), keys().he_key(), kStart);
    const he::Decryptor decryptor(he::Context(config.he_spec()), keys().tmc().he_secret_key);
    const session::Tuning tuning = tune(config, Hop::kAir);
    const std::size_t fields = config.sites[0].fields();
    Drops drops;
    WorkTimes times(stopwatch);
    link::Context context(tuning.sealed, drops);
    link::Endpoint endpoint(context, bed.log.sent.at(0).reports.at(0).link,
                            std::make_unique<SkipTag>(tuning.tag_bytes));
    he::PadStore pads(key);
    std::vector<he::Values> learned;
    for (const Packet& packet : heard) {
      const auto message = packet.uplink
                               ? endpoint.handle_packet(packet.bytes, kStart, times).message
                               : std::nullopt;
      if (!message) {
        continue;
      }
      pads.store(message->subview(kTypeBytes), times, drops);
      he::Sum alone(key, fields);
      if (alone.add(message->subview(kReportOverhead), pads, times, drops).ok) {
        learned.push_back(decryptor.decrypt(alone.finish(times), fields, 1, times, drops).value());
      }
    }
    return learned;
  }

  std::vector<Packet> heard;
};

TEST_F(Links, AListenerWithTheTmcsKeyReadsAVehiclesSpeedUnderSuiteNone) {
  config.handshake.suite = &pq::find_suite("none");
  start();
  listen();
  drive(5, {{"a", east(27.3)}});
  drain();
  EXPECT_EQ(eavesdrop(), std::vector<he::Values>(5, {0, 0, 1, 273}));
}

TEST_F(Links, AListenerWithTheTmcsKeyReadsNothingUnderSuiteDefault) {
  start();
  listen();
  drive(5, {{"a", east(27.3)}});
  drain();
  EXPECT_EQ(bed.log.results.size(), 5U);
  EXPECT_TRUE(eavesdrop().empty());
}

TEST_F(Links, APseudonymIsNeverOnTheAirInClear) {
  start_roadside();
  const FleetKeys fleet = keys().fleet({1});
  bed.start_fleet(config, fleet);
  listen();
  drive(5, {{"a", east(1)}});
  drain();
  const pq::Certificate& certificate = fleet.pseudonyms[0].certificate;
  Bytes serial;
  Writer(serial).u64(certificate.serial);
  ASSERT_EQ(reporters_in(0), 1);
  for (const Packet& packet : heard) {
    for (const ByteView secret :
         {ByteView(serial), ByteView(certificate.public_key).subview(1, 16)}) {
      EXPECT_EQ(std::search(packet.bytes.begin(), packet.bytes.end(), secret.begin(), secret.end()),
                packet.bytes.end());
    }
  }
}

TEST_F(Links, ReplayedFlippedAndCutPacketsLeaveWorkingLinksAlone) {
  start();
  listen();
  drive(15, three);
  bed.filter = nullptr;
  for (Packet packet : heard) {
    bed.inject(packet);
    packet.bytes.back() ^= 1U;
    bed.inject(packet);
    packet.bytes.resize(10);
    bed.inject(packet);
  }
  drive(10, three);
  drain();
  for (int frame = 0; frame < 25; ++frame) {
    EXPECT_EQ(reporters_in(frame), 3) << frame;
  }
  EXPECT_EQ(events(Step::kEstablished).size(), 3U);
  for (const DropReason reason :
       {link::Drop::kReplayed, link::Drop::kBadChecksum, link::Drop::kTruncated}) {
    EXPECT_GT(bed.rsu().drops()[reason], 0U) << reason;
  }
  EXPECT_EQ(bed.rsu().drops()[name(pq::Refusal::kStale)], 3U);
}

TEST_F(Links, AForgedSumIsNotDecryptedAndTheRealOneIsRepaired) {
  start();
  drive(kRoundsAhead - 1, three);
  int forged = 0;
  bed.filter = [&](Packet& packet) {
    if (packet.hop == Hop::kBackhaul && packet.bytes.size() > 1000 && forged++ == 0) {
      packet.bytes[500] ^= 1U;
    }
    return true;
  };
  drain();
  EXPECT_EQ(bed.tmc().drops()[link::Drop::kBadTag], 1U);
  EXPECT_EQ(reporters_in(0), 3);
}

TEST_F(Links, ALostReplyIsAnsweredFromTheCache) {
  int replies = 0;
  bed.filter = [&](const Packet& packet) {
    return packet.hop != Hop::kAir || sealed(packet) ||
           type_of<session::Type>(packet) != session::Type::kReply || replies++ > 0;
  };
  start();
  drive(1, {{"a", west(1)}});
  drain();
  ASSERT_EQ(events(Step::kEstablished).size(), 1U);
  EXPECT_EQ(events(Step::kEstablished)[0].retries, 1U);
  EXPECT_EQ(bed.rsu().drops()[name(pq::Refusal::kRepeated)], 1U);
  EXPECT_EQ(reporters_in(0), 1);
}

TEST_F(Links, AnUnansweredVehicleBacksOffAndCountsItsFailures) {
  bed.start_fleet(config, keys().fleet({1}));
  listen();
  drive(120, {{"a", west(1)}});
  EXPECT_EQ(events(Step::kFailed).size(), 2U);
  EXPECT_LT(heard.size(), 35U);
}

TEST_F(Links, AfterAGapVehiclesResumeWithoutAKem) {
  start();
  drive(20, three);
  cut(Hop::kAir, 100);
  expect_recovery();
  EXPECT_EQ(events(Step::kLost).size(), 3U);
  EXPECT_EQ(events(Step::kEstablished).size(), 3U);
  ASSERT_EQ(events(Step::kResumed).size(), 3U);
  EXPECT_GT(events(Step::kResumed)[0].outage, 10s);
  EXPECT_EQ(bed.rsu().counters().at("pads_stored"), 6U);
}

TEST_F(Links, SumsFlowAgainAfterTheBackhaulWasCut) {
  start();
  drive(20, three);
  cut(Hop::kBackhaul, 100);
  EXPECT_FALSE(bed.rsu().ready());
  expect_recovery();
  EXPECT_GT(bed.rsu().drops()[Drop::kNoBackhaul], 0U);
}

TEST_F(Links, VehiclesShakeHandsAgainWithARestartedRsu) {
  const RsuKeys rsu = keys().rsu(0);
  start();
  bed.start_rsu(config, rsu);
  drive(20, three);
  bed.start_rsu(config, rsu);
  expect_recovery();
  EXPECT_GT(bed.rsu().drops()[session::Drop::kUnknownLink], 0U);
  EXPECT_EQ(bed.rsu().drops()[name(pq::Refusal::kUnknownTicket)], 3U);
  EXPECT_EQ(events(Step::kEstablished).size(), 6U);
}

TEST_F(Links, ACrowdComesBackToARestartedRsuInTurnsThatTheAirCanCarry) {
  config.radio.channel.bit_rate_mbps = 6;
  Vehicles crowd;
  for (int i = 0; i < 40; ++i) {
    crowd[std::to_string(i)] = west(i);
  }
  start(crowd.size());
  drive(25, crowd);
  bed.filter = [](const Packet& packet) { return packet.hop != Hop::kAir; };
  drive(40, crowd);
  bed.start_rsu(config, keys().rsu(0));
  // The time by which the air would have sent all that was offered.
  Time busy_until = bed.now();
  Duration longest_queue{};
  bed.filter = [&](const Packet& packet) {
    if (packet.hop == Hop::kAir) {
      busy_until = std::max(busy_until, bed.now()) + from_seconds(packet.bytes.size() * 8 / 6e6);
      longest_queue = std::max(longest_queue, busy_until - bed.now());
    }
    return true;
  };
  drive(50, crowd);
  EXPECT_EQ(bed.log.results.back().reporters, 40U);
  EXPECT_LT(longest_queue, 150ms);
}

TEST_F(Links, TheRsuShakesHandsAgainWithARestartedTmc) {
  start();
  drive(20, three);
  bed.start_tmc(config, keys().tmc());
  expect_recovery();
}

TEST_F(Links, APseudonymsNewLinkReplacesItsOldOne) {
  start_roadside();
  const FleetKeys fleet = keys().fleet({3});
  bed.start_fleet(config, fleet);
  drive(20, three);
  bed.start_fleet(config, fleet);
  expect_recovery();
  EXPECT_EQ(events(Step::kEstablished).size(), 6U);
  EXPECT_EQ(bed.rsu().counters().at("links"), 3U);
}

TEST_F(Links, LinksOutliveTheKemKeysThatMadeThem) {
  config.handshake.rotation = 2s;
  start();
  drive(60, {{"a", west(1)}});
  expect_recovery();
  EXPECT_EQ(events(Step::kEstablished).size(), 3U);
}

TEST_F(Links, AVehicleWithoutTheHeKeyGetsItFromTheRsu) {
  start_roadside();
  FleetKeys fleet = keys().fleet({3});
  fleet.he_keys.clear();
  bed.start_fleet(config, fleet);
  drive(1, three);
  drain();
  EXPECT_EQ(reporters_in(0), 3);
}

TEST_F(Links, AnHeKeyForOtherParametersIsNamedAndNotUsed) {
  start_roadside();
  FleetKeys fleet = keys().fleet({3});
  Config other = config;
  other.reporting.capacity = 1000;
  EXPECT_THROW(bed.start_fleet(other, fleet), ConfigError);
  fleet.he_keys.clear();
  bed.start_fleet(other, fleet);
  drive(15, three);
  EXPECT_GT(bed.fleet().drops()[Drop::kBadHeKey], 0U);
  EXPECT_EQ(bed.fleet().counters().at("reports_sent"), 0U);
}

TEST_F(Links, AFleetWithAnotherSpeedStepIsToldAndSendsNothing) {
  start_roadside();
  Config other = config;
  other.reporting.speed_step_mps = 0.05;
  other.reporting.max_speed_mps = 35;
  bed.start_fleet(other, keys().fleet({3}));
  drive(15, three);
  EXPECT_TRUE(warned("RSU crossing: reporting.speed_step_mps is 0.1 there and 0.05 here"));
  EXPECT_GT(bed.fleet().drops()[Drop::kTermsMismatch], 0U);
  EXPECT_EQ(bed.fleet().counters().at("reports_sent"), 0U);
}

TEST_F(Links, ClocksFurtherApartThanTheWindowAreNamedAtBothEnds) {
  start_roadside();
  bed.start_fleet(config, keys().fleet({1}), 2500ms);
  bed.fleet().handle_sample("a", west(1), bed.fleet_now());
  bed.run_for(500ms);
  EXPECT_TRUE(warned("no link with RSU crossing: the clocks differ by 2.5 s"));
  EXPECT_TRUE(warned("no link with a vehicle: the clocks differ by 2.5 s"));
  EXPECT_TRUE(events(Step::kEstablished).empty());
}

TEST_F(Links, AVehicleWithAnotherSuiteDoesNotDowngrade) {
  start_roadside();
  Config other = config;
  other.handshake.suite = &pq::find_suite("none");
  bed.start_fleet(other, keys().fleet({3}));
  drive(15, three);
  EXPECT_TRUE(warned("handshake.suite"));
  EXPECT_EQ(bed.rsu().counters().at("links"), 0U);
}

TEST_F(Links, AVehicleTakesAnRsusOwnKeyOnlyIfItIsCertifiedForThatRsu) {
  const CertifiedHeKeys others = keys().he_keys("elsewhere");
  const CertifiedHeKeys own = keys().he_keys("crossing");
  FleetKeys fleet = keys().fleet({3});
  fleet.he_keys = {others.public_key};
  bed.start_fleet(config, fleet);
  bed.start_rsu(config,
                {keys().trust(), keys().rsu(0).identity, others.public_key, others.secret_key});
  drive(1, three);
  drain();
  EXPECT_EQ(reporters_in(0), 0);
  EXPECT_TRUE(warned("is certified for another RSU"));

  bed.start_rsu(config, {keys().trust(), keys().rsu(0).identity, own.public_key, own.secret_key});
  drive(20, three);
  drain();
  EXPECT_EQ(reporters_in(38), 3);
}

TEST_F(Links, ARevokedVehicleIsRefusedAndTheOthersAreCounted) {
  const FleetKeys fleet = keys().fleet({3});
  RsuKeys rsu = keys().rsu(0);
  rsu.trust = keys().authority().revoke(rsu.trust, fleet.pseudonyms[0].certificate.serial);
  bed.start_tmc(config, keys().tmc());
  bed.start_rsu(config, rsu);
  bed.start_fleet(config, fleet);
  drive(1, three);
  drain();
  EXPECT_EQ(reporters_in(0), 2);
  EXPECT_GT(bed.rsu().drops()[name(pq::Refusal::kRevokedCertificate)], 0U);
  EXPECT_TRUE(warned("its certificate is revoked"));
}

TEST_F(Links, TheTmcRefusesAnRsuThatIsNotInItsScenario) {
  start();
  Config other = config;
  other.sites[0].name = "elsewhere";
  bed.start_tmc(other, keys().tmc());
  bed.run_for(1s);
  EXPECT_GT(bed.tmc().drops()[Drop::kUnknownRsu], 0U);
  EXPECT_FALSE(bed.rsu().ready());
}

TEST_F(Rogue, MalformedAndEarlyMessagesAreCounted) {
  start_roadside();
  shake_hands(1, 1);
  link::Endpoint endpoint = port().make_endpoint(1, {});
  for (const Bytes& message :
       {Bytes{}, Bytes{99}, Bytes{40, 1}, Bytes{39, 1, 2}, Bytes{36}, Bytes{33, 0}}) {
    say(endpoint, message);
  }
  Bytes report;
  compose(report, Type::kReport).u64(kNoRound);
  say(endpoint, report);
  EXPECT_EQ(bed.rsu().drops()[session::Drop::kMalformedMessage], 6U);
  EXPECT_EQ(bed.rsu().drops()[Drop::kEarlyReport], 1U);
}

TEST_F(Rogue, AnotherPseudonymCannotTakeALinksId) {
  start_roadside();
  shake_hands(1, 1);
  shake_hands(1, 2);
  EXPECT_EQ(bed.rsu().drops()[session::Drop::kLinkInUse], 1U);
  EXPECT_EQ(bed.rsu().counters().at("links"), 1U);
}

TEST_F(Rogue, TheTmcDecryptsOneSumOfARoundAndNoMore) {
  hop = Hop::kBackhaul;
  bed.start_tmc(config, keys().tmc());
  shake_hands(1, 1);
  link::Endpoint endpoint = port().make_endpoint(1, {});
  Bytes sum;
  compose(sum, Type::kSum).u64(round_of(0)).u32(3).text("no ciphertext");
  say(endpoint, sum);
  say(endpoint, sum);
  compose(sum, Type::kSum).u64(kNoRound).u32(3);
  say(endpoint, sum);
  EXPECT_EQ(bed.tmc().drops()[Drop::kEarlySum], 1U);
  EXPECT_EQ(bed.tmc().drops()[he::Drop::kMalformedSum], 1U);
  EXPECT_EQ(bed.tmc().drops()[Drop::kDuplicateSum], 1U);
  ASSERT_EQ(bed.log.results.size(), 1U);
  EXPECT_TRUE(bed.log.results[0].zones.empty());
  bed.log.results.clear();
}

}  // namespace
}  // namespace cipherlane::roles
