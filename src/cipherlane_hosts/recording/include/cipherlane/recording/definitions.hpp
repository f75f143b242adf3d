// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace cipherlane::recording {

/// Gives the text of a .msg file, or throws.
using ReadMsg = std::function<std::string(const std::string& package, const std::string& name)>;

/// Reads the files of the records, which are built in.
std::string read_own_msg(const std::string& package, const std::string& name);

/// What a bag holds for a type such as "nav_msgs/msg/Odometry", so that any reader can decode it:
/// its .msg file, and then that of each type that it uses.
std::string full_definition(std::string_view type, const ReadMsg& read = read_own_msg);

/// Writes the files of cipherlane_msgs into `<bag>/msg/`, from which ROS can build the types.
void write_definitions(const std::filesystem::path& bag);

}  // namespace cipherlane::recording
