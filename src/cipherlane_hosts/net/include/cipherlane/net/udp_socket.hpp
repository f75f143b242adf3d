// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/net/descriptor.hpp"
#include "cipherlane/net/endpoint.hpp"

namespace cipherlane::net {

struct SocketDrop {
  /// The kernel had no room for a packet.
  static constexpr DropReason kSendBufferFull = "socket_send_buffer_full";
  /// It refused one for another reason, such as having no route.
  static constexpr DropReason kSendFailed = "socket_send_failed";
  /// It dropped one because the socket was not read in time.
  static constexpr DropReason kReceiveOverflow = "socket_receive_overflow";
  /// A packet was for an address that `Peers` has forgotten.
  static constexpr DropReason kUnknownPeer = "socket_unknown_peer";
  /// One from an unproven address that could not go back in a challenge, or a false proof.
  static constexpr DropReason kUnproven = "socket_unproven";
};
/// The most that a socket's buffers must hold at once.
struct Burst {
  std::size_t packets = 0;
  std::size_t mtu = 0;
  /// A receive buffer of this size draws no warning, even if it holds fewer than `packets`.
  std::size_t enough_bytes = SIZE_MAX;
};

struct Datagram {
  ByteView bytes;
  Endpoint from;
};

/// A non-blocking UDP socket that sends and receives in batches, and allocates nothing for a
/// packet.
///
/// Only opening it throws (ConfigError). After that, a packet that cannot be sent is dropped and
/// counted. Nobody listening at the other end is no error: that end may not have started yet.
/// Call it from one thread at a time.
class UdpSocket {
 public:
  static constexpr std::size_t kReceiveBatch = 32;
  /// Small, so that the first packets of a long burst do not wait for its last.
  static constexpr std::size_t kSendBatch = 8;

  /// Port 0 takes any free port.
  static UdpSocket listen(const Endpoint& local, Burst burst);
  /// Hears only `remote`. If that is on loopback, so is this socket.
  static UdpSocket dial(const Endpoint& remote, Burst burst);

  UdpSocket(UdpSocket&&) noexcept;
  UdpSocket& operator=(UdpSocket&&) noexcept;
  ~UdpSocket();

  /// For poll().
  int fd() const { return fd_.get(); }
  Endpoint local() const;
  /// Advice for the user, if the kernel gave a smaller receive buffer than the burst needs.
  const std::optional<std::string>& buffer_warning() const { return buffer_warning_; }

  /// The next batch of waiting packets, valid until the next call. Fewer than `kReceiveBatch` means
  /// that no more were waiting.
  const std::vector<Datagram>& receive();

  /// Queues a copy of the packet for a dialing socket's remote end. A full batch goes out at once.
  void send(ByteView packet) { send_to(Endpoint(), packet); }
  /// The same for a listening socket.
  void send_to(const Endpoint& to, ByteView packet);
  /// Sends what is queued. Call it before waiting.
  void flush();

  /// Totals since the socket was opened. Asks the kernel for its share.
  const Drops& drops();

 private:
  struct Inbox;
  struct Outbox;

  UdpSocket(int family, Burst burst);

  Descriptor fd_;
  std::optional<std::string> buffer_warning_;
  std::unique_ptr<Inbox> inbox_;
  std::unique_ptr<Outbox> outbox_;
  std::uint32_t kernel_drops_ = 0;
  Drops drops_;
};

}  // namespace cipherlane::net
