// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// What a host reads beside packets: the resolved scenario, a guest's lines of motion, and the
// traffic frames and signal phases that it hands to its stations.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <map>

#include "cipherlane/base/error.hpp"
#include "cipherlane/fuzzing/target.hpp"
#include "cipherlane/stations/factory.hpp"
#include "cipherlane/test_support/files.hpp"
#include "cipherlane/test_support/scenario.hpp"
#include "cipherlane/test_support/town.hpp"
#include "cipherlane/udp/sample_lines.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace stations;
using namespace std::chrono_literals;

enum Subject : std::uint8_t { kScenario, kTraffic, kSampleLines, kCount };
enum Feed : std::uint8_t { kFrame, kSignals, kSample, kFeeds };

constexpr std::array<const char*, 2> kWorkflows = {"reports", "round_trip"};

/// yaml-cpp is not instrumented, so the fuzzer could not find its way to these.
constexpr std::array<const char*, 24> kOddValues = {
    "0",    "-1",    "0.5",        "1e-320",     "1e-9",  "9e9",
    "1e18", "1e308", "4294967295", "4294967296", "-9e18", "9223372036854775807",
    ".inf", "-.inf", ".nan",       "~",          "[]",    "{}",
    "''",   "true",  "[[1]]",      "&a [*a]",    "*a",    "&a {name: *a, zones: [*a]}"};

constexpr std::array<double, 8> kOddNumbers = {0,
                                               -1,
                                               1e-320,
                                               3.9e9,
                                               -3.9e9,
                                               1e308,
                                               std::numeric_limits<double>::infinity(),
                                               std::numeric_limits<double>::quiet_NaN()};

const test_support::ScratchFolder& scratch() {
  static const test_support::ScratchFolder kFolder;
  return kFolder;
}

Settings load(const std::string& text) {
  std::ofstream(scratch() / "scenario.yaml", std::ios::binary) << text;
  return load_settings(scratch() / "scenario.yaml");
}

/// Each step is a piece of the text, some of which end in the middle of a line.
bool read_sample_lines(std::vector<Step>& steps) {
  static const std::array<std::string, 4> kPieces = {
      "1.5 -2e3 13.9 1 0\n", "\xEF\xBB\xBF 1, 2, -3\r\n", "4\t5\t",
      std::string(udp::SampleLines::kLongestLine - 8, ' ')};
  udp::SampleLines lines;
  bool read = false;
  for (Step& step : steps) {
    const Bytes piece = step.edit(bytes_of(step.pick(kPieces)));
    if (const std::optional<Sample> sample = lines.take(ByteView(piece).to_text())) {
      read = true;
      require(std::isfinite(sample->x) && std::isfinite(sample->y) &&
                  std::isfinite(sample->speed) && sample->speed >= 0,
              "a sample is one that a vehicle can report");
    }
  }
  return read;
}

/// Gives one line another value, or edits the text anywhere.
void change_scenario(std::string& text, Step& step) {
  const std::size_t line = step.u8();
  const std::string value = step.pick(kOddValues);
  std::size_t end = 0;
  for (std::size_t i = 0; i < line && end != std::string::npos; ++i) {
    end = text.find('\n', end + 1);
  }
  if (line > 0 && end != std::string::npos) {
    const std::size_t start = text.rfind(' ', end) + 1;
    text.replace(start, end - start, value);
  }
  text = ByteView(step.edit(bytes_of(text))).to_text();
}

bool read_scenario(std::vector<Step>& steps) {
  std::string text = test_support::resolved_scenario(steps.front().pick(kWorkflows));
  std::for_each(steps.begin() + 1, steps.end(), [&](Step& step) { change_scenario(text, step); });
  const Settings settings = load(text);
  // A process keeps every lattice that it has set up.
  return text.find("profile: none\n") == std::string::npos || !describe(settings).empty();
}

/// Each step is a round of honest traffic, but for what it changes.
void take(test_support::Town& town, Duration period, Step& step) {
  const auto feed = static_cast<Feed>(step.u8() % kFeeds);
  const std::uint64_t round = town.now().time_since_epoch() / period + 2;
  std::array<double, 7> numbers = {
      to_seconds(town.now().time_since_epoch()), -50, 0, 10, 5, 20, 60};
  const std::size_t odd = step.u8() % (numbers.size() + 1);
  if (const double number = step.pick(kOddNumbers); odd > 0) {
    numbers[odd - 1] = number;
  }
  const auto [time, x, y, speed, from, until, cycle] = numbers;
  const Bytes frame = to_cdr(records::TrafficFrame{round, time, {"a"}, {x}, {y}, {speed}});
  const Bytes signals = to_cdr(records::SignalPhases{
      records::Header(), 0, round, {"crossing"}, {"west"}, {from}, {until}, {cycle}});
  town.hand(records::TrafficFrame::kTopic, feed == kFrame ? step.edit(frame) : frame);
  town.hand(records::SignalPhases::kTopic, feed == kSignals ? step.edit(signals) : signals);
  if (feed == kSample) {
    town.fleet().handle_sample("b", {x, y, speed, {step.u32()}, time});
  }
  town.run_for(period);
}

bool feed_traffic(std::vector<Step>& steps) {
  static std::map<std::string, Settings> with_keys;
  const std::string workflow = steps.front().pick(kWorkflows);
  if (with_keys.count(workflow) == 0) {
    Settings& settings = with_keys[workflow] = load(test_support::resolved_scenario(workflow));
    settings.keys_dir = scratch() / workflow;
    std::filesystem::create_directory(settings.keys_dir);
    make_keys(settings);
  }
  test_support::Town town(with_keys[workflow]);
  std::for_each(steps.begin() + 1, steps.end(),
                [&](Step& step) { take(town, with_keys[workflow].period, step); });
  return !town.recorded<records::ZoneResults>().empty() ||
         !town.recorded<records::RoundTrip>().empty();
}

}  // namespace

std::vector<Bytes> seeds() {
  std::vector<Bytes> all = {script({{kSampleLines, 0}, {1}, {2}, {3}, {0}})};
  for (const std::uint8_t workflow : {0, 1}) {
    all.push_back(script({{kScenario, workflow}, {0, 0}}));
    const Bytes frame = {kFrame, 0, 0};
    const Bytes signals = {kSignals, 0, 0};
    all.push_back(script({{kTraffic, workflow}, frame, signals, {kSample, 0, 0}, frame, signals}));
  }
  return all;
}

bool run(ByteView input) {
  std::vector<Step> steps = steps_of(input, 16);
  const auto subject = steps.front().choose<Subject>();
  if (subject == kTraffic) {
    return feed_traffic(steps);
  }
  if (subject == kSampleLines) {
    return read_sample_lines(steps);
  }
  try {
    return read_scenario(steps);
  } catch (const ConfigError&) {
    return false;
  }
}

}  // namespace cipherlane::fuzzing
