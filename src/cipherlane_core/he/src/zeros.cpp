// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "zeros.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace cipherlane::he {
namespace {

/// OpenFHE has one random generator, so a second thread would only wait. A zero takes 32 kB.
constexpr StockPlan kAhead = {/*threads=*/1, /*least=*/0, /*most=*/512};

std::atomic<bool> ahead = false;

}  // namespace

void make_zeros_ahead(bool on) { ahead = on; }

std::shared_ptr<Zeros> zeros_under(const LatticeKey& key, const Fingerprint& fingerprint) {
  const auto make = [key] { return key.encrypt_zero(); };
  if (!ahead) {
    return std::make_shared<Zeros>(make, StockPlan());
  }
  static std::mutex mutex;
  static std::map<Fingerprint, std::weak_ptr<Zeros>> known;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Zeros> zeros = known[fingerprint].lock();
  if (!zeros) {
    known[fingerprint] = zeros = std::make_shared<Zeros>(make, kAhead);
  }
  return zeros;
}

}  // namespace cipherlane::he
