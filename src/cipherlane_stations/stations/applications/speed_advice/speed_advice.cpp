// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// A speed for the vehicles of a zone, which a program of the user's own gives to the TMC.

#include <algorithm>

#include "application.hpp"
#include "cipherlane/base/codec.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using roles::Round;

constexpr std::uint8_t kNoticeType = 45;
constexpr Duration kInterval = 500ms;
/// A vehicle that misses so many notices in a row is no longer advised.
constexpr Round kIntervalsValid = 3;
constexpr double kFastestMps = 1000;
constexpr double kLongestS = 1e7;
constexpr DropReason kBadAdvice = "bad_advice";

template <typename Named>
std::size_t place_of(const std::vector<Named>& all, const std::string& name) {
  return std::find_if(all.begin(), all.end(),
                      [&](const Named& each) { return each.name == name; }) -
         all.begin();
}

/// In the TMC. It tells each site all its advice whenever that changes, and then once an interval.
class Announcer final : public Application {
 public:
  explicit Announcer(const Desk& desk)
      : desk_(desk),
        reporting_(desk.config.reporting),
        interval_(std::max<Round>(1, kInterval / reporting_.period)) {}

  void handle_record(std::string_view topic, ByteView cdr) override {
    if (topic != records::SpeedAdvice::kTopic) {
      return;
    }
    const auto advice = records::from_cdr<records::SpeedAdvice>(cdr);
    if (const char* const fault = advice ? take(*advice) : "it is malformed") {
      desk_.scribe.drops().count(kBadAdvice);
      desk_.scribe.warn(kBadAdvice, std::string("a speed advice is left out: ") + fault);
    }
  }

  Time next_deadline() const override {
    Time deadline = kNever;
    for (const auto& [site, board] : boards_) {
      deadline = std::min(deadline, board.due);
    }
    return deadline;
  }

  void handle_timeout(Time now) override {
    for (auto& [site, board] : boards_) {
      if (now >= board.due) {
        announce(site, board, now);
      }
    }
  }

 private:
  struct Held {
    std::uint32_t speed_mmps = 0;
    Time until;
    Time heard_until{};  ///< The start of the last round that the latest notice covers.
  };

  /// The advice for one site.
  struct Board {
    std::map<std::size_t, Held> zones;
    Time due = kNever;
    Time earliest;  ///< A vehicle takes only one notice of a round.
  };

  /// Gives what is wrong with it, if anything is.
  const char* take(const records::SpeedAdvice& advice) {
    const std::vector<roles::Site>& sites = desk_.config.sites;
    const std::size_t site = place_of(sites, advice.rsu);
    if (site == sites.size()) {
      return "the scenario has no such rsu";
    }
    const std::size_t zone = place_of(sites[site].zones, advice.zone);
    if (zone == sites[site].zones.size()) {
      return "its RSU has no such zone";
    }
    if (advice.speed_mps < 0 || advice.speed_mps > kFastestMps) {
      return "speed_mps is not from 0 to 1000, or NaN";
    }
    if (!(advice.for_s >= 0)) {
      return "for_s is not 0 or more";
    }
    const Time now = desk_.scribe.host().now();
    Board& board = boards_[site];
    Held held{0, now};
    if (!std::isnan(advice.speed_mps)) {
      const double for_s = advice.for_s > 0 ? advice.for_s : records::SpeedAdvice::DEFAULT_FOR_S;
      held = {static_cast<std::uint32_t>(std::lround(advice.speed_mps * 1e3)),
              now + from_seconds(std::min(for_s, kLongestS))};
    }
    Held& kept = board.zones[zone];
    // A renewal can wait for the next notice, if what the vehicles have heard lasts until then.
    const bool waits = kept.speed_mmps == held.speed_mmps && held.until >= kept.heard_until &&
                       kept.heard_until > board.due;
    held.heard_until = kept.heard_until;
    kept = held;
    if (!waits) {
      board.due = std::min(board.due, std::max(now, board.earliest));
    }
    return nullptr;
  }

  void announce(std::size_t site, Board& board, Time now) {
    const Round round = reporting_.round_at(now);
    const Round valid = kIntervalsValid * interval_;
    roles::Notice notice{kNoticeType, round, {}};
    for (auto& [zone, held] : board.zones) {
      held.heard_until = Time();
      if (held.until > now) {
        const Round rounds = std::min(valid, reporting_.round_at(held.until) - round);
        held.heard_until = reporting_.start_of(round + rounds);
        Writer(notice.body)
            .u8(static_cast<std::uint8_t>(zone))
            .u32(held.speed_mmps)
            .u8(static_cast<std::uint8_t>(rounds));
      }
    }
    desk_.tmc->notify(site, notice, now + reporting_.period * valid, now);
    board.earliest = reporting_.start_of(round + 1);
    // Halfway through a round the air is quiet.
    board.due = notice.body.empty()
                    ? kNever
                    : reporting_.start_of(round + interval_) + reporting_.period / 2;
  }

  Desk desk_;
  const roles::Reporting& reporting_;
  Round interval_;
  std::map<std::size_t, Board> boards_;  ///< By site.
};

/// In the vehicles. Each looks for its own zone in the notice, and sends nothing back.
class Adviser final : public Application {
 public:
  explicit Adviser(const Desk& desk) : desk_(desk) {}

  void handle_round(const roles::SentRound& round, Advice& advice) override {
    const std::vector<roles::Zone>& zones = desk_.config.sites[round.site].zones;
    for (const roles::Driver& driver : round.drivers) {
      const auto found = driver.notices->find(kNoticeType);
      if (found == driver.notices->end()) {
        continue;
      }
      for (Reader reader(found->second.body); reader.remaining() > 0;) {
        const std::size_t zone = reader.u8();
        const std::uint32_t speed_mmps = reader.u32();
        const Round last = found->second.round + reader.u8();
        if (!reader.ok() || zone >= zones.size()) {
          desk_.scribe.drops().count(session::Drop::kMalformedMessage);
          break;
        }
        if (round.round <= last && zones[zone].holds(driver.position)) {
          advice.add(driver.vehicle, speed_mmps / 1e3);
        }
      }
    }
  }

  NoAdvice why_no_advice(const roles::SentRound& /*round*/) const override {
    return {"no speed_advice is in force for its zone", {}};
  }

 private:
  Desk desk_;
};

}  // namespace

StartApplication read_speed_advice(const Field& /*applications*/, roles::Config& /*config*/) {
  return [](const Desk& desk) -> std::unique_ptr<Application> {
    if (desk.tmc != nullptr) {
      return std::make_unique<Announcer>(desk);
    }
    return std::make_unique<Adviser>(desk);
  };
}

}  // namespace cipherlane::stations
