// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace cipherlane::pq {

/// Why a handshake message or a certificate was not taken. Count these with `Drops`.
enum class Refusal {
  kMalformed,           ///< cut, too long, of another type or of another version
  kWrongSuite,          ///< a downgrade, or two ends configured differently
  kStale,               ///< the request's timestamp is outside the freshness window
  kExpiredBeacon,       ///< an old beacon, or a clock that is far ahead
  kReplay,              ///< an accepted request, seen again in another context
  kRepeated,            ///< never returned: the name under which to count a `Repeated`
  kBusy,                ///< the replay cache is full
  kUnknownKey,          ///< the KEM keys were rotated out, or are from before a restart
  kUnknownTicket,       ///< used, expired, replaced, or from before a restart
  kDecryptionFailed,    ///< a changed request, or one made for another context
  kWrongCertificate,    ///< not signed by this authority
  kWrongKind,           ///< the certificate is for another kind of role
  kWrongSubject,        ///< the certificate is of, or for, another station
  kExpiredCertificate,  ///< or not yet valid
  kRevokedCertificate,
  kBadSignature,     ///< the certificate is good, but its key did not sign this
  kBadMac,           ///< of a reply or a resumption
  kUnexpectedReply,  ///< it answers no request that is still open
};

inline constexpr std::array<std::string_view, 18> kRefusalNames = {"handshake_malformed",
                                                                   "handshake_wrong_suite",
                                                                   "handshake_stale",
                                                                   "handshake_expired_beacon",
                                                                   "handshake_replay",
                                                                   "handshake_repeated",
                                                                   "handshake_busy",
                                                                   "handshake_unknown_key",
                                                                   "handshake_unknown_ticket",
                                                                   "handshake_decryption_failed",
                                                                   "certificate_wrong",
                                                                   "certificate_wrong_kind",
                                                                   "certificate_wrong_subject",
                                                                   "certificate_expired",
                                                                   "certificate_revoked",
                                                                   "handshake_bad_signature",
                                                                   "handshake_bad_mac",
                                                                   "handshake_unexpected_reply"};

constexpr std::string_view name(Refusal reason) {
  return kRefusalNames[static_cast<std::size_t>(reason)];
}

}  // namespace cipherlane::pq
