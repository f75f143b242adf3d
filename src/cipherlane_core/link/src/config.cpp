// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/link/config.hpp"

#include <sstream>
#include <string>

#include "cipherlane/base/error.hpp"

namespace cipherlane::link {
namespace {

constexpr std::size_t kLargestMessage = std::size_t{64} << 20;
constexpr Duration kLongestWait = std::chrono::hours(24);

template <typename Value>
void require(bool holds, std::string_view key, const Value& value, std::string_view limit) {
  if (!holds) {
    std::ostringstream message;
    message << "link." << key << ": " << value << " must be " << limit;
    throw ConfigError(message.str());
  }
}

void require_wait(std::string_view key, Duration wait) {
  require(wait > Duration::zero() && wait <= kLongestWait, key, to_seconds(wait),
          "above 0 and at most 86400");
}

}  // namespace

Recovery parse_recovery(std::string_view text) {
  if (text == "none") {
    return Recovery::kNone;
  }
  if (text == "nack") {
    return Recovery::kNack;
  }
  if (text == "fec") {
    return Recovery::kFec;
  }
  require(text == "fec+nack", "recovery", "'" + std::string(text) + "'",
          "one of none, nack, fec, fec+nack");
  return Recovery::kFecNack;
}

void validate(const Config& config) {
  require(config.mtu >= 256 && config.mtu <= 65000, "mtu", config.mtu, "from 256 to 65000");
  require(config.expected_loss >= 0 && config.expected_loss < 1, "loss", config.expected_loss,
          "at least 0 and under 1");
  require(config.pace_mbps == 0 || config.pace_mbps >= 0.001, "pace_mbps", config.pace_mbps,
          "0 or at least 0.001");
  require_wait("round_trip_s", config.round_trip);
  require_wait("reassembly_timeout_s", config.reassembly_timeout);
  require(config.largest_message >= 1 && config.largest_message <= kLargestMessage,
          "largest_message", config.largest_message,
          "from 1 to " + std::to_string(kLargestMessage));
  require(config.max_reassemblies >= 1, "max_reassemblies", config.max_reassemblies, "at least 1");
  require(config.reassembly_bytes >= 2 * config.largest_message, "reassembly_bytes",
          config.reassembly_bytes, "at least " + std::to_string(2 * config.largest_message));
  require(config.queue_bytes >= 1, "queue_bytes", config.queue_bytes, "at least 1");
}

}  // namespace cipherlane::link
