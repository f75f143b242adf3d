// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/stations/losses.hpp"

#include <algorithm>
#include <array>

#include "cipherlane/he/spec.hpp"
#include "cipherlane/link/drop.hpp"
#include "cipherlane/roles/drop.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {

bool is_modelled_loss(const Settings& settings, std::string_view reason) {
  // What the model drops, and what follows from packets that are lost, late or sent again.
  static constexpr std::array kOfEither = {radio::Drop::kLost,
                                           radio::Drop::kQueueFull,
                                           radio::Drop::kStale,
                                           radio::Drop::kHalfDuplex,
                                           radio::Drop::kInterference,
                                           link::Drop::kReassemblyTimeout,
                                           link::Drop::kReassemblyEvicted,
                                           link::Drop::kExpired,
                                           link::Drop::kUnconfirmed,
                                           link::Drop::kReplayed,
                                           session::Drop::kUnknownLink};
  static constexpr std::array kOfAir = {roles::Drop::kLateReport, roles::Drop::kDuplicateReport,
                                        he::Drop::kUnknownPad};
  static constexpr std::array kOfBackhaul = {roles::Drop::kLateSum, roles::Drop::kDuplicateSum};
  const auto among = [&](const auto& reasons) {
    return std::find(reasons.begin(), reasons.end(), reason) != reasons.end();
  };
  const bool air = !settings.roles->radio.traits.transparent;
  const bool backhaul = !settings.roles->backhaul.traits.transparent;
  return (air && among(kOfAir)) || (backhaul && among(kOfBackhaul)) ||
         ((air || backhaul) && among(kOfEither));
}

}  // namespace cipherlane::stations
