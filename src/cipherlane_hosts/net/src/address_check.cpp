// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/net/address_check.hpp"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <algorithm>
#include <stdexcept>

#include "cipherlane/base/codec.hpp"

namespace cipherlane::net {
namespace {

using namespace std::chrono_literals;

// Both start as a packet does, with its magic and version, and have a kind that no packet has.
constexpr std::string_view kMagic = "CL";
constexpr std::string_view kChallenge = "CL\x02\x02";
constexpr std::string_view kProof = "CL\x02\x03";
/// With the cookie.
constexpr std::size_t kHeaderBytes = 20;
constexpr std::size_t kMostAmplification = 3;
/// A cookie is good in its own span of this length, and in the next.
constexpr Duration kCookieSpan = 5s;
constexpr Duration kBetweenRenewals = 1s;

bool starts_with(ByteView datagram, std::string_view start) {
  return datagram.subview(0, start.size()).to_text() == start;
}

/// Not if the clock has since been set back.
bool within(Duration span, Time then, Time now) { return then <= now && now < then + span; }

}  // namespace

AddressCheck::AddressCheck(Peers& peers, std::size_t mtu) : peers_(peers), mtu_(mtu) {
  if (RAND_bytes(secret_.data(), static_cast<int>(secret_.size())) != 1) {
    throw std::runtime_error("OpenSSL's random generator failed");
  }
}

std::optional<AddressCheck::Admitted> AddressCheck::admit(UdpSocket& socket,
                                                          const Datagram& datagram, Time now) {
  const auto& [bytes, from] = datagram;
  if (starts_with(bytes, kProof)) {
    return take_proof(datagram, now);
  }
  Peers::Proof* const proof = peers_.proof_of(from);
  if (proof != nullptr && within(kProofLasts, proof->given, now)) {
    if (!within(kProofLasts / 2, proof->given, now) &&
        !within(kBetweenRenewals, proof->asked, now)) {
      proof->asked = now;
      challenge(socket, from, {}, now);
    }
    return Admitted{peers_.number_of(from, now), bytes};
  }
  // To answer a challenge, or what another service says to one, could start an endless exchange.
  const bool answers = starts_with(bytes, kMagic) && !starts_with(bytes, kChallenge) &&
                       kHeaderBytes + bytes.size() <= kMostAmplification * bytes.size();
  const bool returns = answers && kHeaderBytes + bytes.size() <= mtu_;
  if (answers) {
    challenge(socket, from, returns ? bytes : ByteView(), now);
  }
  if (!returns) {
    drops_.count(SocketDrop::kUnproven);
  }
  return std::nullopt;
}

std::optional<AddressCheck::Admitted> AddressCheck::take_proof(const Datagram& proof, Time now) {
  const auto made_at = [&](Time time) {
    const Cookie good = cookie(proof.from, time);
    return CRYPTO_memcmp(good.data(), proof.bytes.data() + kProof.size(), good.size()) == 0;
  };
  if (proof.bytes.size() < kHeaderBytes || !(made_at(now) || made_at(now - kCookieSpan))) {
    drops_.count(SocketDrop::kUnproven);
    return std::nullopt;
  }
  const Admitted admitted{peers_.number_of(proof.from, now), proof.bytes.subview(kHeaderBytes)};
  peers_.proof_of(proof.from)->given = now;
  return admitted.packet.empty() ? std::nullopt : std::optional(admitted);
}

AddressCheck::Cookie AddressCheck::cookie(const Endpoint& address, Time time) const {
  Bytes message;
  Writer(message).i64(time.time_since_epoch() / kCookieSpan).text(address.to_string());
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> mac{};
  if (HMAC(EVP_sha256(), secret_.data(), static_cast<int>(secret_.size()), message.data(),
           message.size(), mac.data(), nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL's HMAC failed");
  }
  Cookie made{};
  std::copy_n(mac.begin(), made.size(), made.begin());
  return made;
}

void AddressCheck::challenge(UdpSocket& socket, const Endpoint& address, ByteView packet,
                             Time now) const {
  Bytes datagram;
  Writer(datagram).raw(bytes_of(kChallenge)).raw(cookie(address, now)).raw(packet);
  socket.send_to(address, datagram);
}

bool answer_challenge(UdpSocket& socket, ByteView datagram) {
  if (!starts_with(datagram, kChallenge)) {
    return false;
  }
  Bytes proof;
  Writer(proof).raw(bytes_of(kProof)).raw(datagram.subview(kChallenge.size()));
  socket.send(proof);
  return true;
}

}  // namespace cipherlane::net
