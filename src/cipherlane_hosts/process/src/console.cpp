// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/process/console.hpp"

#include <cstdio>
#include <string>

namespace cipherlane::process {
namespace {

void write_line(std::FILE* stream, std::string line, std::string_view text) {
  unsigned char previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (previous == 0xC2 && byte >= 0x80 && byte <= 0x9F) {
      line.back() = '?';  // U+0080 to U+009F, which take two bytes in UTF-8
    } else {
      line += byte < 0x20 || byte == 0x7F ? '?' : character;
    }
    previous = byte;
  }
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stream);
  std::fflush(stream);
}

}  // namespace

void log(stations::Level level, std::string_view text) {
  if (level == stations::Level::kInfo) {
    write_line(stdout, "", text);
  } else {
    write_line(stderr, "warning: ", text);
  }
}

void log_error(std::string_view text) { write_line(stderr, "error: ", text); }

}  // namespace cipherlane::process
