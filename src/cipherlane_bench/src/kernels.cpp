// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "kernels.hpp"

#include <iostream>

#include "cipherlane/pq/handshake_pair.hpp"

namespace cipherlane::bench {
namespace {

/// Both sides, with the certificate checks and without key generation.
void handshake(benchmark::State& state, const pq::Suite* suite) {
  Stopwatch none;
  WorkTimes times(none);
  pq::HandshakePair pair(*suite, pq::find_signature("falcon-512"));
  const pq::Identity pseudonym = pair.issue_pseudonym();
  pair.rotate(times);
  for ([[maybe_unused]] auto iteration : state) {
    pair.connect(pseudonym, times);
    pair.leave_freshness_window();
  }
}

/// A key pair, and the authority's signature on it.
void pseudonym(benchmark::State& state) {
  const pq::HandshakePair pair(pq::find_suite("default"), pq::find_signature("falcon-512"));
  for ([[maybe_unused]] auto iteration : state) {
    pair.issue_pseudonym();
  }
}

}  // namespace
}  // namespace cipherlane::bench

int main(int argc, char** argv) {
  using namespace cipherlane;
  try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
      return 2;
    }
    for (const he::Profile profile :
         {he::Profile::kStream, he::Profile::kCompact, he::Profile::kNone, he::Profile::kPaper}) {
      bench::add_he_kernels(profile);
      bench::add_link_kernels(profile);
    }
    bench::add_stock_kernels();
    for (const std::string name : {"default", "none", "kyber-saber"}) {
      bench::add_kernel("handshake/" + name, bench::handshake, &pq::find_suite(name));
    }
    bench::add_kernel("pseudonym/any", bench::pseudonym);
    bench::add_socket_kernels();
    benchmark::RunSpecifiedBenchmarks();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
