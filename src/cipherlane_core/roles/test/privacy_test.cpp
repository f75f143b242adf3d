// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "cipherlane/roles/privacy.hpp"

#include <cmath>
#include <numeric>

#include "cipherlane/base/error.hpp"
#include "rogue.hpp"

namespace cipherlane::roles {
namespace {

Reporting noisy(const std::vector<Field>& fields = {}) {
  Reporting reporting = crossing().reporting;
  reporting.max_speed_mps = 20;
  reporting.fields = fields;
  reporting.noise = kNoise;
  return reporting;
}

he::Values times(std::int64_t vehicles, he::Values values) {
  for (std::int64_t& value : values) {
    value *= vehicles;
  }
  return values;
}

/// After a minute of the same sums.
Tally settled(const Reporting& reporting, const he::Values& sums) {
  Smoother smoother(reporting);
  for (Round round = 1; round < 600; ++round) {
    smoother.add(round, sums);
  }
  return smoother.add(600, sums).at(0);
}

TEST(Weights, NoReportIsLongerThanTheNoiseAllowsFor) {
  const Reporting reporting = noisy({{"stopped", 1}, {"fuel", 7}});
  for (std::int64_t speed = 0; speed <= 200; ++speed) {
    for (const std::int64_t stopped : {0, 1}) {
      const he::Values values = weigh(reporting, {1, speed, stopped, 7, 1, speed, stopped, 7});
      EXPECT_LE(std::inner_product(values.begin(), values.end(), values.begin(), 0L),
                100 * 100 + 50 * 50);
      EXPECT_GE(*std::min_element(values.begin(), values.end()), 0);
    }
  }
}

TEST(Estimates, GiveBackCountSpeedAndFields) {
  const Reporting reporting = noisy({{"stopped", 1}, {"fuel", 10}});
  he::Values sums = times(10, weigh(reporting, {1, 0, 1, 2}));
  const he::Values moving = times(15, weigh(reporting, {1, 100, 0, 6}));
  std::transform(sums.begin(), sums.end(), moving.begin(), sums.begin(), std::plus<>());
  const ZoneResult zone = estimate(reporting, settled(reporting, sums));
  EXPECT_EQ(zone.count, 25U);
  EXPECT_NEAR(zone.mean_speed_mps.value(), 6, 1e-9);
  EXPECT_EQ(zone.fields, (he::Values{10, 110}));
  EXPECT_NEAR(zone.count_sd, 3.36, 0.01);
}

TEST(Estimates, HaveNoMeanOfACountThatIsLostInTheNoise) {
  const Reporting reporting = noisy();
  EXPECT_FALSE(estimate(reporting, settled(reporting, {300, 300})).mean_speed_mps);
  EXPECT_TRUE(estimate(reporting, settled(reporting, {400, 300})).mean_speed_mps);
  EXPECT_EQ(estimate(reporting, settled(reporting, {-900, 300})).count, 0U);
}

TEST(Estimates, HaveNoMeanOfTrafficThatIsFasterThanTheTopSpeed) {
  const Reporting reporting = noisy();
  Tally motorway = settled(reporting, {0, 2500});
  EXPECT_EQ(estimate(reporting, motorway).count, 25U);
  EXPECT_FALSE(estimate(reporting, motorway).mean_speed_mps);
  Tally region = settled(reporting, {2500, 0});
  EXPECT_FALSE(estimate(reporting, region += motorway).mean_speed_mps);
}

TEST(Smoother, TakesRoundsInAnyOrderAndForgetsOverAGap) {
  const Reporting reporting = noisy();
  Smoother ordered(reporting);
  Smoother swapped(reporting);
  ordered.add(7, {100, 0});
  swapped.add(9, {900, 0});
  EXPECT_DOUBLE_EQ(ordered.add(9, {900, 0})[0].values[0], swapped.add(7, {100, 0})[0].values[0]);
  const Tally later = ordered.add(9000, {-5, 0})[0];
  EXPECT_DOUBLE_EQ(later.values[0], -5);
  EXPECT_DOUBLE_EQ(later.variance, 2.0 * 2005 * 2005);
}

class Private : public Scene {
 protected:
  Private() {
    config.reporting = noisy();
    config.reporting.min_cohort = 3;
  }
};

TEST_F(Private, BothNoisesAreInEachResultHoweverFewReport) {
  start();
  drive(30, {{"fast", west(35)}});
  drive(200, Vehicles{});
  double rsu = 0;
  double key_holder = 0;
  for (int frame = 0; frame < 200; ++frame) {
    const Result* result = result_of(frame);
    ASSERT_TRUE(result != nullptr) << frame;
    EXPECT_EQ(result->reporters, 0U);
    for (std::size_t i = 0; i < 4; ++i) {
      rsu += std::pow(result->sums[i], 2) / 800;
      key_holder += std::pow(result->released[i] - result->sums[i], 2) / 800;
    }
  }
  // Eight standard errors.
  EXPECT_NEAR(std::sqrt(rsu), 2005, 400);
  EXPECT_NEAR(std::sqrt(key_holder), 2005, 400);
  EXPECT_EQ(bed.fleet().counters().at("speeds_clamped"), 0U);
  EXPECT_TRUE(bed.log.warnings.empty());
}

TEST_F(Private, ARoundWithoutSlotsIsNotTakenForAnEmptyRoad) {
  config.profile = he::Profile::kCompact;
  config.reporting.deadline = 800ms;
  config.radio.channel.bit_rate_mbps = 1;
  const Round stride = Slots::of(config).stride;
  ASSERT_GT(stride, 1U);
  start();
  drive(60, three);
  ASSERT_FALSE(bed.log.results.empty());
  for (const Result& result : bed.log.results) {
    EXPECT_EQ(result.round % stride, 0U);
  }
}

TEST_F(Private, AVehicleReportsToNoStationThatRunsExact) {
  const Config own = config;
  config.reporting.noise.reset();
  start_roadside();
  FleetKeys fleet = keys().fleet({3});
  EXPECT_THROW(bed.start_fleet(own, fleet), ConfigError);
  fleet.he_keys.clear();
  bed.start_fleet(own, fleet);
  drive(15, three);
  EXPECT_TRUE(warned("privacy"));
  EXPECT_EQ(bed.fleet().counters().at("reports_sent"), 0U);
}

TEST_F(Private, NorToOneWithOtherTermsUnderTheSameKey) {
  start_roadside();
  Config other = config;
  other.reporting.max_speed_mps = 30;
  bed.start_fleet(other, keys().fleet({3}));
  drive(15, three);
  EXPECT_TRUE(warned("`privacy` or its top speed differs"));
  EXPECT_EQ(bed.fleet().counters().at("reports_sent"), 0U);
}

TEST_F(Rogue, TheTmcDecryptsNoSumOfARoundLongPastAndNoneTwiceOverANewLink) {
  hop = Hop::kBackhaul;
  bed.start_tmc(config, keys().tmc());
  std::uint32_t links = 0;
  const auto send = [&](Type type, Round round) {
    shake_hands(++links, 1);
    link::Endpoint endpoint = port().make_endpoint(links, {});
    Bytes sum;
    compose(sum, type).u64(round).u32(3).text("no ciphertext");
    say(endpoint, sum);
  };
  const Round now = config.reporting.round_at(bed.now());
  send(Type::kSum, now - 80);
  EXPECT_EQ(bed.tmc().drops()[Drop::kLateSum], 1U);
  send(Type::kSum, now);
  send(Type::kSum, now);
  send(Type::kProbe, now);
  EXPECT_EQ(bed.tmc().drops()[Drop::kDuplicateSum], 2U);
  // Clocks that differ could explain this one, but the RSU has shown a later time.
  send(Type::kSum, now - 60);
  EXPECT_EQ(bed.tmc().drops()[Drop::kLateSum], 2U);
  EXPECT_EQ(bed.log.results.size(), 1U);
  bed.log.results.clear();
}

}  // namespace
}  // namespace cipherlane::roles
