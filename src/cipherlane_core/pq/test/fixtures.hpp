// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <ostream>
#include <string>
#include <variant>

#include "cipherlane/base/error.hpp"
#include "cipherlane/pq/initiator.hpp"
#include "cipherlane/pq/responder.hpp"

namespace cipherlane::pq {

using namespace std::chrono_literals;

inline std::ostream& operator<<(std::ostream& out, Refusal reason) { return out << name(reason); }

inline constexpr Time kStart = time_from_ns(1'700'000'000'000'000'000);
inline constexpr Validity kValid = {kStart - 24h, kStart + 24h};
inline constexpr Duration kFreshness = 1s;
inline constexpr Duration kRotation = 60s;

inline std::string hex(ByteView bytes, std::string_view digits = "0123456789abcdef") {
  std::string text;
  for (const std::uint8_t byte : bytes) {
    text += {digits[byte >> 4U], digits[byte & 15U]};
  }
  return text;
}

inline Bytes flipped(Bytes bytes, std::size_t index) {
  bytes.at(index) ^= 1U;
  return bytes;
}

inline bool contains(ByteView bytes, ByteView part) {
  return bytes.to_text().find(part.to_text()) != std::string_view::npos;
}

/// The message of the ConfigError that `task` throws.
template <typename Task>
std::string error_of(Task task) {
  try {
    task();
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "no error";
}

inline std::optional<Refusal> reason_of(const Responder::Outcome& outcome) {
  const auto* refused = std::get_if<Responder::Refused>(&outcome);
  return refused != nullptr ? std::optional(refused->reason) : std::nullopt;
}
inline std::optional<Refusal> reason_of(const Initiator::Outcome& outcome) {
  const auto* refused = std::get_if<Initiator::Refused>(&outcome);
  return refused != nullptr ? std::optional(refused->reason) : std::nullopt;
}
inline std::optional<Refusal> reason_of(const std::optional<Initiator::Refused>& refused) {
  return refused ? std::optional(refused->reason) : std::nullopt;
}

/// Reads one nanosecond a lap, so that `WorkTimes` counts laps.
class LapCounter : public Stopwatch {
 public:
  void start() override { EXPECT_FALSE(std::exchange(running_, true)) << "laps are nested"; }
  Duration stop(Work /*work*/) override {
    running_ = false;
    return 1ns;
  }

 private:
  bool running_ = false;
};

/// An authority, an RSU and a vehicle, at the time `now`.
struct Road {
  struct Both {
    Responder::Accepted rsu;
    Initiator::Established vehicle;
  };

  explicit Road(std::string_view suite_name = "default", std::string_view signature = "falcon-512",
                ResponderLimits limits = {})
      : suite(find_suite(suite_name)),
        authority(Authority::create(find_signature(signature))),
        rsu(make_rsu(rsu_identity, trust, limits)),
        vehicle(make_vehicle(pseudonym)) {}

  Responder make_rsu(const Identity& identity, const Trust& trusted,
                     ResponderLimits limits = {}) const {
    return {suite, identity, trusted, Kind::kPseudonym, kFreshness, kRotation, limits};
  }
  Initiator make_vehicle(const Identity& identity) const {
    return {suite, identity, trust, Kind::kRsu, "main_street"};
  }
  Identity new_pseudonym(Validity validity = kValid) const {
    return authority.issue(Kind::kPseudonym, "main_street", validity);
  }

  std::optional<Refusal> hear(ByteView beacon) {
    return reason_of(vehicle.handle_beacon(beacon, now, times));
  }
  Bytes request() {
    EXPECT_EQ(hear(rsu.beacon(now, times)), std::nullopt);
    return vehicle.request(context, now, times).value();
  }
  Bytes resume(Ticket& ticket) { return vehicle.resume(ticket, context, now, times).value(); }
  Responder::Outcome answer(ByteView bytes) {
    return rsu.handle_request(bytes, context, now, times);
  }
  Initiator::Outcome take(ByteView reply) { return vehicle.handle_reply(reply, now, times); }

  /// Throws, and so fails the test, unless both ends accept.
  Both complete(ByteView bytes) {
    Responder::Outcome outcome = answer(bytes);
    EXPECT_EQ(reason_of(outcome), std::nullopt);
    auto accepted = std::get<Responder::Accepted>(std::move(outcome));
    auto established = std::get<Initiator::Established>(take(accepted.reply));
    EXPECT_EQ(hex(accepted.keys.send), hex(established.keys.receive));
    EXPECT_EQ(hex(accepted.keys.receive), hex(established.keys.send));
    return {std::move(accepted), std::move(established)};
  }
  Both connect() { return complete(request()); }

  const Suite& suite;
  Authority authority;
  Trust trust = authority.trust();
  Identity rsu_identity = authority.issue(Kind::kRsu, "main_street", kValid);
  Identity pseudonym = new_pseudonym();
  Responder rsu;
  Initiator vehicle;
  Bytes context = {1, 2, 3, 4};
  Time now = kStart;
  LapCounter laps;
  WorkTimes times{laps};
};

}  // namespace cipherlane::pq
