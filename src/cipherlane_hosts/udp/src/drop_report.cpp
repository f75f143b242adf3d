// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/udp/drop_report.hpp"

#include <map>

#include "cipherlane/process/console.hpp"

namespace cipherlane::udp {

std::optional<records::RoleStatus> DropReport::make(const std::vector<const Drops*>& sources) {
  std::map<std::string_view, std::uint64_t> totals;
  for (const Drops* source : sources) {
    for (const auto& [reason, count] : source->all()) {
      totals[reason] += count;
    }
  }
  if (totals.empty()) {
    return std::nullopt;
  }

  records::RoleStatus status;
  status.role = "socket";
  status.name = role_name_;
  std::string list;
  for (const auto& [reason, count] : totals) {
    status.drops.push_back({std::string(reason), count});
    list += (list.empty() ? "" : ", ") + std::string(reason) + " " + std::to_string(count);
  }
  if (!std::exchange(warned_, true)) {
    process::log(stations::Level::kWarning, role_name_ + " has lost data on this machine (" + list +
                                                "); the bag will have the totals");
  }
  return status;
}

}  // namespace cipherlane::udp
