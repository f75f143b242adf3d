// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <utility>

#include "role_settings.hpp"

namespace cipherlane::stations {

std::optional<records::TrafficFields> read_frame(const RoleSettings& roles, ByteView cdr) {
  std::optional<records::TrafficFields> frame;
  if (!roles.bare_frames) {
    frame = records::from_cdr<records::TrafficFields>(cdr);  // An EquippedFrame has its layout.
  } else if (auto bare = records::from_cdr<records::TrafficFrame>(cdr)) {
    frame = {bare->round,
             bare->time_s,
             std::move(bare->ids),
             std::move(bare->x),
             std::move(bare->y),
             std::move(bare->speed),
             {},
             {}};
  }
  const bool parallel = frame && frame->x.size() == frame->y.size() &&
                        frame->x.size() == frame->speed.size() &&
                        frame->x.size() * roles.own_fields == frame->values.size();
  return parallel ? std::move(frame) : std::nullopt;
}

}  // namespace cipherlane::stations
