// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "motion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace cipherlane::nodes {
namespace {

using namespace std::chrono_literals;
using Vector = std::array<double, 3>;

constexpr double kSemiMajorAxisM = 6378137.0;
constexpr double kFlattening = 1 / 298.257223563;
constexpr double kEccentricitySquared = kFlattening * (2 - kFlattening);
constexpr double kRadiansPerDegree = M_PI / 180;

constexpr Duration kWindow = 1s;
constexpr Duration kLeastSpan = 500ms;
constexpr Duration kLongestGap = 5s;
/// Bounds the work for a fast receiver: at most 26 fixes are kept.
constexpr Duration kLeastSpacing = 40ms;
constexpr double kTopSpeedMps = 120;
constexpr double kNoiseM = 20;

Vector earth_centred(Geodetic place) {
  const double latitude = place.latitude * kRadiansPerDegree;
  const double longitude = place.longitude * kRadiansPerDegree;
  const double sine = std::sin(latitude);
  const double normal = kSemiMajorAxisM / std::sqrt(1 - kEccentricitySquared * sine * sine);
  const double from_axis = normal * std::cos(latitude);
  return {from_axis * std::cos(longitude), from_axis * std::sin(longitude),
          normal * (1 - kEccentricitySquared) * sine};
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

bool Geodetic::valid() const { return std::abs(latitude) <= 90 && std::abs(longitude) <= 180; }

LocalPlane::LocalPlane(Geodetic origin) : origin_(earth_centred(origin)) {
  const double latitude = origin.latitude * kRadiansPerDegree;
  const double longitude = origin.longitude * kRadiansPerDegree;
  east_ = {-std::sin(longitude), std::cos(longitude), 0};
  north_ = {-std::sin(latitude) * std::cos(longitude), -std::sin(latitude) * std::sin(longitude),
            std::cos(latitude)};
}

std::optional<Point> LocalPlane::project(Geodetic place) const {
  const Vector at = earth_centred(place);
  const Vector away = {at[0] - origin_[0], at[1] - origin_[1], at[2] - origin_[2]};
  if (!place.valid() || dot(away, away) > kReachM * kReachM) {
    return std::nullopt;
  }
  return Point{dot(away, east_), dot(away, north_)};
}

bool SpeedEstimator::continues_track(const Fix& fix) const {
  const Fix& last = track_.back();
  const Duration gap = fix.stamp - last.stamp;
  const double leap =
      std::hypot(fix.position.x - last.position.x, fix.position.y - last.position.y);
  return gap >= 0s && gap <= kLongestGap && leap <= kTopSpeedMps * seconds(gap) + kNoiseM;
}

std::optional<double> SpeedEstimator::add(Duration stamp, Point position) {
  if (!track_.empty() && !continues_track({stamp, position})) {
    track_.clear();
  }
  if (track_.empty() || stamp - track_.back().stamp >= kLeastSpacing) {
    track_.push_back({stamp, position});
  }
  while (track_.size() > 2 && track_.back().stamp - track_[1].stamp >= kWindow) {
    track_.pop_front();
  }
  if (track_.back().stamp - track_.front().stamp < kLeastSpan) {
    return std::nullopt;
  }
  std::vector<double> east;
  std::vector<double> north;
  for (auto from = track_.begin(); from != track_.end(); ++from) {
    for (auto to = std::next(from); to != track_.end(); ++to) {
      const double span = seconds(to->stamp - from->stamp);
      east.push_back((to->position.x - from->position.x) / span);
      north.push_back((to->position.y - from->position.y) / span);
    }
  }
  return std::hypot(median(std::move(east)), median(std::move(north)));
}

}  // namespace cipherlane::nodes
