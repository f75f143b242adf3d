// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cipherlane/link/packet.hpp"
#include "cipherlane/roles/key_maker.hpp"
#include "cipherlane/roles/privacy.hpp"
#include "cipherlane/roles/testbed.hpp"
#include "messages.hpp"

namespace cipherlane::roles {

using namespace std::chrono_literals;
using Packet = Testbed::Packet;
using session::ClockReading;
using session::LinkEvent;
using Step = LinkEvent::Step;

inline constexpr Time kStart = Time(1'000'000s);

/// One RSU at the origin, with a zone on each side of it.
inline Config crossing() {
  Config config;
  config.sites = {{"crossing",
                   {0, 0},
                   100,
                   {{"west", {{-90, -10}, {0, -10}, {0, 10}, {-90, 10}}},
                    {"east", {{0, -10}, {90, -10}, {90, 10}, {0, 10}}}}}};
  config.reporting = {100ms, 80ms, 1, 50, 0.1, 70, 1s};
  config.reporting.join_ahead = 1s;
  config.profile = he::Profile::kStream;
  config.handshake = {&pq::find_suite("default"), &pq::find_signature("falcon-512"), 1s, 60s};
  config.radio = {{/*mtu=*/1400}, link::Recovery::kFecNack, 200, 20ms, 5s};
  return config;
}

/// That of epsilon 4 over 30 s at 10 Hz.
inline constexpr Noise kNoise = {2005, 100, 50, 1, 50, 8s};

inline Motion west(double speed) { return {{-50, 0}, speed}; }
inline Motion east(double speed) { return {{50, 0}, speed}; }

inline bool sealed(const Packet& packet) {
  Drops drops;
  const auto header = link::peek(packet.bytes, drops);
  return header && header->kind == link::Kind::kSealed;
}

inline bool is_broadcast(const Packet& packet) {
  return Reader(ByteView(packet.bytes).subview(4)).u32() == link::kEveryLink;
}

/// The type of a one-packet message that is open, or sealed under the suite `none`. For a sealed
/// broadcast it is that of the message inside its heartbeat.
template <typename AnyType = Type>
std::optional<AnyType> type_of(const Packet& packet) {
  const bool whole = packet.bytes[link::kHeaderSize] == 0;
  const std::size_t at = link::kHeaderSize + 1 + (sealed(packet) && is_broadcast(packet) ? 17 : 0);
  return whole ? std::optional(static_cast<AnyType>(packet.bytes[at])) : std::nullopt;
}

/// Runs the three roles on traffic that a test describes round by round.
class Scene : public ::testing::Test {
 protected:
  using Vehicles = std::map<std::string, Motion>;
  static constexpr int kRoundsAhead = 10;

  const KeyMaker& keys() {
    if (!keys_) {
      keys_.emplace(config, pq::Validity{kStart - 1h, kStart + 1h});
    }
    return *keys_;
  }

  void start_roadside() {
    bed.start_tmc(config, keys().tmc());
    bed.start_rsu(config, keys().rsu(0));
  }

  void start(std::size_t pseudonyms = 4) {
    start_roadside();
    bed.start_fleet(config, keys().fleet({pseudonyms}));
  }

  /// Publishes `rounds` frames, each a second ahead of its round. `traffic` gets their index, which
  /// counts on from call to call.
  void drive(int rounds, const std::function<Vehicles(int)>& traffic) {
    for (int i = 0; i < rounds; ++i, ++frames_) {
      std::vector<std::string> ids;
      std::vector<Motion> motions;
      for (const auto& [id, motion] : traffic(frames_)) {
        ids.push_back(id);
        motions.push_back(motion);
      }
      bed.fleet().handle_frame(round_of(frames_), ids, motions, bed.fleet_now());
      bed.run_for(config.reporting.period);
    }
  }
  void drive(int rounds, const Vehicles& vehicles) {
    drive(rounds, [&](int) { return vehicles; });
  }
  /// Lets the frames that were published play out, and their vehicles leave.
  void drain() { drive(kRoundsAhead + 8, Vehicles{}); }

  Round round_of(int frame) const {
    return config.reporting.round_at(kStart) + kRoundsAhead + frame;
  }

  const Result* result_of(int frame) const {
    const auto found =
        std::find_if(bed.log.results.begin(), bed.log.results.end(),
                     [&](const Result& result) { return result.round == round_of(frame); });
    return found == bed.log.results.end() ? nullptr : &*found;
  }
  int reporters_in(int frame) const { return result_of(frame) ? result_of(frame)->reporters : 0; }

  /// At the vehicles' end.
  std::vector<LinkEvent> events(Step step) const {
    std::vector<LinkEvent> found;
    std::copy_if(
        bed.log.events.begin(), bed.log.events.end(), std::back_inserter(found),
        [&](const LinkEvent& e) { return e.step == step && e.dialer && e.hop == Hop::kAir; });
    return found;
  }

  bool warned(const std::string& text) const {
    return std::any_of(
        bed.log.warnings.begin(), bed.log.warnings.end(),
        [&](const std::string& each) { return each.find(text) != std::string::npos; });
  }

  /// No test may end with a sum that differs from the plaintext of the reports counted.
  void TearDown() override {
    std::map<std::pair<Round, std::uint32_t>, he::Values> plaintext;
    for (const SentRound& sent : bed.log.sent) {
      auto next = sent.values.begin();
      for (const SentReport& report : sent.reports) {
        const auto first = std::exchange(next, next + sent.values.size() / sent.reports.size());
        EXPECT_TRUE(plaintext.try_emplace({sent.round, report.link}, first, next).second);
      }
    }
    std::map<Round, he::Values> sums;
    for (const ClosedRound& closed : bed.log.closed) {
      he::Values sum(config.sites[0].fields(config.reporting.fields.size()));
      std::copy(closed.noise.begin(), closed.noise.end(), sum.begin());
      for (const CountedReport& report : closed.reports) {
        const he::Values& plain = plaintext.at({closed.round, report.link});
        const he::Values values = config.reporting.noise ? weigh(config.reporting, plain) : plain;
        std::transform(sum.begin(), sum.end(), values.begin(), sum.begin(), std::plus<>());
      }
      EXPECT_TRUE(sums.emplace(closed.round, sum).second);
    }
    for (const Result& result : bed.log.results) {
      EXPECT_EQ(result.sums, sums.at(result.round));
    }
  }

  Config config = crossing();
  Stopwatch stopwatch;
  Testbed bed{stopwatch, kStart};
  const Vehicles three = {{"a", west(10)}, {"b", west(20)}, {"c", east(5)}};

 private:
  std::optional<KeyMaker> keys_;
  int frames_ = 0;
};

}  // namespace cipherlane::roles
