// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <iostream>

#include "cipherlane/radio/model.hpp"
#include "scene.hpp"
#include "wiretap.hpp"

namespace cipherlane::roles {
namespace {

enum class Fault { kAirCut, kBackhaulCut, kRsuKilled, kTmcKilled, kFleetKilled };

constexpr Duration kResumeWithin = 3s;

radio::Model queue(const radio::Traits& traits, double queue_packets) {
  return radio::read_model({{{"radio", "queue"},
                             {"mtu", static_cast<double>(traits.mtu)},
                             {"bit_rate_mbps", traits.bit_rate_mbps},
                             {"overhead_us", traits.overhead_us},
                             {"delay_ms", traits.delay_ms},
                             {"jitter_ms", traits.jitter_ms},
                             {"loss", traits.loss},
                             {"burst_length", 1.0},
                             {"reorder", 0.0},
                             {"queue_packets", queue_packets}}});
}

const radio::Model kIdeal = queue({1400}, 4096);
/// The preset `cv2x`, with 10% loss.
const radio::Model kLossy = queue({1420, 12, 40, 2, 0, 0.1}, 1024);

/// The roles on a modelled radio. One that is dead neither hears nor is heard, and is then
/// replaced.
class Faults : public Scene {
 protected:
  void begin(std::size_t vehicles, const radio::Model& model) {
    config.reporting.min_cohort = 3;
    config.reporting.capacity = 200;
    config.handshake.signature = &pq::find_signature("ml-dsa-44");  // quick to make keys for
    config.radio.channel = model.traits;
    for (std::size_t i = 0; i < vehicles; ++i) {
      ids_.push_back(std::to_string(i));
      motions_.push_back(i % 2 == 0 ? west(i % 30) : east(i % 30));
    }
    air_ = model.start({{{}, 0, /*seed=*/1}});
    bed.filter = [this](const Packet& packet) { return carry(packet); };
    rsu_ = keys().rsu(0);
    fleet_ = keys().fleet({vehicles});
    for (const Fault role : {Fault::kTmcKilled, Fault::kRsuKilled, Fault::kFleetKilled}) {
      end(role);
    }
    time_until_counted(vehicles);
  }

  /// Gives the time from the end of the fault to the next result, and waits until all are counted.
  Duration suffer(Fault fault, Duration outage) {
    fault_ = fault;
    run_for(outage);
    end(fault);
    const Duration resumed = time_until_counted(config.reporting.min_cohort);
    slowest_rejoin = std::max(slowest_rejoin, resumed + time_until_counted(ids_.size()));
    return resumed;
  }

  void run_for(Duration span) {
    const Time until = bed.now() + span;
    while (bed.now() < until) {
      const Round round = config.reporting.round_at(bed.now()) + kRoundsAhead;
      if (std::exchange(last_frame_, round) != round) {
        bed.fleet().handle_frame(round, ids_, motions_, bed.now());
      }
      bed.run_for(1ms);
      while (const auto delivery = air_->poll(0, bed.now())) {
        bed.inject({Hop::kAir, delivery->packet.direction == radio::Direction::kUplink,
                    delivery->packet.bytes.to_bytes()});
      }
    }
  }

  void end(Fault fault) {
    fault_.reset();
    if (fault == Fault::kRsuKilled) {
      bed.start_rsu(config, rsu_.value());
    } else if (fault == Fault::kTmcKilled) {
      bed.start_tmc(config, keys().tmc());
    } else if (fault == Fault::kFleetKilled) {
      bed.start_fleet(config, fleet_.value());
    }
  }

  std::function<void(const Packet&)> tap;
  Duration slowest_rejoin{};

 private:
  bool carry(const Packet& packet) {
    if (tap) {
      tap(packet);
    }
    const bool air = packet.hop == Hop::kAir;
    if (fault_ == Fault::kRsuKilled || fault_ == (air ? Fault::kAirCut : Fault::kBackhaulCut) ||
        fault_ == (air ? Fault::kFleetKilled : Fault::kTmcKilled)) {
      return false;
    }
    if (!air || config.radio.channel.transparent) {
      return true;
    }
    air_->send({packet.uplink ? radio::Direction::kUplink : radio::Direction::kDownlink, 0, 0, 0,
                packet.bytes},
               bed.now());
    return false;
  }

  /// Of a round that has yet to start.
  Duration time_until_counted(std::size_t vehicles) {
    const Time since = bed.now();
    const std::vector<Result>& results = bed.log.results;
    while (results.empty() || config.reporting.start_of(results.back().round) < since ||
           results.back().reporters < vehicles) {
      if (bed.now() > since + 60s) {
        ADD_FAILURE() << "no result of " << vehicles << " vehicles";
        break;
      }
      run_for(10ms);
    }
    return bed.now() - since;
  }

