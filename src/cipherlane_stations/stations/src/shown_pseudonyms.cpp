// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "shown_pseudonyms.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

namespace cipherlane::stations {

ShownPseudonyms::ShownPseudonyms(const Settings& settings, const StationSettings& station,
                                 Host& host)
    : file_((settings.keys_dir / station.key_file).replace_extension("shown")),
      host_(host),
      waits_for_disk_(station.role == Role::kVehicle) {}

std::set<std::uint64_t> ShownPseudonyms::read() const {
  std::set<std::uint64_t> serials;
  if (!host_.simulated()) {
    std::ifstream lines(file_);
    for (std::string line; std::getline(lines, line);) {
      serials.insert(std::strtoull(line.c_str(), nullptr, 10));
    }
  }
  return serials;
}

void ShownPseudonyms::add(std::uint64_t serial) {
  if (host_.simulated()) {
    return;
  }
  // The break comes first, so that a line which was cut short spoils no other.
  const std::string line = "\n" + std::to_string(serial);
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (waits_for_disk_ ? O_DSYNC : 0);
  const int descriptor = ::open(file_.c_str(), flags, 0600);
  const bool written = descriptor >= 0 && ::write(descriptor, line.data(), line.size()) ==
                                              static_cast<ssize_t>(line.size());
  const int error = errno;
  if (descriptor >= 0) {
    ::close(descriptor);
  }
  if (!written && !std::exchange(warned_, true)) {
    host_.log(Level::kWarning, "cannot write '" + file_.string() +
                                   "': " + std::generic_category().message(error) +
                                   "; after a restart, a pseudonym may be shown again");
  }
}

}  // namespace cipherlane::stations
