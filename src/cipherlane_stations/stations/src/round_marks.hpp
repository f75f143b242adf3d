// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <vector>

#include "cipherlane/base/time.hpp"

namespace cipherlane::stations {

/// The start of the newest round that the TMC has had from each RSU. A file keeps them, so that a
/// restarted TMC decrypts no round a second time.
class RoundMarks {
 public:
  /// No earlier life can have had a round that starts after `latest`. If the file cannot be
  /// written, all up to that count as had.
  RoundMarks(const std::filesystem::path& file, std::size_t sites, Time latest);

  bool kept() const { return file_.good(); }
  /// Notes the round, unless an earlier life may have had it.
  bool claim(std::size_t site, Time start);

 private:
  std::fstream file_;
  std::vector<Time> before_;
  std::vector<Time> newest_;
};

}  // namespace cipherlane::stations