  std::vector<std::string> ids_;
  std::vector<Motion> motions_;
  Round last_frame_ = 0;
  std::optional<RsuKeys> rsu_;
  std::optional<FleetKeys> fleet_;
  std::unique_ptr<radio::Radio> air_;
  std::optional<Fault> fault_;
};

class EachFault : public Faults, public ::testing::WithParamInterface<Fault> {
 protected:
  void expect_to_resume(const std::vector<Duration>& outages) {
    Duration slowest{};
    for (const Duration outage : outages) {
      const Duration resumed = suffer(GetParam(), outage);
      EXPECT_LE(to_seconds(resumed), to_seconds(kResumeWithin))
          << "after " << to_seconds(outage) << " s";
      slowest = std::max(slowest, resumed);
    }
    std::cout << "at worst, results after " << to_seconds(slowest) << " s and all vehicles after "
              << to_seconds(slowest_rejoin) << " s\n";
  }

  /// They end before the loss is noticed, at each wait of the back-off, after the other end has
  /// forgotten the link, and in a second attempt.
  static std::vector<Duration> every_phase() {
    std::vector<Duration> outages = {10s};
    for (Duration outage{}; outage < 9s; outage += outage < 4s ? 230ms : 410ms) {
      outages.push_back(outage);
    }
    return outages;
  }
};

TEST_P(EachFault, AFewVehiclesResumeWithinThreeSecondsOnAnIdealLink) {
  begin(3, kIdeal);
  expect_to_resume(every_phase());
}

TEST_P(EachFault, AFewVehiclesResumeWithinThreeSecondsOnALossyLink) {
  begin(6, kLossy);
  expect_to_resume(every_phase());
}

TEST_P(EachFault, TwoHundredVehiclesResumeWithinThreeSecondsOnAnIdealLink) {
  begin(200, kIdeal);
  expect_to_resume({0s, 10s});
}

TEST_P(EachFault, TwoHundredVehiclesResumeWithinThreeSecondsOnALossyLink) {
  begin(200, kLossy);
  expect_to_resume({0s, 10s});
}

const std::map<Fault, std::string> kFaults = {{Fault::kAirCut, "AirCut"},
                                              {Fault::kBackhaulCut, "BackhaulCut"},
                                              {Fault::kRsuKilled, "RsuKilled"},
                                              {Fault::kTmcKilled, "TmcKilled"},
                                              {Fault::kFleetKilled, "FleetKilled"}};

INSTANTIATE_TEST_SUITE_P(, EachFault,
                         ::testing::Values(Fault::kAirCut, Fault::kBackhaulCut, Fault::kRsuKilled,
                                           Fault::kTmcKilled, Fault::kFleetKilled),
                         [](const auto& each) { return kFaults.at(each.param); });

TEST_F(Faults, NoKeyAndNonceAreUsedTwice) {
  NonceTap nonces;
  tap = [&](const Packet& packet) { nonces.see(packet); };
  begin(4, kLossy);
  for (const auto& [fault, name] : kFaults) {
    suffer(fault, 0s);
    suffer(fault, 10s);
  }
  // Two for each link. The vehicles made six each, and so did the RSU.
  EXPECT_GE(nonces.keys(), 2U * 6 * (4 + 1));
}

TEST_F(Faults, NoPadAndNoCoefficientAreUsedTwice) {
  config.handshake.suite = &pq::find_suite("none");
  PadTap pads(config.sites[0].fields());
  tap = [&](const Packet& packet) { pads.see(packet); };
  begin(4, kLossy);
  for (const auto& [fault, name] : kFaults) {
    suffer(fault, 0s);
    suffer(fault, 10s);
  }
  EXPECT_GE(pads.pads(), 6U * 4);
  EXPECT_GT(pads.coefficients(), 1000U);
}

TEST_F(Faults, AfterALongOutageLostRequestsDoNotEachCostTheLongestWait) {
  begin(3, kIdeal);
  std::map<std::uint32_t, int> lost;
  bed.filter = [&, carry = bed.filter](Packet& packet) {
    const bool request = packet.hop == Hop::kAir && packet.uplink && !sealed(packet) &&
                         type_of<session::Type>(packet) != session::Type::kAsk;
    Drops drops;
    return carry(packet) && !(request && lost[link::peek(packet.bytes, drops)->link_id]++ < 3);
  };
  EXPECT_LE(to_seconds(suffer(Fault::kAirCut, 10s)), 2);
}

TEST_F(Faults, AFleetThatRestartsWithItsClockBehindReportsNoRoundAgain) {
  config.reporting.deadline = 900ms;
  start_roadside();
  const FleetKeys fleet = keys().fleet({2});
  std::vector<std::string> vehicles = {"a", "b"};
  for (Duration behind{}; behind < 900ms; behind += 130ms) {
    bed.start_fleet(config, fleet, -behind);
    std::swap(vehicles[0], vehicles[1]);  // Each now takes the other's pseudonym.
    for (const Time until = bed.now() + 1530ms; bed.now() < until; bed.run_for(10ms)) {
      for (const std::string& vehicle : vehicles) {
        bed.fleet().handle_sample(vehicle, west(10), bed.fleet_now());
      }
    }
    EXPECT_EQ(bed.log.results.back().reporters, 2U);
  }
  std::map<Round, std::size_t> reports;
  for (const SentRound& sent : bed.log.sent) {
    EXPECT_LE(reports[sent.round] += sent.reports.size(), 2U);
  }
}

}  // namespace
}  // namespace cipherlane::roles
