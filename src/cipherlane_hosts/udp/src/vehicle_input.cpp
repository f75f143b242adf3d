// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/udp/vehicle_input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <iomanip>
#include <sstream>
#include <system_error>
#include <utility>

#include "cipherlane/base/error.hpp"
#include "cipherlane/stations/guest.hpp"

namespace cipherlane::udp {

VehicleInput::VehicleInput(int fd, const stations::Settings& settings, std::string name,
                           stations::FleetStation& vehicle, stations::Host& host)
    : fd_(fd), settings_(settings), name_(std::move(name)), vehicle_(vehicle), host_(host) {
  struct stat status{};
  if (fstat(fd_, &status) == 0 && S_ISREG(status.st_mode)) {
    throw ConfigError(
        "standard input is a file, but each line counts from when it comes; pipe the lines in "
        "as the vehicle moves, or play a trace with traffic.source: file");
  }
  host_.log(stations::Level::kInfo, name_ + " is waiting for lines of X Y SPEED on standard input");
}

void VehicleInput::read() {
  std::array<char, 65536> buffer{};
  const ssize_t size = ::read(fd_, buffer.data(), buffer.size());
  if (size < 0 && errno != EAGAIN && errno != EINTR) {
    throw std::system_error(errno, std::generic_category(), "cannot read standard input");
  }
  if (size == 0) {
    ended_ = true;
    host_.log(stations::Level::kInfo, name_ + " stops, as its standard input has ended");
  }
  if (size <= 0) {
    return;
  }
  const bool warned = !lines_.first_dropped().empty();
  if (const auto sample = lines_.take({buffer.data(), static_cast<std::size_t>(size)})) {
    report(*sample);
  }
  if (!warned && !lines_.first_dropped().empty()) {
    warn("ignores lines such as '" + lines_.first_dropped() +
         "': a line is the numbers X Y SPEED, then whole numbers for its own fields, in at most " +
         std::to_string(SampleLines::kLongestLine) + " bytes");
  }
}

/// The station stops by itself, after the same time. This only says why.
void VehicleInput::watch() {
  if (last_sample_ && host_.now() - *last_sample_ > stations::stale_after(settings_)) {
    last_sample_.reset();
    warn("is not reporting: no sample came within reporting.stale_after_s");
  }
}

void VehicleInput::report(const stations::Sample& sample) {
  if (!std::exchange(last_sample_, host_.now())) {
    std::ostringstream place;
    place << std::fixed << std::setprecision(1) << '(' << sample.x << ", " << sample.y << ')';
    if (const std::string nearest = stations::out_of_range(settings_, sample); nearest.empty()) {
      host_.log(stations::Level::kInfo, name_ + " is reporting from " + place.str());
    } else {
      warn("is at " + place.str() + " and out of range: " + nearest);
    }
  }
  vehicle_.handle_sample(name_, sample);
}

void VehicleInput::warn(const std::string& text) {
  host_.log(stations::Level::kWarning, name_ + " " + text);
}

}  // namespace cipherlane::udp
