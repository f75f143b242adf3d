// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "air.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <queue>
#include <random>
#include <utility>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/sim/cpu_stopwatch.hpp"

namespace cipherlane::studies {
namespace {

/// It starts with the message's number, and the rest follows from that and the node.
Bytes payload_of(std::size_t node, std::size_t message, std::size_t size) {
  Bytes payload;
  Writer(payload).u32(static_cast<std::uint32_t>(message));
  std::seed_seq seed{node, message};
  std::minstd_rand random(seed);
  while (payload.size() < size) {
    payload.push_back(static_cast<std::uint8_t>(random() >> 8));
  }
  return payload;
}

template <typename Task>
Bytes timed(std::vector<Duration>& times, const Task& task) {
  const Duration start = sim::thread_cpu_time();
  Bytes result = task();
  times.push_back(sim::thread_cpu_time() - start);
  return result;
}

struct Transmitter {
  link::Endpoint endpoint;
  std::vector<Time> started;  ///< The first fragment of each message so far.
  std::size_t queued = 0;     ///< Messages given to the endpoint.
  std::size_t packets_left = 0;
};

struct Listener {
  Listener(const Bursts& bursts, Drops& drops) : context(bursts.link, drops) {}

  link::Context context;
  std::map<std::size_t, link::Endpoint> endpoints;  ///< by sender
};

class Air {
 public:
  Air(const Bursts& bursts, Cipher& cipher)
      : bursts_(bursts),
        cipher_(cipher),
        medium_(bursts, bursts.radio, bursts.seed),
        context_(bursts.link, drops_) {
    for (std::size_t index = 0; index < bursts.listeners.size(); ++index) {
      listeners_.emplace_back(bursts, drops_);
    }
    for (std::size_t sender = 0; sender < bursts.senders.size(); ++sender) {
      transmitters_.push_back({link::Endpoint(context_, link_id(sender), nullptr), {}});
      wakes_.emplace(bursts.senders[sender].start, sender);
    }
  }

  Outcome run() && {
    const Medium::Receive hear = [this](auto... heard) { receive(heard...); };
    while (!wakes_.empty()) {
      const auto [now, sender] = wakes_.top();
      wakes_.pop();
      medium_.advance(now, hear);
      if (const Time next = transmit(sender, now); next != kNever) {
        wakes_.emplace(next, sender);
      }
    }
    medium_.advance(kNever - Duration(1), hear);
    using radio::Drop;
    outcome_.lost = medium_.dropped(Drop::kLost) + medium_.dropped(Drop::kInterference) +
                    medium_.dropped(Drop::kHalfDuplex);
    outcome_.overflowed = medium_.dropped(Drop::kQueueFull);
    outcome_.stale = medium_.dropped(Drop::kStale);
    return outcome_;
  }

 private:
  using Wake = std::pair<Time, std::size_t>;

  static std::uint32_t link_id(std::size_t sender) {
    return static_cast<std::uint32_t>(sender + 1);
  }

  Time due(std::size_t sender, std::size_t message) const {
    return bursts_.senders[sender].start + bursts_.interval * static_cast<std::int64_t>(message);
  }

  /// Sends what is due and what pacing allows, and tells when to go on. A message is encrypted only
  /// once the last has left, which keeps a burst of large ones out of memory.
  Time transmit(std::size_t sender, Time now) {
    Transmitter& from = transmitters_[sender];
    while (from.packets_left > 0 || from.queued < bursts_.messages) {
      if (from.packets_left == 0) {
        if (due(sender, from.queued) > now) {
          return due(sender, from.queued);
        }
        from.packets_left = queue(sender, from.queued++, now);
      }
      const std::optional<ByteView> packet = from.endpoint.poll_packet(now, times_);
      if (!packet) {
        return from.endpoint.next_deadline();
      }
      --from.packets_left;
      from.started.resize(from.queued, now);
      medium_.broadcast(sender, *packet, now);
    }
    return kNever;
  }

  std::size_t queue(std::size_t sender, std::size_t message, Time now) {
    const Bytes payload = payload_of(bursts_.senders[sender].node, message, bursts_.payload_bytes);
    const Bytes encrypted = timed(outcome_.encrypt, [&] { return cipher_.encrypt(payload); });
    outcome_.message_bytes = encrypted.size();
    outcome_.transmission = transmitters_[sender].endpoint.send(
        encrypted, {link::Priority::kUrgent, kNever, false}, now);
    return outcome_.transmission.packets;
  }

  void receive(std::size_t index, std::size_t sender, ByteView packet, Time now) {
    Listener& listener = listeners_[index];
    link::Endpoint& endpoint =
        listener.endpoints.try_emplace(sender, listener.context, link_id(sender), nullptr)
            .first->second;
    if (const auto message = endpoint.handle_packet(packet, now, times_).message) {
      check(index, sender, *message, now);
    }
  }

  void check(std::size_t listener, std::size_t sender, ByteView encrypted, Time now) {
    const std::size_t node = bursts_.senders[sender].node;
    const std::size_t size = bursts_.payload_bytes;
    const Bytes payload = timed(outcome_.decrypt, [&] { return cipher_.decrypt(encrypted, size); });
    const std::size_t message = Reader(payload).u32();
    const std::vector<Time>& started = transmitters_[sender].started;
    if (message < started.size() && payload == payload_of(node, message, size)) {
      outcome_.arrivals.push_back(
          {listener, node, message, now - started[message], now - due(sender, message)});
    } else {
      ++outcome_.wrong;
    }
  }

  const Bursts& bursts_;
  Cipher& cipher_;
  Outcome outcome_;
  Drops drops_;
  Medium medium_;
  Stopwatch untimed_;
  WorkTimes times_{untimed_};
  link::Context context_;
  std::deque<Listener> listeners_;
  std::vector<Transmitter> transmitters_;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> wakes_;
};

}  // namespace

Outcome broadcast(const Bursts& bursts, Cipher& cipher) { return Air(bursts, cipher).run(); }

}  // namespace cipherlane::studies
