// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/sim/run.hpp"

#include <algorithm>
#include <string>

#include "cipherlane/base/error.hpp"
#include "cipherlane/bus/frame.hpp"
#include "cipherlane/net/clock.hpp"

namespace cipherlane::sim {
namespace {

using namespace std::chrono_literals;

/// Time for the RSUs to reach the TMC before the vehicles of the first frame start to join.
Duration warm_up(const stations::Settings& settings) {
  return std::max<Duration>(2500ms, settings.join_ahead + 1500ms);
}
/// Time for the last results and counters after the last deadline.
constexpr Duration kWindDown = 1200ms;
/// Rounds may be missing from the input, but a longer gap is taken for a mistake.
constexpr std::uint64_t kMaxRoundsSkipped = 100'000;
/// How often, in real time, a busy simulation looks for a signal.
constexpr Duration kSignalInterval = 20ms;

/// Does for a simulation what the conductor and the recorder's loop do in real time.
class Driver {
 public:
  Driver(const stations::Settings& settings, const MakeStation& make, const records::RunInfo& info,
         recording::BagWriter& bag, process::Waiter& waiter, Stopwatch* clock)
      : settings_(settings),
        bag_(bag),
        waiter_(waiter),
        recorder_(settings, info, bag, kEpoch),
        simulation_(settings, make, recorder_, clock),
        first_round_(((kEpoch + warm_up(settings)).time_since_epoch() + settings.period - 1ns) /
                     settings.period) {}

  /// Gives what is wrong with the input, if anything is.
  std::optional<std::string> play(int input) {
    bus::FrameReader reader;
    bool ended = false;
    while (!ended && !waiter_.stop_requested()) {
      std::vector<pollfd> interests = {{input, POLLIN, 0}};
      wait(interests, bag_.next_tick());
      ended = interests[0].revents != 0 && reader.read_from(input) == bus::FrameReader::Read::kEnd;
      while (const std::optional<bus::Frame> frame = reader.next()) {
        if (std::optional<std::string> fault = handle(*frame)) {
          return fault;
        }
      }
      if (reader.malformed()) {
        return "is not a stream of bus frames of at most " + std::to_string(bus::kMaxFrameBytes) +
               " bytes";
      }
    }
    if (reader.mid_frame() && !waiter_.stop_requested()) {
      return "ends in the middle of a frame";
    }
    return std::nullopt;
  }

  void finish() {
    if (last_round_) {
      advance_to(start_of(*last_round_) + settings_.deadline + kWindDown);
    }
    simulation_.finish();
  }

 private:
  std::optional<std::string> handle(const bus::Frame& frame) {
    if (frame.topic == records::TrafficFrame::kTopic) {
      return publish<records::TrafficFrame>(frame.payload);
    }
    if (frame.topic == records::TrafficFields::kTopic) {
      return publish<records::TrafficFields>(frame.payload);
    }
    if (frame.topic == records::TrafficClock::kTopic) {
      return publish<records::TrafficClock>(frame.payload);
    }
    if (frame.topic == records::SignalPhases::kTopic) {
      return publish<records::SignalPhases>(frame.payload);
    }
    return "has the topic '" + std::string(frame.topic.substr(0, 100)) +
           "', which is not one of the traffic's";
  }

  template <typename Record>
  std::optional<std::string> publish(ByteView cdr) {
    std::optional<Record> record = records::from_cdr<Record>(cdr);
    if (!record) {
      return "has a malformed " + std::string(Record::kType);
    }
    const std::uint64_t last = last_round_.value_or(0);
    if (record->round > last + kMaxRoundsSkipped) {
      return "jumps from round " + std::to_string(last) + " to " + std::to_string(record->round) +
             "; rounds count from 0, and at most " + std::to_string(kMaxRoundsSkipped) +
             " may be skipped";
    }
    last_round_ = std::max(last, record->round);
    const Time start = start_of(record->round);
    advance_to(start - std::max(settings_.join_ahead, settings_.period));
    if (waiter_.stop_requested()) {
      return std::nullopt;
    }

    record->round += static_cast<std::uint64_t>(first_round_);
    records::to_cdr(*record, cdr_);
    recorder_.handle_record(Record::kTopic, simulation_.now(), cdr_);
    simulation_.hand_record(Record::kTopic, cdr_);
    return std::nullopt;
  }

  /// `round` is a number of the input's.
  Time start_of(std::uint64_t round) const {
    return Time((first_round_ + static_cast<std::int64_t>(round)) * settings_.period);
  }

  void advance_to(Time time) {
    while (!waiter_.stop_requested() && simulation_.step(time)) {
      if (std::chrono::abs(net::unix_now() - last_wait_) >= kSignalInterval) {
        std::vector<pollfd> nothing;
        wait(nothing, Time());
      }
    }
  }

  void wait(std::vector<pollfd>& interests, Time deadline) {
    waiter_.wait(interests, deadline);
    last_wait_ = net::unix_now();
    bag_.tick(last_wait_);
  }

  const stations::Settings& settings_;
  recording::BagWriter& bag_;
  process::Waiter& waiter_;
  recording::Recorder recorder_;
  Simulation simulation_;
  std::int64_t first_round_;
  std::optional<std::uint64_t> last_round_;
  Time last_wait_{};
  Bytes cdr_;
};

}  // namespace

void run(const stations::Settings& settings, const MakeStation& make, const records::RunInfo& info,
         int input, recording::BagWriter& bag, process::Waiter& waiter, Stopwatch* clock) {
  Driver driver(settings, make, info, bag, waiter, clock);
  const std::optional<std::string> fault = driver.play(input);
  driver.finish();
  bag.close();
  if (fault) {
    throw ConfigError("the traffic for the simulation " + *fault);
  }
}

}  // namespace cipherlane::sim
