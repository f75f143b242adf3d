// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "screening.hpp"

#include <random>
#include <set>

#include "cipherlane/he/encryptor.hpp"
#include "he_key.hpp"
#include "rogue.hpp"

namespace cipherlane::roles {
namespace {

/// An RSU's screening, with a key holder that calls each sum with garbage in it void. The culprits
/// have the lowest serial numbers.
struct Search {
  std::uint64_t vehicles;
  std::uint64_t culprits;
  double garbage_share = 1;

  Screening screening{3};
  std::set<std::uint64_t> barred{};
  Round round = 0;
  int probes = 0;
  int voids = 0;
  std::mt19937 random{1};

  Time now() const { return kStart + 100ms * static_cast<std::int64_t>(round); }

  /// Until all culprits are barred.
  void run(Round rounds) {
    while (++round <= rounds && (barred.size() < culprits || culprits == 0)) {
      screening.open(round);
      std::size_t reports = 0;
      bool is_void = false;
      for (std::uint64_t serial = 0; serial < vehicles; ++serial) {
        const auto left_out = screening.leaves_out(round, serial, now());
        ASSERT_EQ(screening.leaves_out(round, serial, now()), left_out);
        reports += left_out ? 0 : 1;
        is_void |=
            !left_out && serial < culprits && std::bernoulli_distribution(garbage_share)(random);
      }
      const bool probe = screening.close(round, reports);
      probes += probe ? 1 : 0;
      if (reports >= 3 && (probe || is_void)) {
        voids += is_void ? 1 : 0;
        if (const auto serial = screening.handle_verdict({round, is_void}, now())) {
          barred.insert(*serial);
        }
      }
    }
  }
};

// Few vehicles and probes keep the chance of barring an honest one below 10^-6.
TEST(Screening, FindsCulpritsThatAreSeveralOrRest) {
  struct Case {
    std::uint64_t vehicles;
    std::uint64_t culprits;
    double garbage_share;
  };
  for (const Case each :
       {Case{4, 1, 1}, Case{12, 1, 1}, Case{12, 2, 1}, Case{8, 1, 0.3}, Case{8, 2, 0.5}}) {
    Search search{each.vehicles, each.culprits, each.garbage_share};
    search.run(5000);
    ASSERT_EQ(search.barred.size(), each.culprits);
    EXPECT_LT(*search.barred.rbegin(), each.culprits);
    EXPECT_LE(search.probes, 3 * search.voids);
    std::cout << each.culprits << " of " << each.vehicles << " with garbage in "
              << each.garbage_share << " of their reports: " << search.round << " rounds\n";
  }
}

TEST(Screening, ProbesNothingWithoutVoidSumsOrAVehicleToSpare) {
  for (auto [vehicles, culprits] : {std::pair(12U, 0U), std::pair(3U, 1U)}) {
    Search search{vehicles, culprits};
    search.run(300);
    EXPECT_EQ(search.probes, 0);
  }
}

TEST(Screening, BarsNobodyForGood) {
  Search search{6, 1};
  search.run(5000);
  EXPECT_EQ(search.screening.leaves_out(kNoRound, 0, search.now() + 9min), Drop::kBarredReport);
  EXPECT_FALSE(search.screening.leaves_out(kNoRound, 0, search.now() + 10min));
}

/// Beside five honest vehicles, one whose reports do not belong to its pad.
class Garbage : public Rogue {
 protected:
  void is_named_and_barred(bool at_rsu) {
    config.reporting.min_cohort = 3;
    // Not keys(), which were made before the test could ask for noise.
    const KeyMaker maker(config, pq::Validity{kStart - 1h, kStart + 1h});
    RsuKeys rsu = maker.rsu(0);
    const TmcKeys tmc = maker.tmc();
    const he::PublicKey key = open_he_key(config, maker.trust(), rsu.he_key, kStart);
    if (at_rsu) {
      rsu.he_secret_key = tmc.he_secret_key;
    }
    bed.start_tmc(config, tmc);
    bed.start_rsu(config, rsu);
    bed.start_fleet(config, maker.fleet({5}));
    Vehicles five = three;
    five.insert({{"d", east(1)}, {"e", east(2)}});
    drive(15, five);

    shake_hands(7, 4711);
    link::Endpoint endpoint = port().make_endpoint(7, {});
    WorkTimes times(Scene::stopwatch);
    he::Encryptor sent(key, 4, 0);
    he::Encryptor used(key, 4, 0);
    used.acknowledge(used.make_pad(times).id);
    Bytes message;
    compose(message, Type::kPad).raw(sent.make_pad(times).bytes);
    say(endpoint, message);
    for (int round = 0; round < 400; ++round) {
      compose(message, Type::kReport).u64(config.reporting.round_at(bed.now()) + 1);
      Writer(message).raw(used.encrypt(he::Values(4), times).value());
      say(endpoint, message, 0ms);
      drive(1, five);
    }

    EXPECT_TRUE(warned("RSU crossing bars the pseudonym with serial number 4711"));
    EXPECT_EQ(bed.rsu().counters().at("vehicles_barred"), 1U);
    EXPECT_GT(bed.rsu().drops()[Drop::kProbedReport], 0U);
    EXPECT_GT(bed.rsu().drops()[Drop::kBarredReport], 0U);
    EXPECT_EQ((at_rsu ? bed.rsu().drops() : bed.tmc().drops())[Drop::kBadCohort], 0U);
    EXPECT_FALSE(bed.log.results.back().zones.empty());
    EXPECT_EQ(bed.log.closed.back().reports.size(), 5U);
    std::set<Round> released;
    for (const Result& result : bed.log.results) {
      EXPECT_TRUE(released.insert(result.round).second);
    }
    for (const ClosedRound& closed : bed.log.closed) {
      EXPECT_FALSE(released.count(closed.round) > 0 && closed.withheld);
    }
    bed.log = {};
  }
};

TEST_F(Garbage, IsNamedAndBarred) { is_named_and_barred(false); }

TEST_F(Garbage, IsNamedAndBarredByAnRsuThatHoldsTheKey) { is_named_and_barred(true); }

TEST_F(Garbage, IsNamedAndBarredUnderNoise) {
  config.reporting.noise = kNoise;
  is_named_and_barred(false);
}

}  // namespace
}  // namespace cipherlane::roles
