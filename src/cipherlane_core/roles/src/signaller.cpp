// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/signaller.hpp"

#include <string>
#include <utility>

#include "cipherlane/roles/tmc.hpp"
#include "messages.hpp"

namespace cipherlane::roles {
namespace {

/// As long as a dialer may wait between two tries.
constexpr Duration kLongestWait = std::chrono::seconds(1);

}  // namespace

Signaller::Signaller(const Config& config, const pq::Trust& trust, pq::Identity identity,
                     std::uint64_t tmc, session::Output& output, Drops& drops, std::uint64_t seed)
    : port_(tune(config, Hop::kBackhaul), output, drops, seed),
      dialer_(port_, tmc, kSignalsSubject,
              pq::Initiator(*config.handshake.suite, std::move(identity), trust, pq::Kind::kTmc,
                            std::string(kTmcSubject)),
              clock_) {}

void Signaller::send(ByteView phases, Time now) {
  Waiting& waiting = waiting_.emplace_back(Waiting{{}, now + kLongestWait});
  compose(waiting.message, Type::kSignals).raw(phases);
  flush(now);
}

void Signaller::handle_packet(ByteView packet, Time now) {
  if (const auto header = port_.admit(packet)) {
    dialer_.handle_packet(*header, packet, now);  // The TMC has only heartbeats for it.
    flush(now);
  }
}

void Signaller::handle_trust(const pq::Trust& trust, Time /*now*/) { dialer_.handle_trust(trust); }

void Signaller::handle_timeout(Time now) {
  dialer_.handle_timeout(now);
  if (dialer_.idle()) {
    dialer_.dial(now);
  }
}

void Signaller::flush(Time now) {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const auto& [message, expires] = waiting_.front();
    if (now >= expires) {
      port_.drops.count(Drop::kNoBackhaul);
    } else if (dialer_.connected()) {
      WorkTimes times = port_.timer();
      dialer_.send(message, {link::Priority::kUrgent, expires}, now, times);
    } else {
      return;
    }
  }
}

}  // namespace cipherlane::roles
