// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "schedule.hpp"

#include <algorithm>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/pq/aead.hpp"

namespace cipherlane::pq {

Schedule::Schedule(const Suite& suite, ByteView context, ByteView beacon_hash,
                   ByteView request_head, ByteView material)
    : transcript_(hash_fields({bytes_of("cipherlane 1 handshake"), bytes_of(suite.name), context,
                               beacon_hash, request_head})),
      secret_(hkdf_extract(transcript_, material)) {}

Secret Schedule::proof_key() const {
  return hkdf_expand(secret_, bytes_of("proof"), Aead::kKeyBytes);
}

Digest Schedule::resumption_mac() const {
  return hmac_sha256(hkdf_expand(secret_, bytes_of("resume"), kDigestBytes), transcript_);
}

Schedule::Session Schedule::finish(const Digest& request_hash, ByteView reply_head) const {
  const Digest whole = hash_fields({transcript_, request_hash, reply_head});
  Bytes info;
  Writer(info).raw(bytes_of("session")).raw(whole);
  const Secret block = hkdf_expand(secret_, info, 2 * kDigestBytes + 2 * Aead::kKeyBytes);
  Reader in(block);
  return {hmac_sha256(in.raw(kDigestBytes), whole), to_secret(in.raw(Aead::kKeyBytes)),
          to_secret(in.raw(Aead::kKeyBytes)), to_secret(in.raw(kDigestBytes))};
}

TicketStep step_ticket(ByteView secret) {
  TicketStep step{};
  const Secret block = hkdf_expand(secret, bytes_of("ticket"), step.id.size() + kDigestBytes);
  std::copy_n(block.data(), step.id.size(), step.id.begin());
  step.next = to_secret(ByteView(block).subview(step.id.size()));
  return step;
}

}  // namespace cipherlane::pq
