// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/definitions.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>
#include <vector>

#include "cipherlane/records/records.hpp"
#include "files.hpp"

namespace cipherlane::recording {
namespace {

using Type = std::pair<std::string, std::string>;

/// Takes "package/msg/Name", "package/Name", or a "Name" in `package`.
Type split(std::string_view type, const std::string& package) {
  const std::size_t slash = type.find('/');
  return {slash == std::string_view::npos ? package : std::string(type.substr(0, slash)),
          std::string(type.substr(type.rfind('/') + 1))};
}

}  // namespace

std::string read_own_msg(const std::string& package, const std::string& name) {
  const std::string type = package + "/" + name;
  for (const records::Definition& definition : records::kDefinitions) {
    if (definition.type == type) {
      return std::string(definition.text);
    }
  }
  throw std::logic_error("there is no record " + type);
}

std::string full_definition(std::string_view type, const ReadMsg& read) {
  constexpr std::size_t kRuleWidth = 80;
  std::vector<Type> types = {split(type, "")};
  std::ostringstream all;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const auto [package, name] = Type(types[i]);
    if (i > 0) {
      all << '\n' << std::string(kRuleWidth, '=') << "\nMSG: " << package << '/' << name << '\n';
    }
    const std::string text = read(package, name);
    all << text;
    std::istringstream lines(text);
    for (std::string word, rest; lines >> word; std::getline(lines, rest)) {
      // A line starts with its type. Only the name of a message has a capital.
      const Type used = split(word.substr(0, word.find_first_of("[#")), package);
      if (std::isupper(static_cast<unsigned char>(used.second[0])) != 0 &&
          std::count(types.begin(), types.end(), used) == 0) {
        types.push_back(used);
      }
    }
  }
  return all.str();
}

void write_definitions(const std::filesystem::path& bag) {
  const std::filesystem::path folder = bag / "msg";
  std::error_code error;
  std::filesystem::create_directory(folder, error);
  if (error) {
    throw write_error(folder, error.message());
  }
  for (const records::Definition& definition : records::kDefinitions) {
    const std::filesystem::path type = definition.type;
    if (type.parent_path() == "cipherlane_msgs") {
      write_file(folder / type.filename().concat(".msg"), definition.text);
    }
  }
}

}  // namespace cipherlane::recording
