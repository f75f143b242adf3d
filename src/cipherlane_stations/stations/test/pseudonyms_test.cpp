// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>
#include <set>

#include "cipherlane/test_support/files.hpp"
#include "cipherlane/test_support/scenario.hpp"
#include "cipherlane/test_support/town.hpp"

namespace cipherlane::stations {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A stored folder of 24 pseudonyms.
class Restarts : public ::testing::Test {
 protected:
  Restarts() {
    settings.keys_dir = scratch / "keys";
    fs::create_directory(settings.keys_dir);
    make_keys(settings);
  }

  /// Starts all stations, lets twelve vehicles join, and gives the fleet's last counters.
  std::map<std::string, std::uint64_t> run() {
    test_support::Town town(settings);
    for (int vehicle = 0; vehicle < 12; ++vehicle) {
      town.fleet().handle_sample(std::to_string(vehicle), {-50, 0, 1});
    }
    town.run_for(600ms);
    logged = town.logged;
    std::map<std::string, std::uint64_t> counters;
    for (const auto& status : town.recorded<records::RoleStatus>()) {
      for (const auto& counter : status.counters) {
        if (status.role == "fleet") {
          counters[counter.name] = counter.value;
        }
      }
    }
    EXPECT_EQ(counters["links"], 12U);
    return counters;
  }

  fs::path file() const { return settings.keys_dir / "fleet.shown"; }
  std::vector<std::uint64_t> shown() const {
    std::ifstream lines(file());
    return {std::istream_iterator<std::uint64_t>(lines), {}};
  }

  test_support::ScratchFolder scratch;
  Settings settings = test_support::load_scenario(scratch / "scenario.yaml",
                                                  {{"pseudonyms", "[24]"}, {"spare_keys", "null"}});
  std::string logged;
};

TEST_F(Restarts, NoPseudonymIsShownTwiceWhileTheStockLasts) {
  EXPECT_EQ(run().at("pseudonyms_reused"), 0U);
  std::ofstream(file(), std::ios::app) << "\n12";  // as a full disk may leave it
  EXPECT_EQ(run().at("pseudonyms_reused"), 0U);
  const std::vector<std::uint64_t> serials = shown();
  EXPECT_EQ(std::set(serials.begin(), serials.end()).size(), 24U + 1U);
  EXPECT_EQ(fs::status(file()).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  EXPECT_EQ(run().at("pseudonyms_reused"), 12U);
  EXPECT_EQ(shown(), serials);
}

TEST_F(Restarts, TheSameFolderAndSeedGiveAnotherOrder) {
  run();
  const std::vector<std::uint64_t> first = shown();
  fs::remove(file());
  run();
  EXPECT_NE(shown(), first);
}

TEST_F(Restarts, AFolderThatCannotRememberStillWorks) {
  fs::create_directory(file());  // Not even root can write that.
  run();
  EXPECT_NE(logged.find("a pseudonym may be shown again"), std::string::npos);
}

}  // namespace
}  // namespace cipherlane::stations
