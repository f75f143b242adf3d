// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include "application.hpp"
#include "windows.hpp"

/// The green-light speed, in two halves. The planner in the TMC works out when a stop line can be
/// crossed, and the adviser in each vehicle works out the speed that takes it there at such a time.
namespace cipherlane::stations::green_light {

struct Keys {
  Rule rule;
  std::size_t stopped_field = 0;
  std::uint32_t lanes = 0;    ///< Of a zone that gives none.
  roles::Round interval = 0;  ///< Between the notices that the TMC sends.

  /// Windows are stale after this many rounds, in which two more notices should have come.
  roles::Round lifetime() const { return 3 * interval; }
};

/// When one stop line can be crossed, in seconds from the start of the notice's round.
struct ZoneWindows {
  std::size_t zone = 0;
  std::vector<Window> windows;
  std::optional<double> traffic_mps{};  ///< Of those that are moving. It is recorded, and not sent.
};

inline constexpr std::uint8_t kNoticeType = 44;

/// The body of a notice. Times are rounded to milliseconds.
Bytes encode(const std::vector<ZoneWindows>& zones);
/// Nothing if it is malformed, or of a zone beyond the site's number of `zones`.
std::optional<std::vector<ZoneWindows>> decode(ByteView body, std::size_t zones);

std::unique_ptr<Application> start_planner(const Desk& desk, const Keys& keys);
std::unique_ptr<Application> start_adviser(const Desk& desk, const Keys& keys);

}  // namespace cipherlane::stations::green_light
