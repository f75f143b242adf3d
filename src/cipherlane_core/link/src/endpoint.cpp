// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/link/endpoint.hpp"

#include <stdexcept>
#include <string>

#include "cipherlane/base/locality.hpp"
#include "pacer.hpp"
#include "receiver.hpp"
#include "sealing.hpp"
#include "sender.hpp"
#include "shared.hpp"
#include "window.hpp"

namespace cipherlane::link {
namespace {

constexpr std::size_t kReplayWindow = 4096;

std::size_t tag_size_of(const Protection* protection) {
  const std::size_t size = protection == nullptr ? kChecksumSize : protection->tag_size();
  if (size < kChecksumSize || size > kMaxTagSize) {
    throw std::invalid_argument("a tag of " + std::to_string(size) + " bytes is outside " +
                                std::to_string(kChecksumSize) + " to " +
                                std::to_string(kMaxTagSize));
  }
  return size;
}

}  // namespace

Context::Context(const Config& config, Drops& drops)
    : shared_(std::make_unique<Shared>(config, drops)) {
  validate(config);
}
Context::~Context() = default;
const Config& Context::config() const { return shared_->config; }
std::size_t Context::reassembly_bytes() const { return shared_->reassembly_bytes; }

/// Numbers, seals and paces the frames of its two halves, and hands them those that come in.
class Endpoint::State {
 public:
  State(Shared& shared, std::uint32_t link_id, std::unique_ptr<Protection> protection,
        std::uint32_t first_number)
      : shared_(shared),
        link_id_(link_id),
        protection_(std::move(protection)),
        next_number_(first_number),
        pacer_(shared.config.pace_mbps),
        sender_(shared, tag_size_of(protection_.get())),
        receiver_(shared, tag_size_of(protection_.get())) {}

  Transmission send(ByteView message, const SendOptions& options, Time now) {
    now_ = now;
    if (exhausted()) {
      shared_.drops.count(Drop::kNumbersExhausted);
      return {};
    }
    return sender_.send(message, options, now);
  }

  Received handle_packet(ByteView packet, Time now, WorkTimes& times) {
    handle_timeout(now);
    Received received;
    const Duration before = times[Work::kReassemble];
    Duration* const unfinished = times.measure(Work::kReassemble, [&] {
      const std::optional<ByteView> frame = authenticate(packet);
      received.authentic = frame.has_value();
      return frame ? handle_frame(*frame, received) : nullptr;
    });
    const Duration spent = times[Work::kReassemble] - before;
    if (received.message) {
      received.reassembly_time += spent;
    } else if (unfinished != nullptr) {
      *unfinished += spent;
    }
    return received;
  }

  void handle_timeout(Time now) {
    now_ = now;
    sender_.expire(now);
    receiver_.expire(now);
  }

  std::optional<ByteView> poll_packet(Time now, WorkTimes& times) {
    handle_timeout(now);
    if (ready_at() > now || !pacer_.allows(now)) {
      return std::nullopt;
    }
    const auto number = static_cast<std::uint32_t>(next_number_++);
    times.measure(Work::kFragment, [&] {
      if (receiver_.ready_at() <= now) {
        receiver_.write_next(numbers_seen_.newest(), shared_.frame_out);
        label_ = 0;
      } else {
        label_ = sender_.write_next(number, now, shared_.frame_out);
      }
      seal_packet({Kind::kSealed, link_id_, number}, shared_.frame_out, protection_.get(),
                  shared_.packet_out);
    });
    pacer_.spend(shared_.packet_out.size(), now);
    if (exhausted()) {
      sender_.drop_all(Drop::kNumbersExhausted);
    }
    return ByteView(shared_.packet_out);
  }

  Time next_deadline() const {
    const Time sending = std::max({ready_at(), pacer_.idle_at(), now_});
    return std::min({sending, sender_.expiry(), receiver_.expiry()});
  }

  std::uint8_t label() const { return label_; }
  std::uint32_t next_number() const { return static_cast<std::uint32_t>(next_number_); }
  std::uint32_t link_id() const { return link_id_; }
  std::size_t queued_bytes() const { return sender_.memory(); }
  bool exhausted() const { return next_number_ > UINT32_MAX; }

  void prefetch_keys() const {
    cipherlane::prefetch(protection_.get(), 128);
    numbers_seen_.prefetch();
  }

 private:
  Time ready_at() const {
    return exhausted() ? kNever : std::min(sender_.ready_at(), receiver_.ready_at());
  }

