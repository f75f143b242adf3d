// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "command_line.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <sstream>

#include "cipherlane/base/error.hpp"

namespace cipherlane::app {
namespace {

struct Grammar {
  std::vector<std::string> positionals;
  std::vector<std::string> options;
  std::vector<std::string> flags;
};

Grammar grammar_of(const Command& command) {
  Grammar grammar;
  std::istringstream synopsis{std::string(command.synopsis)};
  for (std::string word; synopsis >> word;) {
    if (word.front() == '[') {
      grammar.flags.push_back(word.substr(1, word.size() - 2));
    } else if (word.front() == '-') {
      grammar.options.push_back(word);
      synopsis >> word;  // the placeholder for its value
    } else {
      grammar.positionals.push_back(word);
    }
  }
  return grammar;
}

std::string form_of(const Command& command) {
  return "cipherlane_host " + std::string(command.name) + " " + std::string(command.synopsis);
}

}  // namespace

const Command& find_command(const std::vector<Command>& commands, std::string_view name) {
  std::string names;
  for (const Command& command : commands) {
    if (command.name == name) {
      return command;
    }
    names += (names.empty() ? "" : ", ") + std::string(command.name);
  }
  const std::string fault =
      name.empty() ? "no command was given" : "there is no command '" + std::string(name) + "'";
  throw ConfigError(fault + "; the commands are " + names);
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const auto misuse = [&](const std::string& fault) {
    return ConfigError(fault + "; usage: " + form_of(command));
  };
  const auto [positionals, options, flags] = grammar_of(command);

  Arguments arguments;
  auto positional = positionals.begin();
  bool options_ended = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!options_ended && *word == "--") {
      options_ended = true;
    } else if (!options_ended && std::count(flags.begin(), flags.end(), *word) != 0) {
      arguments.emplace(*word, "");
    } else if (!options_ended && std::count(options.begin(), options.end(), *word) != 0) {
      const std::string& option = *word;
      if (++word == words.end()) {
        throw misuse(option + " needs a value");
      }
      if (!arguments.emplace(option, *word).second) {
        throw misuse(option + " was given twice");
      }
    } else if (positional != positionals.end()) {
      arguments.emplace(*positional++, *word);
    } else {
      throw misuse("'" + *word + "' was not expected");
    }
  }

  if (positional != positionals.end()) {
    throw misuse(*positional + " is missing");
  }
  for (const std::string& option : options) {
    if (arguments.count(option) == 0) {
      throw misuse(option + " is missing");
    }
  }
  return arguments;
}

std::uint64_t parse_serial(const std::string& text) {
  std::uint64_t serial = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, serial);
  if (result.ec != std::errc() || result.ptr != end) {
    throw ConfigError("the serial '" + text + "' is not a whole number from 0 to " +
                      std::to_string(std::numeric_limits<std::uint64_t>::max()));
  }
  return serial;
}

std::string usage(const std::vector<Command>& commands) {
  std::string text =
      "The roles of Cipherlane without ROS. `cipherlane run` starts them for you.\n"
      "RESOLVED is the scenario.yaml that it writes into a run's folder.\n\n";
  for (const Command& command : commands) {
    text += "  " + form_of(command) + "\n      " + std::string(command.summary) + "\n";
  }
  return text;
}

}  // namespace cipherlane::app
