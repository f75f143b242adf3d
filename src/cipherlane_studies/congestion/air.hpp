// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cipher.hpp"
#include "cipherlane/link/config.hpp"
#include "medium.hpp"

namespace cipherlane::studies {

struct Bursts : Layout {
  std::size_t messages = 0;  ///< of each sender
  Duration interval{};
  std::size_t payload_bytes = 0;  ///< At least 4.
  std::uint64_t seed = 0;
  link::Config link;
  radio::Model radio;
};

/// A message that a listener put together, and that decrypted to what was sent.
struct Arrival {
  std::size_t listener = 0;
  std::size_t node = 0;
  std::size_t message = 0;
  Duration latency{};  ///< from its first fragment
  Duration age{};      ///< from when it was due
};

struct Outcome {
  std::vector<Arrival> arrivals;
  std::size_t wrong = 0;
  std::size_t message_bytes = 0;
  link::Transmission transmission;  ///< of one message
  // Packets that the radio dropped.
  std::uint64_t lost = 0;
  std::uint64_t overflowed = 0;
  std::uint64_t stale = 0;
  // CPU times, which have no effect on virtual time.
  std::vector<Duration> encrypt;
  std::vector<Duration> decrypt;
};

/// Broadcasts every sender's burst in virtual time.
Outcome broadcast(const Bursts& bursts, Cipher& cipher);

}  // namespace cipherlane::studies
