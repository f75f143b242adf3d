// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/session/port.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <sstream>
#include <utility>

#include "cipherlane/session/aead_protection.hpp"

namespace cipherlane::session {
namespace {

constexpr std::size_t kMostHeld = 1024;

/// Null for a refusal that loss or an attacker explains, and that the user can do nothing about.
const char* advice(pq::Refusal reason) {
  switch (reason) {
    case pq::Refusal::kWrongSuite:
      return "the two ends have different values of handshake.suite";
    case pq::Refusal::kWrongCertificate:
      return "its certificate is from another authority; use key files that were made together";
    case pq::Refusal::kWrongKind:
    case pq::Refusal::kWrongSubject:
      return "its certificate was made for another station";
    case pq::Refusal::kExpiredCertificate:
      return "its certificate has expired, or is not valid yet";
    case pq::Refusal::kRevokedCertificate:
      return "its certificate is revoked";
    default:
      return nullptr;
  }
}

}  // namespace

Port::Port(const Tuning& port_tuning, Output& port_output, Drops& port_drops, std::uint64_t seed)
    : tuning(port_tuning),
      output(port_output),
      drops(port_drops),
      context_(tuning.sealed, drops),
      assembler_(tuning.open, drops),
      random_(seed) {}

std::optional<link::Header> Port::admit(ByteView packet) {
  ++received.packets;
  received.bytes += packet.size();
  return link::peek(packet, drops);
}

std::optional<ByteView> Port::assemble(std::uint64_t peer, ByteView packet, Time now) {
  return assembler_.handle_packet(peer, packet, now);
}

void Port::send(std::uint64_t peer, ByteView packet, Use use, Duration within) {
  if (holding_ && peer != kEveryPeer) {
    if (held_.size() < kMostHeld) {
      held_.push_back({peer, packet.to_bytes(), use});
    } else {
      drops.count(link::Drop::kQueueFull);
    }
    return;
  }
  ++sent.packets;
  sent.bytes += packet.size();
  airtime_[static_cast<std::size_t>(use)] += tuning.air.airtime(packet.size());
  if (within > Duration::zero()) {
    output.send_report(tuning.hop, peer, packet, within);
  } else {
    output.send(tuning.hop, peer, packet);
  }
}

Port::Released Port::release() {
  const bool holding = std::exchange(holding_, false);
  Released released;
  for (const Held& held : std::exchange(held_, {})) {
    send(held.peer, held.packet, held.use);
    released.airtime += tuning.air.airtime(held.packet.size());
    const std::uint32_t link = link::peek(held.packet, drops).value().link_id;
    if (std::count(released.links.begin(), released.links.end(), link) == 0) {
      released.links.push_back(link);
    }
  }
  holding_ = holding;
  return released;
}

std::vector<Bytes> Port::split_open(std::uint32_t link, Type type, ByteView body) {
  compose(scratch, type).raw(body);
  return link::split_open(tuning.open, link, scratch);
}

link::Transmission Port::send_open(std::uint64_t peer, std::uint32_t link, Type type, ByteView body,
                                   Use use) {
  link::Transmission total;
  for (const Bytes& packet : split_open(link, type, body)) {
    ++total.packets;
    total.bytes += packet.size();
    send(peer, packet, use);
  }
  return total;
}

link::Endpoint Port::make_endpoint(std::uint32_t link, const pq::SessionKeys& keys,
                                   std::uint32_t first_number) {
  return {context_, link,
          keys.encrypted() ? std::make_unique<AeadProtection>(keys.send, keys.receive, cipher_)
                           : nullptr,
          first_number};
}

void Port::flush(std::uint64_t peer, link::Endpoint& endpoint, Time now, WorkTimes& times) {
  while (const auto packet = endpoint.poll_packet(now, times)) {
    send(peer, *packet, static_cast<Use>(endpoint.label()));
  }
}

void Port::refuse(pq::Refusal reason, std::optional<Duration> clock_offset,
                  std::string_view other_end) {
  drops.count(name(reason));
  if (!clock_offset && advice(reason) == nullptr) {
    return;
  }
  std::ostringstream text;
  text << "no link with " << other_end << ": ";
  const double apart_s = std::abs(to_seconds(clock_offset.value_or(Duration::zero())));
  // A beacon shows only how long ago it expired.
  const bool exact = reason == pq::Refusal::kStale;
  if ((clock_offset && output.shares_clock()) ||
      (exact && apart_s < to_seconds(tuning.handshake.freshness) / 2)) {
    text << "a handshake was held up for longer than handshake.freshness_s; the radio or a "
            "machine is overloaded";
  } else if (clock_offset) {
    text << "the clocks differ by " << (exact ? "" : "at least ") << std::round(apart_s * 100) / 100
         << " s, or a handshake was held up that long, and handshake.freshness_s is "
         << to_seconds(tuning.handshake.freshness) << "; synchronise the clocks";
  } else {
    text << advice(reason);
  }
  output.warn(name(reason), text.str());
}

void Port::cut_off(pq::Refusal reason, std::string_view other_end) {
  drops.count(name(reason));
  const bool revoked = reason == pq::Refusal::kRevokedCertificate;
  output.warn(revoked ? "link_revoked" : "link_expired",
              "the link with " + std::string(other_end) + " has ended: its certificate or ours " +
                  (revoked ? "is revoked" : "has expired"));
}

Duration Port::spread(Duration least, Duration most) {
  return least + Duration(random_() % static_cast<std::uint64_t>((most - least).count() + 1));
}

Counters Port::counters(bool dialer) const {
  const link::Transmission& up = dialer ? sent : received;
  const link::Transmission& down = dialer ? received : sent;
  Counters counters = {{"uplink_packets", up.packets},
                       {"uplink_bytes", up.bytes},
                       {"downlink_packets", down.packets},
                       {"downlink_bytes", down.bytes}};
  for (std::size_t use = 0; use < airtime_.size(); ++use) {
    if (airtime_[use] > Duration::zero()) {
      counters[kAirtimeCounters[use]] += airtime_[use] / std::chrono::microseconds(1);
    }
  }
  return counters;
}

std::uint32_t draw_link_id() {
  return static_cast<std::uint32_t>(pq::random_u64() % UINT32_MAX) + 1;
}

Bytes handshake_context(std::uint32_t link) {
  Bytes context;
  Writer(context).u32(link);
  return context;
}

}  // namespace cipherlane::session
