// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/stopwatch.hpp"
#include "cipherlane/he/context.hpp"

namespace cipherlane::he {

class Reporter;

struct Pad {
  PadId id = 0;
  Bytes bytes;  ///< For the RSU's `PadStore::store`. They hold the id too.
};

/// A vehicle's side of one link. Make a new one for each link: pads die with it.
///
/// Under `stream` the bulk of a ciphertext, a pad, goes ahead of the reports that use it:
///
///     if (encryptor.wants_pad()) upload(encryptor.make_pad(times));
///     encryptor.acknowledge(id);  // once the RSU has stored it
///     if (auto report = encryptor.encrypt(values, times)) send(*report);
///
/// Other profiles are always ready and never want a pad. It cannot be copied, because a copy would
/// use a pad's coefficients a second time.
class Encryptor {
 public:
  /// `stagger_seed` only spreads the uploads of different vehicles in time; it is no secret.
  Encryptor(const PublicKey& key, std::size_t fields, std::uint64_t stagger_seed);
  Encryptor(Encryptor&& other) noexcept;
  Encryptor& operator=(Encryptor&& other) noexcept;
  ~Encryptor();

  /// Whether `encrypt` would give a report.
  bool ready() const;

  /// Two stages, in this order (see locality.hpp).
  void prefetch() const;
  void prefetch_keys() const;

  /// A report, or nothing while no acknowledged pad has room. To repeat a report, send the same
  /// bytes. Throws std::invalid_argument unless there are `fields` values in 0..max_value.
  std::optional<Bytes> encrypt(const Values& values, WorkTimes& times);

  /// Whether the pad in use is running out, with no other waiting or on its way.
  bool wants_pad() const;
  /// How many more reports the pad in use can give.
  std::size_t reports_left() const;
  /// Call only when `wants_pad()`; otherwise it throws std::logic_error.
  Pad make_pad(WorkTimes& times);
  /// The RSU has stored this pad. Other ids and repeats are ignored.
  void acknowledge(PadId id);
  /// The RSU does not know this pad, or its upload was given up: wipes it. Other ids are ignored.
  void pad_unknown(PadId id);

 private:
  std::shared_ptr<const LoadedKey> key_;
  std::size_t fields_;
  std::size_t report_bytes_;
  std::unique_ptr<Reporter> reporter_;
};

}  // namespace cipherlane::he
