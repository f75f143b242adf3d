// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "cipherlane/base/time.hpp"

namespace cipherlane {

/// The units of work that are timed. They never nest, so their times add up.
enum class Work {
  kMakePad,
  kStorePad,
  kEncrypt,
  kSerialize,
  kFragment,    ///< one packet
  kReassemble,  ///< one packet
  kDeserialize,
  kAdd,
  kFinishSum,
  kDecrypt,
  kKemKeygen,
  kEncapsulate,
  kDecapsulate,
  kDeriveKeys,
  kSign,
  kVerify,
};

inline constexpr std::array<std::string_view, 16> kWorkNames = {
    "make_pad",    "store_pad",   "encrypt",    "serialize", "fragment",   "reassemble",
    "deserialize", "add",         "finish_sum", "decrypt",   "kem_keygen", "encapsulate",
    "decapsulate", "derive_keys", "sign",       "verify"};

constexpr std::string_view name(Work work) { return kWorkNames[static_cast<std::size_t>(work)]; }

/// Tells how long work took. A real host reads a clock; a simulation looks the work up in a cost
/// table. Readings are only reported: no behaviour depends on them. This base class reads zero.
class Stopwatch {
 public:
  virtual ~Stopwatch() = default;
  virtual void start() {}
  virtual Duration stop(Work /*work*/) { return Duration::zero(); }
};

/// Time spent on one report, sum or handshake, by kind of work.
class WorkTimes {
 public:
  explicit WorkTimes(Stopwatch& stopwatch) : stopwatch_(&stopwatch) {}

  /// Runs `task`, adds its time to `work`, and returns what it returns.
  template <typename Task>
  decltype(auto) measure(Work work, Task&& task) {
    const Lap lap(*this, work);
    return std::forward<Task>(task)();
  }

  Duration operator[](Work work) const { return spent_[static_cast<std::size_t>(work)]; }

 private:
  class Lap {
   public:
    Lap(WorkTimes& times, Work work) : times_(times), work_(work) { times_.stopwatch_->start(); }
    ~Lap() { times_.spent_[static_cast<std::size_t>(work_)] += times_.stopwatch_->stop(work_); }
    Lap(const Lap&) = delete;
    Lap& operator=(const Lap&) = delete;

   private:
    WorkTimes& times_;
    Work work_;
  };

  Stopwatch* stopwatch_;
  std::array<Duration, kWorkNames.size()> spent_{};
};

}  // namespace cipherlane
