// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>

#include "cipherlane/stations/settings.hpp"

namespace cipherlane::stations {

/// Remembers across restarts which pseudonyms a station has shown, in a file beside its key file.
/// That has the serial of each on a line.
///
/// It warns once if it cannot write, and the station goes on. In a simulation it neither reads nor
/// writes, so that one run does not depend on those before.
class ShownPseudonyms {
 public:
  /// `host` outlives it.
  ShownPseudonyms(const Settings& settings, const StationSettings& station, Host& host);

  std::set<std::uint64_t> read() const;
  void add(std::uint64_t serial);

 private:
  std::filesystem::path file_;
  Host& host_;
  /// A guest is a real vehicle, which may lose its power. A fleet has too many joins to wait for
  /// the disk at each.
  bool waits_for_disk_;
  bool warned_ = false;
};

}  // namespace cipherlane::stations
