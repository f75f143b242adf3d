// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <random>
#include <unordered_map>

namespace cipherlane::radio {

/// Random draws that are the same on every platform.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1). The standard fixes the engine's output, but not that of its distributions.
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return probability > 0 && uniform() < probability; }

 private:
  std::mt19937_64 engine_;
};

struct Loss {
  double share = 0;         ///< Of all packets.
  double burst_length = 1;  ///< The mean number of packets that are lost in a row.
};

/// Each flow of packets has a Gilbert-Elliott chain, which loses every packet in its bad state and
/// none in its good one.
class LossChains {
 public:
  explicit LossChains(Loss loss) : loss_(loss) {}

  /// Whether the next packet of this flow is lost.
  bool draw(std::uint64_t flow, Dice& dice);

 private:
  Loss loss_;
  std::unordered_map<std::uint64_t, bool> lost_last_;
};

}  // namespace cipherlane::radio
