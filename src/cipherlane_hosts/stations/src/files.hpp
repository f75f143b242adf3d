// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>

#include "cipherlane/pq/secret.hpp"

namespace cipherlane::stations {

enum class Access { kPrivate, kPublic };

// These throw a ConfigError that names the file.

/// The whole file, in memory that is wiped.
pq::Secret read_file(const std::filesystem::path& file);
/// Refuses a file that exists. A private one has mode 0600 from its first byte.
void create_file(const std::filesystem::path& file, ByteView bytes, Access access);
/// All or nothing.
void replace_file(const std::filesystem::path& file, ByteView bytes, Access access);

}  // namespace cipherlane::stations
