// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <poll.h>

#include <stdexcept>

#include "cipherlane/net/udp_socket.hpp"

namespace cipherlane::test_support {

/// Throws if none of the descriptors gets ready in far more time than any should need.
inline void await(std::vector<pollfd> interests) {
  if (poll(interests.data(), interests.size(), 20'000) <= 0) {
    throw std::runtime_error("nothing arrived");
  }
}

/// The next batch, which is not empty.
inline const std::vector<net::Datagram>& await_packets(net::UdpSocket& socket) {
  await({{socket.fd(), POLLIN, 0}});
  return socket.receive();
}

inline constexpr net::Burst kBurst = {256, 256};

inline net::UdpSocket listen_on_loopback(net::Burst burst = kBurst) {
  return net::UdpSocket::listen(net::Endpoint::resolve("127.0.0.1", 0), burst);
}

}  // namespace cipherlane::test_support
