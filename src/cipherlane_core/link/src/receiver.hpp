// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "cipherlane/link/endpoint.hpp"
#include "fragments.hpp"
#include "frames.hpp"
#include "window.hpp"

namespace cipherlane::link {

/// The receiving half of an endpoint: its reassemblies, and the answers that it owes.
///
/// A reassembly takes all its memory from the context's budget when it opens, so that messages
/// which have started can always finish.
class Receiver {
 public:
  Receiver(Shared& shared, std::size_t tag_size) : shared_(shared), tag_size_(tag_size) {}
  ~Receiver();
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;

  /// Fills in `received` if the fragment completes a message. If it only adds to one, returns the
  /// place to add its time to, valid until the next call.
  Duration* handle(const FragmentFrame& fragment, Time now, Received& received);
  void handle(const PollFrame& poll, Time now);

  /// Gives up every reassembly whose time is up.
  void expire(Time now);
  Time expiry() const;

  /// From when there is an answer to send.
  Time ready_at() const;
  /// Writes that answer. `newest_number` is of the packets that have come.
  void write_next(std::uint32_t newest_number, Bytes& out);

 private:
  struct Incoming {
    std::uint32_t id;
    Reassembly reassembly;
    Time expires;
    Duration time_spent;
  };
  using Iterator = std::vector<Incoming>::iterator;

  struct Answer {
    std::uint32_t id;
    Time due;
  };

  Iterator find(std::uint32_t id);
  Iterator start(const FragmentFrame& fragment, Time now);
  Iterator finish(Iterator incoming);
  void owe_answer(std::uint32_t id, Time due);
  NackFrame request_missing(const Incoming& incoming, std::uint32_t newest_number);

  Shared& shared_;
  std::size_t tag_size_;
  std::vector<Incoming> incoming_;
  std::vector<Answer> answers_;
  Window<1024> finished_;  ///< ids of messages that were delivered, refused or given up
};

}  // namespace cipherlane::link
