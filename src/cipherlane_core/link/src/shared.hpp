// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/link/config.hpp"
#include "sender.hpp"

namespace cipherlane::link {

/// The inside of a `Context`. Buffers are here so that an idle endpoint holds none.
struct Shared {
  Shared(const Config& settings, Drops& counters) : config(settings), drops(counters) {}

  const Config config;
  Drops& drops;
  std::size_t reassembly_bytes = 0;

  Bytes frame_in;
  Bytes message_in;
  Bytes bitmap_out;
  Bytes frame_out;
  Bytes packet_out;
  Sender::Queue spare_entries;
};

}  // namespace cipherlane::link
