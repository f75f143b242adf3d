// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "database.hpp"

#include <sqlite3.h>

#include <utility>

#include "files.hpp"

namespace cipherlane::recording {

constexpr int kBusyMs = 1000;

void Database::Release::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Release::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::filesystem::path file) : file_(std::move(file)) {
  sqlite3* connection = nullptr;
  // SQLite would take a relative name that starts with "file:" for a URI.
  const int result =
      sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(result);
  check(sqlite3_busy_timeout(connection, kBusyMs));
}

void Database::execute(const char* sql) {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::execute_unless_busy(const char* sql) {
  // SQLite does not wait by itself when it is to leave the write-ahead log.
  for (int waited_ms = 0; waited_ms < kBusyMs; waited_ms += sqlite3_sleep(2)) {
    const int result = sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr);
    if (result != SQLITE_BUSY) {
      check(result);
      return;
    }
  }
}

Database::Statement Database::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  return Statement(statement);
}

void Database::bind(const Statement& statement, int index, std::int64_t value) {
  check(sqlite3_bind_int64(statement.get(), index, value));
}

void Database::bind(const Statement& statement, int index, std::string_view text) {
  check(sqlite3_bind_text64(statement.get(), index, text.data(), text.size(), SQLITE_STATIC,
                            SQLITE_UTF8));
}

void Database::bind(const Statement& statement, int index, ByteView blob) {
  // A null pointer would bind NULL, not an empty blob.
  check(blob.empty()
            ? sqlite3_bind_zeroblob(statement.get(), index, 0)
            : sqlite3_bind_blob64(statement.get(), index, blob.data(), blob.size(), SQLITE_STATIC));
}

void Database::step(const Statement& statement) {
  sqlite3_step(statement.get());
  check(sqlite3_reset(statement.get()));  // gives the step's error, if there was one
}

void Database::check(int result) {
  if (result == SQLITE_OK) {
    return;
  }
  failed_ = true;
  if (result == SQLITE_FULL) {
    throw write_error(file_, "the disk is full; what was recorded before is kept");
  }
  std::string cause = sqlite3_errmsg(connection_.get());
  if (const int error = sqlite3_system_errno(connection_.get()); error != 0) {
    cause += std::string(" (") + std::strerror(error) + ")";
  }
  throw write_error(file_, cause);
}

}  // namespace cipherlane::recording
