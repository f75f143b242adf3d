// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "seats.hpp"

#include "cipherlane/session/turns.hpp"
#include "scene.hpp"

namespace cipherlane::roles {
namespace {

using Sessions = std::vector<session::Session>;

TEST(Seats, NewcomersFillGapsFirstAndThenTheLastMoveUp) {
  Seats seats(1);
  for (std::uint32_t i = 1; i <= 5; ++i) {
    seats.take(i, i);
  }
  seats.publish(100);
  seats.give_back(1);
  seats.give_back(3);
  seats.take(6, 6);

  EXPECT_EQ(seats.publish(100).moves.size(), 2U);
  EXPECT_EQ(seats.seated(), (Sessions{6, 2, 5, 4}));
  EXPECT_FALSE(seats.has_news());
}

TEST(Seats, AChangeIsRepeatedAndAgainForOneThatMayHaveMissedIt) {
  Seats seats(2);
  seats.take(1, 7);
  EXPECT_EQ(seats.publish(100).moves.size(), 1U);
  EXPECT_EQ(seats.publish(100).moves.size(), 1U);
  EXPECT_EQ(seats.publish(100).moves.size(), 0U);
  seats.remind(1);
  EXPECT_EQ(seats.publish(100).moves.at(0).link, 7U);
}

TEST(Missing, GivesEachSeatThatItNamesAPlace) {
  Missing missing;
  for (const std::size_t seat : {17, 0, 9, 10}) {
    missing.add(seat);
  }
  EXPECT_EQ(missing.bitmap, (Bytes{0x01, 0x06, 0x02}));
  EXPECT_EQ(missing.place_of(10), 2U);
  EXPECT_EQ(missing.place_of(17), 3U);
  EXPECT_EQ(missing.place_of(8), std::nullopt);
  EXPECT_EQ(missing.place_of(24), std::nullopt);
}

class Queue : public ::testing::Test {
 protected:
  /// A packet takes 1 ms, whatever its size.
  Queue() { tuning.air.overhead_us = 1'000; }

  /// The links that get a turn, and how many packets each.
  std::vector<std::pair<int, int>> call(Duration room, Time now) {
    std::vector<std::pair<int, int>> granted;
    for (const session::Call::Turn& turn : turns.share_out({}, room, 1, now).call.turns) {
      if (turn.packets > 0) {
        granted.emplace_back(turn.link, turn.packets);
      }
    }
    return granted;
  }

  using Granted = std::vector<std::pair<int, int>>;
  session::Tuning tuning = tune(crossing(), Hop::kAir);
  session::Turns turns{tuning};
};

TEST_F(Queue, ATurnThatDoesNotFitGoesOnInTheNextCall) {
  turns.add({1, false}, {3, 1000}, kStart);
  turns.add({2, false}, {8, 1000}, kStart);

  EXPECT_EQ(call(15ms, kStart), (Granted{{1, 3}, {2, 6}}));
  EXPECT_EQ(call(15ms, kStart), (Granted{{2, 2}}));
  EXPECT_EQ(turns.size(), 0U);
}

TEST_F(Queue, LinksComeFirstThenNewcomersAndThenTheLatestOfThoseThatHaveWaitedLong) {
  turns.add({1, false}, {1, 1000}, kStart);
  turns.add({2, false}, {1, 1000}, kStart + 1s);
  turns.add({3, false}, {1, 1000}, kStart + 2s);
  turns.add({4, false}, {1, 1000}, kStart + 2s);
  turns.add({5, true}, {1, 1000}, kStart + 2s);

  EXPECT_EQ(call(100ms, kStart + 2s), (Granted{{5, 1}, {3, 1}, {4, 1}, {2, 1}, {1, 1}}));
}

TEST_F(Queue, NobodyGetsMoreThanTheLargestMessageTakes) {
  turns.add({1, false}, {UINT16_MAX, 1000}, kStart);
  turns.add({2, false}, {1, 1000}, kStart);

  EXPECT_EQ(call(100ms, kStart).size(), 2U);
}

TEST_F(Queue, ForgetsThoseThatNoLongerAskAndIsBounded) {
  for (std::uint32_t link = 1; link <= tuning.max_links; ++link) {
    ASSERT_TRUE(turns.add({link, false}, {1, 1000}, kStart));
  }
  EXPECT_FALSE(turns.add({0, false}, {1, 1000}, kStart));
  EXPECT_EQ(call(100ms, kStart + 5s), Granted{});
  EXPECT_EQ(turns.size(), 0U);
}

TEST(Seats, ASeatingHasBoundedMovesAndTheRestFollow) {
  Seats seats(1);
  const auto settle = [&] {
    std::size_t moves = 0;
    while (seats.has_news()) {
      const std::size_t more = seats.publish(SIZE_MAX).moves.size();
      EXPECT_LE(more, Seats::kMostMoves);
      moves += more;
    }
    return moves;
  };
  for (std::uint32_t i = 1; i <= 2000; ++i) {
    seats.take(i, i);
  }
  EXPECT_EQ(settle(), 2000U);

  for (std::uint32_t i = 1; i <= 1000; ++i) {
    seats.give_back(i);
    seats.remind(1000 + i);
  }
  EXPECT_GE(settle(), 1000U);
  Sessions seated = seats.seated();
  std::sort(seated.begin(), seated.end());
  EXPECT_EQ(seated.size(), 1000U);
  EXPECT_EQ(seated.front(), 1001U);
  EXPECT_EQ(seated.back(), 2000U);
}

using Crowd = Scene;

TEST_F(Crowd, MoreThanAThousandVehiclesOfOneFleetHearTheSameBeaconAndJoin) {
  constexpr int kVehicles = 1100;
  config.profile = he::Profile::kNone;
  config.reporting.capacity = kVehicles;
  config.reporting.period = config.reporting.deadline = 1s;
  start_roadside();
  FleetKeys fleet = keys().fleet({0});
  fleet.issue = [&, spare = keys().fleet({1}).pseudonyms[0]](std::string_view rsu) {
    return keys().authority().reissue(spare, rsu, spare.certificate.validity);
  };
  bed.start_fleet(config, std::move(fleet));
  for (int second = 0; second < 6; ++second) {
    for (int vehicle = 0; vehicle < kVehicles; ++vehicle) {
      bed.fleet().handle_sample(std::to_string(vehicle), west(1), bed.fleet_now());
    }
    bed.run_for(1s);
  }
  EXPECT_EQ(bed.fleet().drops()[link::Drop::kReassemblyEvicted], 0U);
  EXPECT_EQ(bed.log.results.back().reporters, kVehicles);
}

}  // namespace
}  // namespace cipherlane::roles
