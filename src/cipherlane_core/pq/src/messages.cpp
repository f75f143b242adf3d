// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "messages.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/pq/aead.hpp"
#include "kem.hpp"
#include "signature.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::uint8_t kVersion = 1;
constexpr std::size_t kNonceBytes = 32;
constexpr std::size_t kShortMessageBytes = 128;  // room for a reply or a resumption

enum class Type : std::uint8_t { kBeacon = 1, kRequest, kResumption, kReply, kRefusal };

/// The reasons that a refusal can carry. A reason's code is its index plus one.
constexpr std::array<Refusal, 3> kToldReasons = {Refusal::kStale, Refusal::kUnknownKey,
                                                 Refusal::kUnknownTicket};

Bytes start(Type type, const Suite& suite) {
  Bytes bytes;
  bytes.reserve(kShortMessageBytes);
  Writer(bytes).u8(kVersion).u8(static_cast<std::uint8_t>(type)).u8(suite.id);
  return bytes;
}

Bytes start_request(Type type, const Suite& suite, Time now) {
  Bytes bytes = start(type, suite);
  Writer(bytes).raw(random_bytes(kNonceBytes)).i64(to_ns(now));
  return bytes;
}

/// Reads the header of a message that should have one of `types`.
Parsed<Type> read_header(Reader& in, const Suite& suite, std::initializer_list<Type> types) {
  const std::uint8_t version = in.u8();
  const auto type = static_cast<Type>(in.u8());
  const std::uint8_t suite_id = in.u8();
  if (!in.ok() || version != kVersion ||
      std::find(types.begin(), types.end(), type) == types.end()) {
    return Refusal::kMalformed;
  }
  if (suite_id != suite.id) {
    return Refusal::kWrongSuite;
  }
  return type;
}

ByteView read_so_far(ByteView bytes, const Reader& in) {
  return bytes.subview(0, bytes.size() - in.remaining());
}

/// `message`, if `in` has read all of it and nothing else is wrong.
template <typename Message>
Parsed<Message> complete(const Reader& in, Message message, bool valid) {
  if (!in.done() || !valid) {
    return Refusal::kMalformed;
  }
  return message;
}

}  // namespace

MessageId id_of(const Digest& hash) { return Reader(hash).u64(); }

Bytes beacon_head(const Suite& suite, Time expires, const Certificate& certificate,
                  ByteView public_keys) {
  Bytes bytes = start(Type::kBeacon, suite);
  Writer out(bytes);
  out.i64(to_ns(expires));
  if (suite.encrypted()) {
    out.blob(certificate.encode()).raw(public_keys);
  } else {
    out.u64(certificate.serial).text(certificate.subject);
  }
  return bytes;
}

Parsed<Beacon> parse_beacon(const Suite& suite, ByteView bytes) {
  Reader in(bytes);
  const auto header = read_header(in, suite, {Type::kBeacon});
  if (const auto* refusal = std::get_if<Refusal>(&header)) {
    return *refusal;
  }
  Beacon beacon;
  beacon.expires = time_from_ns(in.i64());
  if (suite.encrypted()) {
    beacon.certificate = Certificate::decode(in.blob());
    if (!beacon.certificate) {
      return Refusal::kMalformed;
    }
    beacon.peer = {beacon.certificate->serial, beacon.certificate->subject,
                   beacon.certificate->kind};
    beacon.public_keys = in.raw(kem_of(suite)->public_key_bytes);
    beacon.head = read_so_far(bytes, in);
    beacon.signature = in.raw(beacon.certificate->scheme->signature_bytes);
  } else {
    beacon.peer = {in.u64(), in.text()};
  }
  const bool valid = beacon.peer.subject.size() <= kMaxSubjectBytes;
  return complete(in, std::move(beacon), valid);
}

Bytes request_head(const Suite& suite, Time now, MessageId beacon, ByteView ciphertexts) {
  Bytes bytes = start_request(Type::kRequest, suite, now);
  Writer(bytes).u64(beacon).raw(ciphertexts);
  return bytes;
}

Bytes resumption_head(const Suite& suite, Time now, const TicketId& ticket) {
  Bytes bytes = start_request(Type::kResumption, suite, now);
  Writer(bytes).raw(ticket);
  return bytes;
}

Bytes plain_request(const Suite& suite, Time now, const Certificate& certificate) {
  Bytes bytes = start_request(Type::kRequest, suite, now);
  Writer(bytes).u64(certificate.serial).text(certificate.subject);
  return bytes;
}

