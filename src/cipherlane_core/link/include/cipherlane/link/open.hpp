// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/link/config.hpp"
#include "cipherlane/link/drop.hpp"
#include "cipherlane/link/packet.hpp"

namespace cipherlane::link {

/// Splits a message that is sent before there is a link into open packets, with parity if the
/// recovery has FEC and there are several. The same arguments give the same packets. Throws
/// `ConfigError` for a bad config or a message past `Config::largest_message`.
std::vector<Bytes> split_open(const Config& config, std::uint32_t link_id, ByteView message);

/// Puts open messages together again. Anyone can forge them, so it takes memory only for bytes
/// that came, and evicts the message that has waited longest when it is full.
///
/// It asks for nothing. The sender repeats the whole message, and fragments add up over the
/// repeats. A message that is repeated after its delivery is delivered again.
class OpenAssembler {
 public:
  /// Throws `ConfigError`. `drops` outlives the assembler.
  OpenAssembler(const Config& config, Drops& drops);
  OpenAssembler(OpenAssembler&& other) noexcept;
  OpenAssembler& operator=(OpenAssembler&& other) noexcept;
  ~OpenAssembler();

  /// The message that `packet` completes, valid until the next `handle_packet` and while `packet`
  /// is. `peer` is any number that tells senders apart.
  std::optional<ByteView> handle_packet(std::uint64_t peer, ByteView packet, Time now);

  /// Frees what has timed out. `handle_packet` does so too.
  void handle_timeout(Time now);
  Time next_deadline() const;

  /// The part of `Config::reassembly_bytes` that is taken.
  std::size_t reassembly_bytes() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cipherlane::link
