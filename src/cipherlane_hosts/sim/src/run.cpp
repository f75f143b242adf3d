// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/sim/run.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <string>
#include <type_traits>

#include "archive.hpp"
#include "cipherlane/base/codec.hpp"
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
/// How often, in real time, a simulation looks for a signal and passes its records on.
constexpr Duration kSignalInterval = 20ms;

/// Does for a simulation what the conductor and the recorder's loop do in real time.
class Driver {
 public:
  Driver(const stations::Settings& settings, const MakeStation& make, const records::RunInfo& info,
         recording::BagWriter& bag, process::Waiter& waiter, Stopwatch* clock)
      : settings_(settings),
        waiter_(waiter),
        archive_(settings, info, bag, kEpoch),
        simulation_(
            settings, make,
            [this](std::string_view topic, Time time, ByteView cdr) { record(topic, time, cdr); },
            clock),
        first_round_(((kEpoch + warm_up(settings)).time_since_epoch() + settings.period - 1ns) /
                     settings.period) {}

  /// Gives what is wrong with the input, if anything is.
  std::optional<std::string> play(int input) {
    bus::FrameReader reader;
    bool ended = false;
    while (!ended && !waiter_.stop_requested()) {
      std::vector<pollfd> interests = {{input, POLLIN, 0}};
      wait(interests, net::unix_now() + kSignalInterval);
      ended = interests[0].revents != 0 && reader.read_from(input) == bus::FrameReader::Read::kEnd;
      while (const std::optional<bus::Frame> frame = reader.next()) {
        if (std::optional<std::string> fault = handle(*frame, input)) {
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
    subscribed_.clear();
    answers_.clear();
    advance_to(end());
    simulation_.finish();
    archive_.flush();
  }

 private:
  std::optional<std::string> handle(const bus::Frame& frame, int input) {
    if (frame.topic == bus::kSubscribe) {
      subscribed_.emplace(frame.payload.to_text());
      return std::nullopt;
    }
    if (frame.topic == kPlay) {
      return take_turn(frame.payload, input);
    }
    if (frame.topic == records::SpeedAdvice::kTopic || frame.topic == records::Trips::kTopic) {
      hand_on(frame.topic, frame.payload);
      return std::nullopt;
    }
    if (frame.topic == records::EquippedFrame::kTopic) {
      return publish<records::EquippedFrame>(frame.payload);
    }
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
    first_given_ = first_given_.value_or(record->round);
    last_round_ = std::max(last, record->round);
    advance_to(due(record->round));
    if (waiter_.stop_requested()) {
      return std::nullopt;
    }

    record->round += static_cast<std::uint64_t>(first_round_);
    if constexpr (std::is_same_v<Record, records::SignalPhases>) {
      record->header =
          records::header_at(Time(static_cast<std::int64_t>(record->round) * settings_.period));
    }
    records::to_cdr(*record, cdr_);
    hand_on(Record::kTopic, cdr_);
    return std::nullopt;
  }

  void hand_on(std::string_view topic, ByteView cdr) {
    record(topic, simulation_.now(), cdr);
    simulation_.hand_record(topic, cdr);
  }

  void record(std::string_view topic, Time time, ByteView cdr) {
    archive_.add(topic, time, cdr);
    if (subscribed_.count(topic) > 0) {
      bus::append_frame(answers_, {topic, simulation_.now(), cdr});
    }
  }

  std::optional<std::string> take_turn(ByteView payload, int input) {
    Reader reader(payload);
    const std::uint64_t round = payload.empty() ? 0 : reader.u64();
    if (!reader.done() || round > last_round_.value_or(0) + kMaxRoundsSkipped) {
      return "asks to play up to no round that could be next";
    }
    const bool reached = advance_to(payload.empty() ? end() : due(round), /*until_answer=*/true);
    bus::append_frame(answers_, {reached ? kReached : kPaused, simulation_.now(), {}});
    // The writer is waiting for them. If it has gone, the input ends too.
    for (ByteView rest = answers_; !rest.empty();) {
      const ssize_t sent = send(input, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) {
        break;
      }
      rest = rest.subview(std::max<ssize_t>(sent, 0));
    }
    answers_.clear();
    return std::nullopt;
  }

  /// When a round's records are handed on: as late as can be, so that advice may shape them. But
  /// the vehicles of the first frame need time to join.
  Time due(std::uint64_t round) const {
    const Duration lead = settings_.period / 2;
    const bool first = round == first_given_.value_or(round);
    return start_of(round) - (first ? std::max(settings_.join_ahead, settings_.period) : lead);
  }

  Time end() const {
    return last_round_ ? start_of(*last_round_) + settings_.deadline + kWindDown : kEpoch;
  }

  /// `round` is a number of the input's.
  Time start_of(std::uint64_t round) const {
    return Time((first_round_ + static_cast<std::int64_t>(round)) * settings_.period);
  }

  /// False if it stopped for an answer.
  bool advance_to(Time time, bool until_answer = false) {
    const std::size_t answered = answers_.size();
    while (!waiter_.stop_requested() && simulation_.step(time)) {
      if (until_answer && answers_.size() > answered) {
        return false;
      }
      if (std::chrono::abs(net::unix_now() - last_wait_) >= kSignalInterval) {
        std::vector<pollfd> nothing;
        wait(nothing, Time());
      }
    }
    return true;
  }

  void wait(std::vector<pollfd>& interests, Time deadline) {
    waiter_.wait(interests, deadline);
    last_wait_ = net::unix_now();
    archive_.tick();
  }

  const stations::Settings& settings_;
  process::Waiter& waiter_;
  Archive archive_;
  std::set<std::string, std::less<>> subscribed_;
  Simulation simulation_;  ///< Its stations may record as they start.
  std::int64_t first_round_;
  std::optional<std::uint64_t> first_given_;
  std::optional<std::uint64_t> last_round_;
  Bytes answers_;  ///< The frames that the writer gets with its next turn.
  Time last_wait_{};
  Bytes cdr_;
};

}  // namespace

void run(const stations::Settings& settings, const MakeStation& make, const records::RunInfo& info,
         int input, recording::BagWriter& bag, process::Waiter& waiter, Stopwatch* clock) {
  std::optional<std::string> fault;
  {  // Its archive uses the bag to the last, so it ends before the bag is closed.
    Driver driver(settings, make, info, bag, waiter, clock);
    fault = driver.play(input);
    driver.finish();
  }
  bag.close();
  if (fault) {
    throw ConfigError("the traffic for the simulation " + *fault);
  }
}

}  // namespace cipherlane::sim
