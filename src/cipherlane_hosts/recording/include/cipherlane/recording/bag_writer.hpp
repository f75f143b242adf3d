// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>
#include <memory>

#include "cipherlane/recording/recorder.hpp"

namespace cipherlane::recording {

/// Writes the bag of every runtime, without ROS: rosbag2 in sqlite3, with the definition of each
/// type in it, and with the metadata of version 5 that Humble reads.
///
/// While it is open the database has a write-ahead log, so a process that is killed leaves all that
/// it had committed. `close` folds the log into one plain file and writes metadata.yaml.
/// A write that fails, as on a full disk, throws std::runtime_error with a message for the user.
class BagWriter final : public BagSink {
 public:
  static constexpr Duration kCommitInterval = std::chrono::milliseconds(500);

  /// Makes the folder, with the .msg files in it. Throws ConfigError if it exists already.
  explicit BagWriter(const std::filesystem::path& folder);
  /// Keeps what can still be kept if `close` was not reached, and reports nothing.
  ~BagWriter() override;

  void create_topic(const records::Topic& topic) override;
  /// For a type that is no record. `full_definition` gives its definition.
  void create_topic(const records::Topic& topic, std::string_view definition);
  /// The topic must have been created.
  void append(std::string_view topic, Time time, ByteView cdr) override;

  void commit();
  /// Commits if `next_tick` has come. `wall` is real time, even where the records' time is not.
  void tick(Time wall);
  Time next_tick() const { return next_tick_; }

  /// The last call.
  void close();

 private:
  class Storage;

  std::unique_ptr<Storage> storage_;
  Time next_tick_{};
};

}  // namespace cipherlane::recording
