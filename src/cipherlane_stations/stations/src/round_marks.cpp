// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "round_marks.hpp"

#include <algorithm>
#include <cstdint>

namespace cipherlane::stations {

RoundMarks::RoundMarks(const std::filesystem::path& file, std::size_t sites, Time latest)
    : before_(sites, latest) {
  std::ofstream(file, std::ios::app).close();
  file_.open(file, std::ios::in | std::ios::out | std::ios::binary);
  if (file_) {
    for (Time& mark : before_) {
      std::int64_t ns = 0;
      file_.read(reinterpret_cast<char*>(&ns), sizeof ns);
      mark = std::min(Time(Duration(ns)), latest);
    }
    file_.clear();
  }
  newest_ = before_;
}

bool RoundMarks::claim(std::size_t site, Time start) {
  if (start > newest_[site] && file_) {
    newest_[site] = start;
    const std::int64_t ns = to_ns(start);
    file_.seekp(static_cast<std::streamoff>(site * sizeof ns));
    file_.write(reinterpret_cast<const char*>(&ns), sizeof ns).flush();
  }
  return start > before_[site];
}

}  // namespace cipherlane::stations
