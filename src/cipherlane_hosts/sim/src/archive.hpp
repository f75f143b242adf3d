// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <future>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/recording/bag_writer.hpp"
#include "cipherlane/recording/recorder.hpp"

namespace cipherlane::sim {

/// Measures and stores a simulation's records in their order, on another thread if it may have
/// one. What the bag throws comes out of a later call.
class Archive {
 public:
  Archive(const stations::Settings& settings, const records::RunInfo& info,
          recording::BagWriter& bag, Time now);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  /// Keeps what it can if `flush` was not reached, and reports nothing.
  ~Archive();

  void add(std::string_view topic, Time time, ByteView cdr);
  /// Call it often.
  void tick();
  /// Returns when the bag has every record.
  void flush();

 private:
  struct Record {
    std::string topic;
    Time time;
    Bytes cdr;
  };

  void store();
  void wait();

  recording::BagWriter& bag_;
  recording::Recorder recorder_;
  std::launch launch_;
  std::vector<Record> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::future<void> storing_;  ///< Last, so that it ends before the rest.
};

}  // namespace cipherlane::sim
