// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/drops.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/he/context.hpp"

namespace cipherlane::he {

class Accumulator;
struct StoredPad;

/// The pads that one link has uploaded to the RSU. Where the profile has none it stays empty.
class PadStore {
 public:
  static constexpr std::size_t kKept = 3;

  explicit PadStore(const PublicKey& key);
  PadStore(PadStore&& other) noexcept;
  PadStore& operator=(PadStore&& other) noexcept;
  ~PadStore();

  /// Keeps the `kKept` newest pads. Gives the id to acknowledge, also for a repeat, or counts the
  /// reason in `drops` and gives nothing.
  std::optional<PadId> store(ByteView pad, WorkTimes& times, Drops& drops);

  /// Null if it is not kept.
  std::shared_ptr<const StoredPad> find(PadId id) const;
  /// See locality.hpp.
  void prefetch() const;

 private:
  std::shared_ptr<const LoadedKey> key_;
  std::array<std::shared_ptr<const StoredPad>, kKept> pads_;  ///< Newest first, then nulls.
};

struct Added {
  bool ok = false;
  std::optional<PadId> unknown_pad;  ///< Tell the vehicle, for its `Encryptor::pad_unknown`.
};

/// The encrypted sum of one round. The caller sees to it that each vehicle is added once.
class Sum {
 public:
  Sum(const PublicKey& key, std::size_t fields);
  Sum(Sum&& other) noexcept;
  Sum& operator=(Sum&& other) noexcept;
  ~Sum();

  /// Adds a report, with the pads of the link that it came over. A refused one is counted in
  /// `drops` and leaves the sum as it was.
  Added add(ByteView report, const PadStore& pads, WorkTimes& times, Drops& drops);

  std::uint32_t count() const { return count_; }

  /// The sum for the TMC, with a fresh encryption of zero added so that it shows nothing of whose
  /// pads are in it. Under `ckks-mean` it is multiplied by 1/count. The sum may be empty.
  ///
  /// If the Spec has noise, that encryption is of `noise`, which has a value for each field.
  Bytes finish(WorkTimes& times, const Values& noise = {}) const;

 private:
  std::shared_ptr<const LoadedKey> key_;
  std::size_t fields_;
  std::size_t report_bytes_;
  std::unique_ptr<Accumulator> accumulator_;
  std::uint32_t count_ = 0;
};

}  // namespace cipherlane::he
