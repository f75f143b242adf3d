// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "cipherlane/link/endpoint.hpp"

namespace cipherlane::session {

/// What a packet is for. That decides when it may be sent, and under which name its airtime counts.
enum class Use : std::uint8_t {
  kControl,  ///< The link layer's own polls and answers.
  kUpkeep,   ///< Any other small message.
  kReport,   ///< Whatever a vehicle says in its slot.
  kRepair,   ///< That again, and the RSU's request for it.
  kHandshake,
  kPad,  ///< And the HE key.
  kBroadcast,
};

inline constexpr std::array<std::string_view, 7> kAirtimeCounters = {
    "air_us_upkeep",     "air_us_upkeep", "air_us_reports",   "air_us_repairs",
    "air_us_handshakes", "air_us_pads",   "air_us_broadcasts"};

/// For a message that is of no use once it `expires`.
inline link::SendOptions for_use(Use use, Time expires = kNever) {
  return {use == Use::kPad ? link::Priority::kBulk : link::Priority::kUrgent, expires, true,
          static_cast<std::uint8_t>(use)};
}

}  // namespace cipherlane::session
