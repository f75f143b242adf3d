// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>

#include "cipherlane/he/spec.hpp"

/// The kernels, named KERNEL/VARIANT. A variant is a profile under BFV, a handshake suite or `any`.
namespace cipherlane::bench {

/// One RSU with four zones.
inline constexpr std::size_t kFields = 8;
/// The reports of one round.
inline constexpr std::size_t kVehicles = 200;

/// What a scenario has by default under this profile.
inline he::Spec spec_of(he::Profile profile) {
  const bool large = profile == he::Profile::kNone || profile == he::Profile::kStream;
  return {profile, he::Scheme::kBfv, large ? 1000U : 200U,
          profile == he::Profile::kPaper ? 320U : 700U};
}

template <typename Kernel, typename... Arguments>
void add_kernel(const std::string& name, Kernel kernel, Arguments... arguments) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it
  benchmark::RegisterBenchmark(name.c_str(), kernel, arguments...);
}

void add_he_kernels(he::Profile profile);
void add_link_kernels(he::Profile profile);
void add_socket_kernels();
void add_stock_kernels();

}  // namespace cipherlane::bench
