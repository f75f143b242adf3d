// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/recording/meter.hpp"
#include "cipherlane/records/records.hpp"
#include "cipherlane/stations/settings.hpp"

namespace cipherlane::recording {

/// Where records end up. It only appends.
class BagSink {
 public:
  virtual ~BagSink() = default;
  virtual void create_topic(const records::Topic& topic) = 0;
  virtual void append(std::string_view topic, Time time, ByteView cdr) = 0;
};

struct RecordDrop {
  static constexpr DropReason kMalformed = "record_malformed";
};
/// Decides what goes into a bag, and adds each round's metrics. The same in every runtime.
class Recorder {
 public:
  /// Creates the topics and appends `info`. `sink` must outlive the recorder.
  Recorder(const stations::Settings& settings, const records::RunInfo& info, BagSink& sink,
           Time now);

  /// The topics to hand to `handle_record`, as far as the scenario uses and records them.
  /// The bag has two more, which the recorder writes itself: those of RunInfo and RoundMetrics.
  const std::vector<records::Topic>& topics() const { return topics_; }

  /// Appends the record, unless its topic is not one of `topics()`. Then appends, and returns, any
  /// RoundMetrics that it completes.
  std::vector<Bytes> handle_record(std::string_view topic, Time time, ByteView cdr);

  /// Records that the metrics needed and that could not be read. They are not in the bag.
  const Drops& drops() const { return drops_; }

 private:
  template <typename Record>
  std::vector<Bytes> measure(Time time, ByteView cdr);

  BagSink& sink_;
  std::vector<records::Topic> topics_;
  Meter meter_;
  Drops drops_;
};

}  // namespace cipherlane::recording
