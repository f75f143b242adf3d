// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "kernels.hpp"

namespace cipherlane::bench {
namespace {

constexpr std::size_t kBatch = 64;
constexpr std::size_t kReportBytes = 81;

void check(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "the benchmark's socket on loopback");
  }
}

/// The least that an RSU on UDP does: it takes a full batch of waiting reports in one call.
void receive(benchmark::State& state) {
  sockaddr_in own{};
  own.sin_family = AF_INET;
  own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): the socket API asks for it
  auto* address = reinterpret_cast<sockaddr*>(&own);
  socklen_t size = sizeof own;
  const int socket = ::socket(AF_INET, SOCK_DGRAM, 0);
  check(::bind(socket, address, size) == 0 && ::getsockname(socket, address, &size) == 0 &&
        ::connect(socket, address, size) == 0);

  std::array<char, kReportBytes> report{};
  iovec buffer{report.data(), report.size()};
  std::array<mmsghdr, kBatch> batch{};
  for (mmsghdr& message : batch) {
    message.msg_hdr.msg_iov = &buffer;
    message.msg_hdr.msg_iovlen = 1;
  }
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    check(::sendmmsg(socket, batch.data(), kBatch, 0) == kBatch);
    state.ResumeTiming();
    check(::recvmmsg(socket, batch.data(), kBatch, 0, nullptr) == kBatch);
  }
  state.counters["datagrams"] = kBatch;
  ::close(socket);
}

}  // namespace

void add_socket_kernels() { add_kernel("receive/any", receive); }

}  // namespace cipherlane::bench
