// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "motion.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace cipherlane::nodes {
namespace {

using namespace std::chrono_literals;

// The expected values are PROJ's, through pyproj, from the pipeline
// +proj=cart +ellps=WGS84, then +proj=topocentric +ellps=WGS84 +lat_0=... +lon_0=... +h_0=0.
TEST(LocalPlane, AgreesWithProjToAMillimetre) {
  struct Case {
    Geodetic origin;
    Geodetic place;
    Point expected;
  };
  const std::vector<Case> cases = {
      {{48.137, 11.575}, {48.139, 11.579}, {297.6987, 222.3938}},
      {{-33.8688, 151.2093}, {-33.9, 151.15}, {-5484.8281, -3462.2950}},
      {{0, 0}, {0.001, -0.002}, {-222.6390, 110.5743}},
      {{64.8, 179.999}, {64.801, -179.998}, {142.5786, 111.4930}},
      {{37.4, -122.1}, {38.4, -121.0}, {96082.6612, 111549.1736}},
  };
  for (const auto& [origin, place, expected] : cases) {
    const Point point = LocalPlane(origin).project(place).value_or(Point{});
    EXPECT_NEAR(point.x, expected.x, 1e-3);
    EXPECT_NEAR(point.y, expected.y, 1e-3);
  }
}

TEST(LocalPlane, RefusesWhatIsNotOnTheMap) {
  const LocalPlane munich({48.137, 11.575});
  EXPECT_FALSE(munich.project({0, 0}));
  EXPECT_FALSE(munich.project({11.575, 48.137}));
  EXPECT_FALSE(munich.project({-48.137, 11.575 - 180}));
  EXPECT_FALSE(munich.project({48.137, 11.575 + 360}));
  EXPECT_FALSE(munich.project({NAN, 11.575}));
}

/// Where a vehicle is that drives north-east at 10 m/s.
Point driven(Duration time) {
  const double seconds = std::chrono::duration<double>(time).count();
  return {6 * seconds, 8 * seconds};
}

/// The last estimate after fixes from `from` to `to`, or -1 if there is none.
double drive(SpeedEstimator& estimator, Duration from, Duration to, Duration step = 100ms) {
  std::optional<double> speed;
  for (Duration time = from; time <= to; time += step) {
    speed = estimator.add(time, driven(time));
  }
  return speed.value_or(-1);
}

TEST(SpeedEstimator, GivesASteadySpeedAtAnyRate) {
  for (const Duration step : {1ms, 100ms, 1000ms, 5000ms}) {
    SpeedEstimator estimator;
    EXPECT_NEAR(drive(estimator, 0s, 5s, step), 10, 1e-9);
  }
}

TEST(SpeedEstimator, GivesNothingForLessThanHalfASecond) {
  SpeedEstimator estimator;
  EXPECT_EQ(drive(estimator, 0s, 400ms), -1);
  EXPECT_NEAR(drive(estimator, 500ms, 500ms), 10, 1e-9);
}

TEST(SpeedEstimator, ForgetsWhatIsOlderThanASecond) {
  SpeedEstimator estimator;
  drive(estimator, 0s, 3s);
  std::optional<double> speed;
  for (Duration time = 3100ms; time <= 4s; time += 100ms) {
    speed = estimator.add(time, driven(3s));
  }
  EXPECT_EQ(speed, 0.0);
}

TEST(SpeedEstimator, IsNotMovedByAStrayFix) {
  SpeedEstimator estimator;
  drive(estimator, 0s, 2s);
  const Point stray{driven(2100ms).x + 15, driven(2100ms).y};
  EXPECT_NEAR(estimator.add(2100ms, stray).value_or(-1), 10, 1e-9);
  EXPECT_NEAR(drive(estimator, 2200ms, 2200ms), 10, 1e-9);
}

TEST(SpeedEstimator, KeepsHalfAMetreOfNoiseUnderAMetreASecond) {
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 0.5);
  SpeedEstimator estimator;
  drive(estimator, 0s, 1s);
  double squares = 0;
  constexpr int kFixes = 1000;
  for (int i = 1; i <= kFixes; ++i) {
    const Duration time = 1s + i * 100ms;
    const Point seen{driven(time).x + noise(random), driven(time).y + noise(random)};
    squares += std::pow(estimator.add(time, seen).value_or(-1) - 10, 2);
  }
  EXPECT_LT(std::sqrt(squares / kFixes), 1.0);
}

TEST(SpeedEstimator, StartsAfreshWhenTheClockJumpsBackOrAhead) {
  for (const Duration restart : {0s, 60s}) {
    SpeedEstimator estimator;
    drive(estimator, 10s, 12s);
    EXPECT_FALSE(estimator.add(restart, driven(12s)));
    EXPECT_NEAR(drive(estimator, restart + 100ms, restart + 700ms), 10, 1e-9);
  }
}

TEST(SpeedEstimator, TakesNoSpeedFromAVehicleBeingPutElsewhere) {
  SpeedEstimator estimator;
  drive(estimator, 0s, 2s, 1s);
  EXPECT_FALSE(estimator.add(3s, {500, 500}));
  EXPECT_EQ(estimator.add(4s, {500, 503}), 3.0);
}

TEST(SpeedEstimator, DoesNotDivideByARepeatedStamp) {
  SpeedEstimator estimator;
  drive(estimator, 0s, 1s, 1s);
  EXPECT_NEAR(estimator.add(1s, {7, 9}).value_or(-1), 10, 1e-9);
}

}  // namespace
}  // namespace cipherlane::nodes
