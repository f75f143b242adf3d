// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cipherlane::app {

/// Values by their names in the synopsis, such as "RESOLVED" or "--bag".
using Arguments = std::map<std::string, std::string>;

struct Command {
  std::string_view name;
  /// Such as "RESOLVED NAME --bus SOCKET". It is also the grammar. All of it is required but a
  /// flag, which is written "[--flag]" and has an empty value.
  std::string_view synopsis;
  std::string_view summary;
  void (*run)(const Arguments&);
};

// Each of these throws ConfigError, saying what it expected.

const Command& find_command(const std::vector<Command>& commands, std::string_view name);
/// `words` are those after the command's name. Only the command's own options are taken for
/// options, and none after "--", so a name or a path may start with a dash.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);
std::uint64_t parse_serial(const std::string& text);

std::string usage(const std::vector<Command>& commands);

}  // namespace cipherlane::app
