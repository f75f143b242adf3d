// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include "cipherlane/base/error.hpp"
#include "cipherlane/net/descriptor.hpp"

namespace cipherlane::bus {

/// Leaves room for the terminator, and for one character more in the hub's temporary name.
inline constexpr std::size_t kMaxPathBytes = sizeof(sockaddr_un::sun_path) - 2;

class UnixAddress {
 public:
  explicit UnixAddress(const std::filesystem::path& path, bool temporary = false) {
    if (path.empty() || path.native().size() > kMaxPathBytes) {
      throw ConfigError("the bus's path '" + path.string() + "' has " +
                        std::to_string(path.native().size()) + " bytes; it must have 1 to " +
                        std::to_string(kMaxPathBytes));
    }
    address_.sun_family = AF_UNIX;
    (path.native() + (temporary ? "~" : "")).copy(address_.sun_path, kMaxPathBytes + 1);
  }

  const char* path() const { return address_.sun_path; }
  const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&address_); }
  socklen_t size() const { return sizeof(address_); }

 private:
  sockaddr_un address_{};
};

inline net::Descriptor open_unix_socket() {
  net::Descriptor fd(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!fd.valid()) {
    throw std::system_error(errno, std::generic_category(), "cannot open a socket for the bus");
  }
  return fd;
}

}  // namespace cipherlane::bus
