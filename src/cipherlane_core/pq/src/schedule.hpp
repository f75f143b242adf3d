// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>

#include "cipherlane/pq/suite.hpp"
#include "primitives.hpp"

namespace cipherlane::pq {

/// The key schedule of one handshake, which both ends run alike. Everything that it gives depends
/// on the suite, the context and every byte exchanged so far.
class Schedule {
 public:
  /// `beacon_hash` is empty in a resumption, where `material` is the ticket's secret and not the
  /// KEMs'. `request_head` is the request up to its proof.
  Schedule(const Suite& suite, ByteView context, ByteView beacon_hash, ByteView request_head,
           ByteView material);

  /// What the initiator signs, with its certificate.
  const Digest& transcript() const { return transcript_; }
  /// The `Aead` key that hides the initiator's certificate and signature.
  Secret proof_key() const;
  /// The proof of a resumption.
  Digest resumption_mac() const;

  struct Session {
    Digest reply_mac;
    Secret initiator_key;
    Secret responder_key;
    Secret ticket;  ///< after a full handshake, the start of a new chain
  };
  /// `reply_head` is the reply up to its MAC.
  Session finish(const Digest& request_hash, ByteView reply_head) const;

 private:
  Digest transcript_;
  Secret secret_;
};

using TicketId = std::array<std::uint8_t, 16>;

/// One step along a ticket's chain. Nothing leads back from `next`, so a stolen ticket does not
/// open the sessions before it.
struct TicketStep {
  TicketId id;  ///< under which the secret before the step is used
  Secret next;
};
TicketStep step_ticket(ByteView secret);

}  // namespace cipherlane::pq
