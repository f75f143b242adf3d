// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <algorithm>

#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/link/open.hpp"
#include "cipherlane/pq/aead.hpp"
#include "cipherlane/pq/certificate.hpp"
#include "messages.hpp"

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMiB = std::size_t{1} << 20U;
/// Room for a message's own header, and for the certificate that goes with the HE public key.
constexpr std::size_t kEnvelopeBytes = 16384;
/// The backhaul is a wire. It is paced only so that a large sum does not overrun a socket.
constexpr double kBackhaulPaceMbps = 400;
constexpr Duration kClockInterval = 10s;
/// Slots need clocks that follow satellites anyway, and each ping takes air that is open to all.
constexpr Duration kClockIntervalWithCollisions = 60s;
/// For so long a packet may wait for a call that leaves the air open.
constexpr Duration kBetweenCalls = 100ms;

/// Of any suite, so that one of another suite is read far enough to be named.
std::size_t largest_handshake_message() {
  std::size_t largest = 0;
  for (const std::string_view suite : pq::suite_names()) {
    const pq::MessageSizes sizes = pq::largest_messages(pq::find_suite(suite));
    largest = std::max({largest, sizes.beacon, sizes.request, sizes.reply});
  }
  return largest;
}

/// For each zone there are its name, its RSU's, their lengths and padding, and three times.
std::size_t largest_signal_phases(const Config& config) {
  constexpr std::size_t kBesideNames = 40;
  std::size_t bytes = 0;
  for (const Site& site : config.sites) {
    for (const Zone& zone : site.zones) {
      bytes += site.name.size() + zone.name.size() + kBesideNames;
    }
  }
  return bytes;
}

}  // namespace

session::Tuning tune(const Config& config, Hop hop) {
  const bool air = hop == Hop::kAir;
  const he::Parameters sizes = config.he_parameters();
  std::size_t longest_name = 0;
  for (const Site& site : config.sites) {
    longest_name = std::max(longest_name, std::min(site.name.size(), pq::kMaxSubjectBytes));
  }
  const pq::MessageSizes handshake =
      pq::message_sizes(*config.handshake.suite, *config.handshake.signature, longest_name);
  const radio::Traits& channel = air ? config.radio.channel : config.backhaul;
  const Duration flight = 2 * from_seconds((channel.delay_ms + channel.jitter_ms) / 1e3);
  const std::size_t peers = air ? config.reporting.capacity : config.sites.size();

  session::Tuning tuning;
  tuning.hop = hop;
  tuning.handshake = config.handshake;
  tuning.tag_bytes =
      config.handshake.suite->encrypted() ? pq::Aead::kTagBytes : link::kChecksumSize;
  // Beside those that report, there are the links of vehicles that are arriving or have gone.
  tuning.max_links = 2 * peers + 1024;

  link::Config& sealed = tuning.sealed;
  sealed.mtu = config.radio.channel.mtu;
  sealed.recovery = air ? config.radio.recovery : link::Recovery::kNack;
  sealed.expected_loss = channel.loss;
  sealed.pace_mbps = air ? config.radio.pace_mbps : kBackhaulPaceMbps;
  sealed.round_trip = flight + 20ms + (channel.collides() ? kBetweenCalls : 0ms);
  sealed.reassembly_timeout = config.radio.reassembly_timeout;
  sealed.largest_message =
      kEnvelopeBytes +
      (air ? std::max({sizes.report_bytes, sizes.pad_bytes, sizes.public_key_bytes})
           : std::max<std::size_t>(sizes.sum_bytes, largest_signal_phases(config)));
  const std::size_t open_rounds = config.reporting.deadline / config.reporting.period + 2;
  sealed.max_reassemblies = open_rounds + 4;
  sealed.reassembly_bytes = std::clamp(2 * peers * sealed.largest_message, 32 * kMiB, 1024 * kMiB);
  sealed.queue_bytes = 2 * sealed.max_reassemblies * sealed.largest_message;

  tuning.open = sealed;
  tuning.open.largest_message = kTypeBytes + largest_handshake_message();
  tuning.open.max_reassemblies = 1024;
  tuning.open.reassembly_bytes = 16 * kMiB;

  const auto open_message = [&](std::size_t bytes) {
    link::Transmission total;
    for (const Bytes& packet : link::split_open(tuning.open, 0, Bytes(kTypeBytes + bytes))) {
      total = {total.packets + 1, total.bytes + packet.size()};
    }
    return total;
  };
  tuning.beacon = open_message(handshake.beacon);
  tuning.request = open_message(handshake.request);
  tuning.air = channel;
  tuning.air.mtu = sealed.mtu;
  tuning.retry_after = 2 * flight + 2 * tuning.airtime(tuning.plan(handshake.request)) + 60ms +
                       (channel.collides() ? kBetweenCalls : 0ms);
  tuning.clock_interval = channel.collides() ? kClockIntervalWithCollisions : kClockInterval;
  tuning.long_wait = std::max<Duration>(
      config.reporting.join_ahead * (channel.collides() ? kHearingLead : 1) - 500ms, 500ms);
  tuning.slots_within = config.reporting.deadline;
  for (const double mbps : {sealed.pace_mbps, channel.bit_rate_mbps}) {
    const double rate = mbps * 1e6 / 8;
    if (rate > 0 && (tuning.bytes_per_second == 0 || rate < tuning.bytes_per_second)) {
      tuning.bytes_per_second = rate;
    }
  }
  return tuning;
}

}  // namespace cipherlane::roles
