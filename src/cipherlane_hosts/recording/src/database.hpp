// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "cipherlane/base/bytes.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace cipherlane::recording {

/// As much of SQLite as writing a bag takes. A failure throws, naming the file and the cause.
class Database {
 public:
  struct Release {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  /// Must not outlive its database.
  using Statement = std::unique_ptr<sqlite3_stmt, Release>;

  explicit Database(std::filesystem::path file);

  void execute(const char* sql);
  /// The same, but gives up if another process holds a lock that it needs for a second.
  void execute_unless_busy(const char* sql);
  Statement prepare(const char* sql);

  template <typename... Values>
  void run(const Statement& statement, const Values&... values) {
    int index = 0;
    (bind(statement, ++index, values), ...);
    step(statement);
  }

  /// After a failure, what was not yet committed may be gone.
  bool failed() const { return failed_; }

 private:
  void bind(const Statement& statement, int index, std::int64_t value);
  void bind(const Statement& statement, int index, std::string_view text);
  void bind(const Statement& statement, int index, ByteView blob);
  void step(const Statement& statement);
  void check(int result);

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Release> connection_;
  bool failed_ = false;
};

}  // namespace cipherlane::recording
