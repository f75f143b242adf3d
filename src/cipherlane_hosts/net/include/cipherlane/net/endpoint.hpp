// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <string>

namespace cipherlane::net {

/// An IPv4 or IPv6 address with a port.
class Endpoint {
 public:
  /// The room that the kernel may fill through `data()`.
  static constexpr socklen_t kCapacity = sizeof(sockaddr_in6);

  /// Takes an address or a host name. Of a name's addresses it prefers IPv4, so that both ends of a
  /// link choose alike. May block. Throws ConfigError if the name is unknown.
  static Endpoint resolve(const std::string& host, std::uint16_t port);

  int family() const { return address_.any.sa_family; }
  std::uint16_t port() const;
  bool is_loopback() const;
  /// Such as "192.0.2.1:4000" or "[::1]:4000".
  std::string to_string() const;

  sockaddr* data() { return &address_.any; }
  const sockaddr* data() const { return &address_.any; }
  socklen_t size() const { return family() == AF_INET ? sizeof(sockaddr_in) : kCapacity; }

  bool operator<(const Endpoint& other) const;
  bool operator==(const Endpoint& other) const { return !(*this < other) && !(other < *this); }

 private:
  union {
    sockaddr_in6 v6;
    sockaddr_in v4;
    sockaddr any;
  } address_{};
};

}  // namespace cipherlane::net
