// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cipherlane/link/endpoint.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/session/messages.hpp"
#include "cipherlane/session/output.hpp"

/// What the two ends share.
namespace cipherlane::round_trip {

/// Sealed messages, numbered apart from those of `roles::Type`.
enum class Type : std::uint8_t {
  kKey = 64,
  kPad = 65,
  kHeld = 66,
  kTrial = 67,
  kResult = 68,
};

inline constexpr std::size_t kTrialOverhead =
    session::kTypeBytes + sizeof(roles::Round) + sizeof(std::uint32_t);

using session::compose;

inline Type read_type(Reader& reader) { return static_cast<Type>(reader.u8()); }

/// A ciphertext may take seconds to send, and the link's own upkeep must be able to overtake it.
inline link::SendOptions bulk_until(Time expires) { return {link::Priority::kBulk, expires}; }

/// Stands between a port and the real output, and adds up the time of each kind of work. A paced
/// message comes and goes over many calls, so no one call sees all the work on its packets.
class Tally final : public session::Output, private Stopwatch {
 public:
  explicit Tally(session::Output& output) : output_(output) {}

  void reset() { spent_ = {}; }
  Duration operator[](Work work) const { return spent_[static_cast<std::size_t>(work)]; }

  void send(session::Hop hop, std::uint64_t peer, ByteView packet) override {
    output_.send(hop, peer, packet);
  }
  void link_event(const session::LinkEvent& event) override { output_.link_event(event); }
  void clock_read(const session::ClockReading& reading) override { output_.clock_read(reading); }
  void warn(std::string_view subject, std::string_view text) override {
    output_.warn(subject, text);
  }
  Stopwatch& stopwatch() override { return *this; }
  bool shares_clock() const override { return output_.shares_clock(); }

 private:
  void start() override { output_.stopwatch().start(); }
  Duration stop(Work work) override {
    const Duration reading = output_.stopwatch().stop(work);
    spent_[static_cast<std::size_t>(work)] += reading;
    return reading;
  }

  session::Output& output_;
  std::array<Duration, kWorkNames.size()> spent_{};
};

}  // namespace cipherlane::round_trip