Parsed<Request> parse_request(const Suite& suite, ByteView bytes) {
  Reader in(bytes);
  const auto header = read_header(in, suite, {Type::kRequest, Type::kResumption});
  if (const auto* refusal = std::get_if<Refusal>(&header)) {
    return *refusal;
  }
  Request request;
  in.raw(kNonceBytes);
  request.timestamp = time_from_ns(in.i64());
  bool valid = false;
  if (std::get<Type>(header) == Type::kResumption) {
    TicketId& ticket = request.ticket.emplace();
    const ByteView id = in.raw(ticket.size());
    std::copy(id.begin(), id.end(), ticket.begin());
    request.head = read_so_far(bytes, in);
    request.proof = in.raw(kDigestBytes);
    valid = suite.encrypted();
  } else if (suite.encrypted()) {
    request.beacon = in.u64();
    request.ciphertexts = in.raw(kem_of(suite)->ciphertext_bytes);
    request.head = read_so_far(bytes, in);
    request.proof = in.blob();
    valid = request.proof.size() >= Aead::kTagBytes;
  } else {
    request.claimed = {in.u64(), in.text()};
    valid = request.claimed.subject.size() <= kMaxSubjectBytes;
  }
  return complete(in, std::move(request), valid);
}

Bytes reply_head(const Suite& suite, MessageId request, Time now, Time ticket_expires) {
  Bytes bytes = start(Type::kReply, suite);
  Writer out(bytes);
  out.u64(request).i64(to_ns(now));
  if (suite.encrypted()) {
    out.raw(random_bytes(kNonceBytes)).i64(to_ns(ticket_expires));
  }
  return bytes;
}

Bytes refusal_message(const Suite& suite, MessageId request, Time now, Refusal reason) {
  const auto* told = std::find(kToldReasons.begin(), kToldReasons.end(), reason);
  if (told == kToldReasons.end()) {
    return {};
  }
  const auto code = static_cast<std::uint8_t>(told - kToldReasons.begin() + 1);
  Bytes bytes = start(Type::kRefusal, suite);
  Writer(bytes).u64(request).i64(to_ns(now)).u8(code);
  return bytes;
}

Parsed<Reply> parse_reply(const Suite& suite, ByteView bytes) {
  Reader in(bytes);
  const auto header = read_header(in, suite, {Type::kReply, Type::kRefusal});
  if (const auto* refusal = std::get_if<Refusal>(&header)) {
    return *refusal;
  }
  Reply reply;
  reply.request = in.u64();
  reply.time = time_from_ns(in.i64());
  if (std::get<Type>(header) == Type::kRefusal) {
    const std::uint8_t code = in.u8();
    if (code < 1 || code > kToldReasons.size()) {
      return Refusal::kMalformed;
    }
    reply.refusal = kToldReasons[code - 1U];
  } else if (suite.encrypted()) {
    in.raw(kNonceBytes);
    reply.ticket_expires = time_from_ns(in.i64());
    reply.head = read_so_far(bytes, in);
    reply.mac = in.raw(kDigestBytes);
  }
  return complete(in, reply, true);
}

Bytes signed_request(const Digest& transcript, const Certificate& certificate) {
  Bytes bytes = certificate.encode();
  Writer(bytes).raw(transcript);
  return bytes;
}

Bytes encode_credentials(const Certificate& certificate, ByteView signature) {
  Bytes bytes;
  Writer(bytes).blob(certificate.encode()).raw(signature);
  return bytes;
}

std::optional<Credentials> parse_credentials(ByteView bytes) {
  Reader in(bytes);
  auto certificate = Certificate::decode(in.blob());
  if (!certificate || in.remaining() != certificate->scheme->signature_bytes) {
    return std::nullopt;
  }
  return Credentials{std::move(*certificate), in.rest()};
}

Duration clock_offset(Time theirs, Time ours) {
  std::int64_t ns = 0;
  if (__builtin_sub_overflow(to_ns(theirs), to_ns(ours), &ns)) {
    return theirs < ours ? Duration::min() : Duration::max();
  }
  return Duration(ns);
}

MessageSizes largest_messages(const Suite& suite) {
  return message_sizes(suite, kSignatureSchemes.back(), kMaxSubjectBytes);
}

// Measures real messages, so that it cannot drift from the encoders.
MessageSizes message_sizes(const Suite& suite, const SignatureScheme& signature,
                           std::size_t subject_bytes) {
  const Time time{};
  Certificate certificate;
  certificate.scheme = &signature;
  certificate.subject.resize(subject_bytes);
  certificate.public_key.resize(certificate.scheme->public_key_bytes);
  certificate.signature.resize(certificate.scheme->signature_bytes);
  if (!suite.encrypted()) {
    return {beacon_head(suite, time, certificate, {}).size(),
            plain_request(suite, time, certificate).size(),
            refusal_message(suite, 0, time, Refusal::kStale).size()};
  }
  const Kem& kem = *kem_of(suite);
  const std::size_t proof =
      encode_credentials(certificate, certificate.signature).size() + Aead::kTagBytes;
  return {beacon_head(suite, time, certificate, {}).size() + kem.public_key_bytes +
              certificate.signature.size(),
          request_head(suite, time, 0, {}).size() + kem.ciphertext_bytes + 4 + proof,
          reply_head(suite, 0, time, time).size() + kDigestBytes};
}

}  // namespace cipherlane::pq
