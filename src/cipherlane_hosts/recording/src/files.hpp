// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cipherlane::recording {

inline std::runtime_error write_error(const std::filesystem::path& file, const std::string& cause) {
  return std::runtime_error("cannot write " + file.string() + ": " + cause);
}

/// Writes all of the file or none of it.
inline void write_file(const std::filesystem::path& file, std::string_view text) {
  const std::filesystem::path partial = file.string() + ".part";
  std::ofstream out(partial, std::ios::binary);
  out << text;
  out.close();
  if (!out) {
    const std::string cause = std::strerror(errno);
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw write_error(file, cause);
  }
  std::filesystem::rename(partial, file);
}

}  // namespace cipherlane::recording