  std::optional<ByteView> authenticate(ByteView packet) {
    Drops& drops = shared_.drops;
    const std::optional<Header> header = peek(packet, drops);
    if (!header) {
      return std::nullopt;
    }
    if (header->kind != Kind::kSealed || header->link_id != link_id_) {
      drops.count(Drop::kMisdirected);
      return std::nullopt;
    }
    const std::optional<ByteView> frame =
        protection_ ? decrypted_frame(packet, header->number, *protection_, shared_.frame_in, drops)
                    : copied(checked_frame(packet, drops));
    if (!frame) {
      return std::nullopt;
    }
    if (numbers_seen_.contains(header->number)) {
      drops.count(numbers_seen_.too_old(header->number) ? Drop::kTooOld : Drop::kReplayed);
      return std::nullopt;
    }
    numbers_seen_.add(header->number);
    return frame;
  }

  /// Lets a message in clear outlive its packet, as a decrypted one does.
  std::optional<ByteView> copied(std::optional<ByteView> frame) {
    if (!frame) {
      return std::nullopt;
    }
    shared_.frame_in.assign(frame->begin(), frame->end());
    return ByteView(shared_.frame_in);
  }

  /// Returns the time tally of the unfinished message that the frame belongs to, if there is one.
  Duration* handle_frame(ByteView bytes, Received& received) {
    const std::optional<Frame> frame = parse_frame(bytes);
    if (!frame) {
      shared_.drops.count(Drop::kMalformed);
    } else if (const auto* whole = std::get_if<WholeFrame>(&*frame)) {
      if (whole->message.size() > shared_.config.largest_message) {
        shared_.drops.count(Drop::kTooLarge);
      } else {
        received.message = whole->message;
        received.packets = 1;
      }
    } else if (const auto* fragment = std::get_if<FragmentFrame>(&*frame)) {
      return receiver_.handle(*fragment, now_, received);
    } else if (const auto* poll = std::get_if<PollFrame>(&*frame)) {
      receiver_.handle(*poll, now_);
    } else if (const auto* nack = std::get_if<NackFrame>(&*frame)) {
      sender_.handle(*nack);
    } else {
      sender_.handle(std::get<DoneFrame>(*frame));
    }
    return nullptr;
  }

  Shared& shared_;
  std::uint32_t link_id_;
  std::unique_ptr<Protection> protection_;
  std::uint64_t next_number_;
  std::uint8_t label_ = 0;
  Time now_;  ///< as last told
  Pacer pacer_;
  Sender sender_;
  Receiver receiver_;
  Window<kReplayWindow> numbers_seen_;
};

Endpoint::Endpoint(Context& context, std::uint32_t link_id, std::unique_ptr<Protection> protection,
                   std::uint32_t first_number)
    : state_(std::make_unique<State>(*context.shared_, link_id, std::move(protection),
                                     first_number)) {}
Endpoint::Endpoint(Endpoint&& other) noexcept = default;
Endpoint& Endpoint::operator=(Endpoint&& other) noexcept = default;
Endpoint::~Endpoint() = default;

Transmission Endpoint::send(ByteView message, const SendOptions& options, Time now) {
  return state_->send(message, options, now);
}
Received Endpoint::handle_packet(ByteView packet, Time now, WorkTimes& times) {
  return state_->handle_packet(packet, now, times);
}
void Endpoint::handle_timeout(Time now) { state_->handle_timeout(now); }
std::optional<ByteView> Endpoint::poll_packet(Time now, WorkTimes& times) {
  return state_->poll_packet(now, times);
}
Time Endpoint::next_deadline() const { return state_->next_deadline(); }
std::uint8_t Endpoint::label() const { return state_->label(); }
std::uint32_t Endpoint::next_number() const { return state_->next_number(); }
std::uint32_t Endpoint::link_id() const { return state_->link_id(); }
std::size_t Endpoint::queued_bytes() const { return state_->queued_bytes(); }
bool Endpoint::exhausted() const { return state_->exhausted(); }

void Endpoint::prefetch() const {
  cipherlane::prefetch(state_.get(), sizeof(State) - kReplayWindow / 8);
}
void Endpoint::prefetch_keys() const { state_->prefetch_keys(); }

Transmission plan_transmission(const Config& config, std::size_t size, std::size_t tag_size) {
  validate(config);
  return Plan(config, size, tag_size, true).transmission;
}

}  // namespace cipherlane::link
