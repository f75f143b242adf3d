// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/base/time.hpp"
#include "cipherlane/link/config.hpp"
#include "cipherlane/link/drop.hpp"
#include "cipherlane/link/packet.hpp"

namespace cipherlane::link {

struct Shared;

/// What the endpoints of one role share: settings, drop counters, the budget of reassembly memory
/// and working buffers. It outlives them, `drops` outlives it, and all stay on one thread.
class Context {
 public:
  /// Throws `ConfigError`.
  Context(const Config& config, Drops& drops);
  ~Context();

  const Config& config() const;
  /// The part of `Config::reassembly_bytes` that is taken.
  std::size_t reassembly_bytes() const;

 private:
  friend class Endpoint;
  std::unique_ptr<Shared> shared_;
};

enum class Priority { kUrgent, kBulk };

struct SendOptions {
  Priority priority = Priority::kUrgent;  ///< a bulk message waits while an urgent one can go
  Time expires = kNever;                  ///< nothing of the message is sent from then on
  bool reliable = true;                   ///< false: parity at most, and no repair on request
  std::uint8_t label = 0;                 ///< the caller's own, for `Endpoint::label`
};

struct Received {
  /// The packet is new and passed its tag, so the peer is alive.
  bool authentic = false;
  /// The message that the packet completed. Valid until the next `handle_packet` on any endpoint
  /// of the same context.
  std::optional<ByteView> message;
  /// For that message: the packets that made it, and `Work::kReassemble` summed over them.
  std::size_t packets = 0;
  Duration reassembly_time{};
};

/// One end of a link. It turns messages into sealed packets and back, with replay protection,
/// fragmentation, repair and pacing. A message arrives whole or not at all, at most once, and in
/// any order.
///
/// After `send`, `handle_packet` or `handle_timeout`, call `poll_packet` until it gives nothing;
/// then call `handle_timeout` at `next_deadline()`.
class Endpoint {
 public:
  /// With a null `protection`, packets are in clear and their tag is a CRC32C. Keys must be new to
  /// each endpoint, because it numbers its packets from `first_number`.
  Endpoint(Context& context, std::uint32_t link_id, std::unique_ptr<Protection> protection,
           std::uint32_t first_number = 0);
  Endpoint(Endpoint&& other) noexcept;
  Endpoint& operator=(Endpoint&& other) noexcept;
  ~Endpoint();

  /// Queues a copy of `message`. Where it is refused, counts the reason and returns zero packets.
  Transmission send(ByteView message, const SendOptions& options, Time now);

  Received handle_packet(ByteView packet, Time now, WorkTimes& times);
  void handle_timeout(Time now);

  /// The next packet that pacing allows, timed as `Work::kFragment`. Valid until the next
  /// `poll_packet` on any endpoint of the same context.
  std::optional<ByteView> poll_packet(Time now, WorkTimes& times);

  Time next_deadline() const;
  /// That of the message in the packet that was polled last, or 0 for a poll or an answer.
  std::uint8_t label() const;
  /// That of the next packet.
  std::uint32_t next_number() const;
  std::uint32_t link_id() const;
  /// The memory of messages that wait to be sent or confirmed.
  std::size_t queued_bytes() const;
  /// All 2^32 packet numbers are used. Nothing more is sent: the link needs new keys.
  bool exhausted() const;
  /// Two stages, in this order (see locality.hpp).
  void prefetch() const;
  void prefetch_keys() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// What `Endpoint::send` returns for a reliable message of `size` bytes. Without a `Protection`,
/// `tag_size` is `kChecksumSize`.
Transmission plan_transmission(const Config& config, std::size_t size, std::size_t tag_size);

}  // namespace cipherlane::link
