// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "sender.hpp"

#include <algorithm>
#include <numeric>

#include "shared.hpp"

namespace cipherlane::link {
namespace {

constexpr std::size_t kMaxSpareEntries = 1024;
constexpr std::size_t kRepairsPerFragment = 16;
// In round trips.
constexpr int kFirstPollInterval = 2;
constexpr int kLongestPollInterval = 16;

std::vector<std::uint32_t> all_indices(const Layout& layout) {
  std::vector<std::uint32_t> indices(layout.count());
  std::iota(indices.rbegin(), indices.rend(), 0);
  return indices;
}

/// Empty if the request names nothing, or anything but data fragments.
std::vector<std::uint32_t> requested_indices(const NackFrame& nack, const Layout& layout) {
  if (nack.bitmap.empty()) {
    return all_indices(layout);
  }
  std::vector<std::uint32_t> indices;
  for (std::size_t bit = 8 * nack.bitmap.size(); bit-- > 0;) {
    if (((nack.bitmap[bit / 8] >> (bit % 8)) & 1) != 0) {
      const std::uint64_t index = std::uint64_t{nack.first} + bit;
      if (index >= layout.data_count()) {
        return {};
      }
      indices.push_back(static_cast<std::uint32_t>(index));
    }
  }
  return indices;
}

Sender::Queue::iterator find(Sender::Queue& queue, std::uint32_t id) {
  return std::find_if(queue.begin(), queue.end(), [id](const Sender::Entry& entry) {
    return entry.transfer && entry.transfer->id == id;
  });
}

}  // namespace

Sender::Transfer::Transfer(const Plan& plan, ByteView message)
    : fragments(plan.layout, message),
      repairable(plan.repairable),
      burst(all_indices(plan.layout)),
      repairs_left(kRepairsPerFragment * burst.size()) {}

Transmission Sender::send(ByteView message, const SendOptions& options, Time now) {
  expire(now);
  if (message.size() > shared_.config.largest_message) {
    shared_.drops.count(Drop::kTooLarge);
    return {};
  }
  if (options.expires <= now) {
    shared_.drops.count(Drop::kExpired);
    return {};
  }
  const Plan plan(shared_.config, message.size(), tag_size_, options.reliable);
  const std::size_t memory = sizeof(Entry) + plan.transmission.bytes;
  if (!make_room(memory, options.priority)) {
    shared_.drops.count(Drop::kQueueFull);
    return {};
  }

  Queue& spares = shared_.spare_entries;
  if (spares.empty()) {
    spares.emplace_front();
  }
  Entry& entry = spares.front();
  entry.options = options;
  entry.memory = memory;
  if (plan.whole) {
    entry.whole.assign(message.begin(), message.end());
  } else {
    entry.transfer = std::make_unique<Transfer>(plan, message);
  }
  Queue& queue = queue_for(options.priority);
  queue.splice(queue.end(), spares, spares.begin());
  memory_ += memory;
  expiry_ = std::min(expiry_, options.expires);
  return plan.transmission;
}

bool Sender::make_room(std::size_t memory, Priority priority) {
  const auto fits_beside = [&](std::size_t taken) {
    return taken == 0 || taken + memory <= shared_.config.queue_bytes;
  };
  if (fits_beside(memory_)) {
    return true;
  }
  // What was sent yields to what was not, and bulk to urgent, but only if that is enough.
  const auto total = [](const Queue& queue) {
    return std::accumulate(queue.begin(), queue.end(), std::size_t{0},
                           [](std::size_t sum, const Entry& entry) { return sum + entry.memory; });
  };
  const std::size_t yielding =
      total(unconfirmed_) + (priority == Priority::kUrgent ? total(bulk_) : 0);
  if (!fits_beside(memory_ - yielding)) {
    return false;
  }
  while (!fits_beside(memory_)) {
    if (unconfirmed_.empty()) {
      shared_.drops.count(Drop::kQueueFull);
      remove(bulk_, std::prev(bulk_.end()));
    } else {
      shared_.drops.count(Drop::kUnconfirmed);
      remove(unconfirmed_, unconfirmed_.begin());
    }
  }
  return true;
}

void Sender::handle(const NackFrame& nack) {
  const auto entry = find(unconfirmed_, nack.message_id);
  // A request that is older than the end of the last burst asks for what is still on its way.
  if (entry == unconfirmed_.end() || nack.newest_number < entry->transfer->last_number) {
    return;
  }
  Transfer& transfer = *entry->transfer;
  transfer.burst = requested_indices(nack, transfer.fragments.layout());
  if (transfer.burst.empty()) {
    shared_.drops.count(Drop::kMalformed);
  } else if (transfer.burst.size() > transfer.repairs_left) {
    shared_.drops.count(Drop::kUnconfirmed);
    remove(unconfirmed_, entry);
  } else {
    transfer.repairs_left -= transfer.burst.size();
    Queue& queue = queue_for(entry->options.priority);
    queue.splice(queue.begin(), unconfirmed_, entry);
  }
}

void Sender::handle(const DoneFrame& done) {
  for (Queue* queue : queues()) {
    if (const auto entry = find(*queue, done.message_id); entry != queue->end()) {
      remove(*queue, entry);
      return;
    }
  }
}

void Sender::drop_expired(Time now) {
  expiry_ = kNever;
  for (Queue* queue : queues()) {
    const bool sent = queue == &unconfirmed_;
    for (auto next = queue->begin(); next != queue->end();) {
      const auto entry = next++;
      const Time end =
          std::min(entry->options.expires, sent ? entry->transfer->give_up_at : kNever);
      if (end <= now) {
        shared_.drops.count(sent ? Drop::kUnconfirmed : Drop::kExpired);
        remove(*queue, entry);
      } else {
        expiry_ = std::min(expiry_, end);
      }
    }
  }
}

void Sender::drop_all(DropReason reason) {
  for (Queue* queue : queues()) {
    while (!queue->empty()) {
      shared_.drops.count(reason);
      remove(*queue, queue->begin());
    }
  }
}

void Sender::remove(Queue& queue, Queue::iterator entry) {
  memory_ -= entry->memory;
  if (memory_ == 0) {
    expiry_ = kNever;
  }
  Queue& spares = shared_.spare_entries;
  if (spares.size() < kMaxSpareEntries) {
    entry->transfer.reset();
    spares.splice(spares.begin(), queue, entry);
  } else {
    queue.erase(entry);
  }
}

Time Sender::ready_at() const {
  if (!urgent_.empty() || !bulk_.empty()) {
    return Time::min();
  }
  Time ready = kNever;
  for (const Entry& entry : unconfirmed_) {
    ready = std::min(ready, entry.transfer->poll_at);
  }
  return ready;
}

std::uint8_t Sender::write_next(std::uint32_t number, Time now, Bytes& out) {
  for (Entry& entry : unconfirmed_) {
    Transfer& transfer = *entry.transfer;
    if (transfer.poll_at <= now) {
      transfer.poll_interval =
          std::min(2 * transfer.poll_interval, kLongestPollInterval * shared_.config.round_trip);
      transfer.poll_at = now + transfer.poll_interval;
      write_frame(PollFrame{*transfer.id}, out);
      return 0;
    }
  }
  Queue& queue = urgent_.empty() ? bulk_ : urgent_;
  const std::uint8_t label = queue.front().options.label;
  if (queue.front().transfer) {
    write_fragment(queue, number, now, out);
  } else {
    write_frame(WholeFrame{queue.front().whole}, out);
    remove(queue, queue.begin());
  }
  return label;
}

void Sender::write_fragment(Queue& queue, std::uint32_t number, Time now, Bytes& out) {
  Transfer& transfer = *queue.front().transfer;
  if (!transfer.id) {
    transfer.id = next_id_++;
  }
  const std::uint32_t index = transfer.burst.back();
  transfer.burst.pop_back();
  const bool last = transfer.burst.empty();
  write_frame(FragmentFrame{transfer.repairable, transfer.repairable && last, *transfer.id,
                            transfer.fragments.layout(), index, transfer.fragments.at(index)},
              out);
  if (!last) {
    return;
  }
  if (!transfer.repairable) {
    remove(queue, queue.begin());
    return;
  }
  transfer.last_number = number;
  transfer.poll_interval = kFirstPollInterval * shared_.config.round_trip;
  transfer.poll_at = now + transfer.poll_interval;
  transfer.give_up_at = now + shared_.config.reassembly_timeout;
  expiry_ = std::min(expiry_, transfer.give_up_at);
  unconfirmed_.splice(unconfirmed_.end(), queue, queue.begin());
}

}  // namespace cipherlane::link
