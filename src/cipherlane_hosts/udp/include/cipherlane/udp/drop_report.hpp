// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/records/records.hpp"

namespace cipherlane::udp {

/// Tells of what a process lost outside its station: in the kernel, or on the bus.
class DropReport {
 public:
  static constexpr Duration kInterval = std::chrono::milliseconds(500);

  explicit DropReport(std::string role_name) : role_name_(std::move(role_name)) {}

  /// Adds up the counts into a RoleStatus of the role "socket", or gives nothing if there are none.
  /// Warns the user the first time.
  std::optional<records::RoleStatus> make(const std::vector<const Drops*>& sources);

 private:
  std::string role_name_;
  bool warned_ = false;
};

}  // namespace cipherlane::udp
