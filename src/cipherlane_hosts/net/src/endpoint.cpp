// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/net/endpoint.hpp"

#include <netdb.h>

#include <array>
#include <cstring>
#include <memory>
#include <tuple>

#include "cipherlane/base/error.hpp"

namespace cipherlane::net {

Endpoint Endpoint::resolve(const std::string& host, std::uint16_t port) {
  const bool bracketed = host.size() > 2 && host.front() == '[' && host.back() == ']';
  const std::string bare = bracketed ? host.substr(1, host.size() - 2) : host;

  addrinfo hints{};
  hints.ai_socktype = SOCK_DGRAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(bare.c_str(), std::to_string(port).c_str(), &hints, &first)) {
    throw ConfigError("cannot find the host '" + host + "': " + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);

  const addrinfo* chosen = first;
  while (chosen != nullptr && chosen->ai_family != AF_INET) {
    chosen = chosen->ai_next;
  }
  chosen = chosen != nullptr ? chosen : first;

  Endpoint endpoint;
  std::memcpy(&endpoint.address_, chosen->ai_addr, std::min(chosen->ai_addrlen, kCapacity));
  return endpoint;
}

std::uint16_t Endpoint::port() const {
  return ntohs(family() == AF_INET ? address_.v4.sin_port : address_.v6.sin6_port);
}

bool Endpoint::is_loopback() const {
  if (family() == AF_INET) {
    return ntohl(address_.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return IN6_IS_ADDR_LOOPBACK(&address_.v6.sin6_addr);
}

std::string Endpoint::to_string() const {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(data(), size(), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string host = text.data();
  return (family() == AF_INET ? host : "[" + host + "]") + ":" + std::to_string(port());
}

bool Endpoint::operator<(const Endpoint& other) const {
  const auto key = [](const Endpoint& endpoint) {
    std::array<std::uint64_t, 2> host{};
    std::uint32_t scope = 0;
    if (endpoint.family() == AF_INET) {
      host[0] = endpoint.address_.v4.sin_addr.s_addr;
    } else {
      std::memcpy(host.data(), &endpoint.address_.v6.sin6_addr, sizeof(host));
      scope = endpoint.address_.v6.sin6_scope_id;
    }
    return std::make_tuple(endpoint.port(), host[0], host[1], scope, endpoint.family());
  };
  return key(*this) < key(other);
}

}  // namespace cipherlane::net
