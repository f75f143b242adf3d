// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <list>
#include <memory>
#include <vector>

#include "cipherlane/link/endpoint.hpp"
#include "fragments.hpp"
#include "frames.hpp"

namespace cipherlane::link {

/// The sending half of an endpoint: its queues, and the messages that it keeps for repair.
///
/// A repairable message goes out in bursts. The last fragment of each polls the receiver, which
/// answers that it is done or names the next burst. While no answer comes the poll is repeated,
/// which covers a lost tail, a lost answer and a message that was lost whole.
class Sender {
 public:
  /// The progress of a message of several fragments.
  struct Transfer {
    Transfer(const Plan& plan, ByteView message);

    Fragments fragments;
    bool repairable;
    std::optional<std::uint32_t> id;   ///< given with the first fragment, so ids go out in order
    std::vector<std::uint32_t> burst;  ///< the indices still to send, the next one last
    std::size_t repairs_left;          ///< of fragments, so that a peer cannot ask for ever
    // Set at the end of a burst.
    std::uint32_t last_number = 0;
    Duration poll_interval{};
    Time poll_at;
    Time give_up_at;
  };

  struct Entry {
    SendOptions options;
    std::size_t memory = 0;
    Bytes whole;  ///< the message, if there is no `transfer`
    std::unique_ptr<Transfer> transfer;
  };
  /// Entries are spliced between queues, and in the end to the context's spares.
  using Queue = std::list<Entry>;

  Sender(Shared& shared, std::size_t tag_size) : shared_(shared), tag_size_(tag_size) {}

  Transmission send(ByteView message, const SendOptions& options, Time now);
  void handle(const NackFrame& nack);
  void handle(const DoneFrame& done);

  /// Drops every message whose time is up.
  void expire(Time now) {
    if (now >= expiry_) {
      drop_expired(now);
    }
  }
  Time expiry() const { return expiry_; }
  void drop_all(DropReason reason);

  /// From when there is a frame to send.
  Time ready_at() const;
  /// Writes that frame, for the packet with this `number`. Gives its label.
  std::uint8_t write_next(std::uint32_t number, Time now, Bytes& out);

  std::size_t memory() const { return memory_; }

 private:
  std::array<Queue*, 3> queues() { return {&urgent_, &bulk_, &unconfirmed_}; }
  Queue& queue_for(Priority priority) { return priority == Priority::kUrgent ? urgent_ : bulk_; }
  bool make_room(std::size_t memory, Priority priority);
  void write_fragment(Queue& queue, std::uint32_t number, Time now, Bytes& out);
  void drop_expired(Time now);
  void remove(Queue& queue, Queue::iterator entry);

  Shared& shared_;
  std::size_t tag_size_;
  Queue urgent_;
  Queue bulk_;
  Queue unconfirmed_;
  std::size_t memory_ = 0;
  Time expiry_ = kNever;  ///< no message's time is up before this
  std::uint32_t next_id_ = 0;
};

}  // namespace cipherlane::link
