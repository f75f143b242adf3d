// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/recorder.hpp"

#include <algorithm>
#include <string>

#include "cipherlane/base/codec.hpp"

namespace cipherlane::recording {
namespace {

/// How much later than its round's deadline a record may arrive and still be joined.
constexpr Duration kLateness = std::chrono::seconds(5);

Meter make_meter(const stations::Settings& settings) {
  std::vector<std::string> names;
  names.reserve(settings.rsus.size());
  for (const stations::RsuSettings& rsu : settings.rsus) {
    names.push_back(rsu.name);
  }
  return {names, static_cast<std::size_t>((settings.deadline + kLateness) / settings.period) + 2};
}

bool parallel(const records::ZoneResults& /*results*/) { return true; }
bool parallel(const records::ClockReading& /*reading*/) { return true; }

/// A frame with no round only tells the vehicles where to wait for the first one.
bool is_of_no_round(std::string_view topic, ByteView cdr) {
  Reader reader(cdr);
  reader.u32();  // CDR's header
  return reader.u64() == UINT64_MAX &&
         (topic == records::TrafficFrame::kTopic || topic == records::TrafficFields::kTopic ||
          topic == records::EquippedFrame::kTopic);
}

}  // namespace

Recorder::Recorder(const stations::Settings& settings, const records::RunInfo& info, BagSink& sink,
                   Time now)
    : sink_(sink), meter_(make_meter(settings)) {
  for (const records::Topic& topic : records::kTopics) {
    if (topic.name == records::RunInfo::kTopic || topic.name == records::RoundMetrics::kTopic) {
      sink_.create_topic(topic);
    } else if ((settings.record_truth || !topic.truth) &&
               std::count(settings.topics.begin(), settings.topics.end(), topic.name) > 0) {
      topics_.push_back(topic);
    }
  }
  if (settings.record_fragments) {
    const std::string type(records::Fragment::kType);
    for (const stations::RsuSettings& rsu : settings.rsus) {
      topics_.push_back({records::uplink_topic(rsu.slug), type});
      topics_.push_back({records::downlink_topic(rsu.slug), type});
    }
  }
  for (const records::Topic& topic : topics_) {
    sink_.create_topic(topic);
  }
  sink_.append(records::RunInfo::kTopic, now, records::to_cdr(info));
}

std::vector<Bytes> Recorder::handle_record(std::string_view topic, Time time, ByteView cdr) {
  if (topic == records::ReportsSent::kTopic) {
    return measure<records::ReportsSent>(time, cdr);
  }
  if (topic == records::RsuRound::kTopic) {
    return measure<records::RsuRound>(time, cdr);
  }
  if (topic == records::ZoneResults::kTopic) {
    return measure<records::ZoneResults>(time, cdr);
  }
  if (topic == records::ClockReading::kTopic) {
    return measure<records::ClockReading>(time, cdr);
  }
  if (!is_of_no_round(topic, cdr) &&
      std::any_of(topics_.begin(), topics_.end(),
                  [&](const records::Topic& wanted) { return wanted.name == topic; })) {
    sink_.append(topic, time, cdr);
  }
  return {};
}

template <typename Record>
std::vector<Bytes> Recorder::measure(Time time, ByteView cdr) {
  const std::optional<Record> record = records::from_cdr<Record>(cdr);
  if (!record || !parallel(*record)) {
    drops_.count(RecordDrop::kMalformed);
    return {};
  }
  sink_.append(Record::kTopic, time, cdr);

  std::vector<Bytes> completed;
  if (const std::optional<records::RoundMetrics> metrics = meter_.add(*record)) {
    completed.push_back(records::to_cdr(*metrics));
    sink_.append(records::RoundMetrics::kTopic, time, completed.back());
  }
  return completed;
}

}  // namespace cipherlane::recording
