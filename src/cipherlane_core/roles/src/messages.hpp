// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/he/context.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/session/messages.hpp"

/// The messages between roles. docs/reference/wire-format/messages.md specifies them.
namespace cipherlane::roles {

using session::compose;
using session::kTypeBytes;

enum class Type : std::uint8_t {
  kStatus = 32,
  kWantKey = 33,
  kKey = 34,
  kPad = 35,
  kPadQuery = 36,
  kPadStored = 37,
  kPadUnknown = 38,
  kPass = 39,
  kReport = 40,
  kMissing = 41,
  kSum = 42,
  kWideStatus = 43,
  // Notices, which the applications fill.
  kFirstNotice = 44,
  kLastNotice = 63,
  kSeating = 80,
  kSignals = 81,
  kProbe = 96,
  kVerdict = 97,
};

inline constexpr std::size_t kReportOverhead = kTypeBytes + sizeof(Round);

/// An RSU gives up a sum that it could not send in this time.
inline constexpr Duration kSumLifetime = std::chrono::seconds(5);

inline bool is_notice(Type type) { return type >= Type::kFirstNotice && type <= Type::kLastNotice; }

inline Type read_type(Reader& reader) { return static_cast<Type>(reader.u8()); }

/// What two ends must share for a sum to mean anything.
struct Terms {
  he::Fingerprint key{};
  std::int64_t period_ns = 0;
  std::uint64_t speed_step_nmps = 0;
  std::uint8_t zones = 0;
  // Only a wide status carries these three.
  std::uint8_t values = 0;  ///< that a report encrypts
  std::uint8_t fields = 0;
  std::uint64_t fields_digest = 0;  ///< of their names, ranges and thresholds, and the noise; or 0

  static Terms of(const Config& config, std::size_t site, const he::Fingerprint& key);
  /// Whether a report holds anything but plain presence and speed.
  bool wide() const { return values != kFieldsPerZone * zones || fields_digest != 0; }
  /// Says, for the user, how `theirs` differ. Nothing if they are the same.
  std::optional<std::string> mismatch(const Terms& theirs) const;
};

/// From the TMC to an RSU, and from there to its vehicles: the terms and the latest advisory.
struct Status {
  static constexpr std::uint32_t kWithheld = UINT32_MAX;

  Terms terms;
  Round round = 0;                        ///< of the advisory
  std::vector<std::uint32_t> speed_mmps;  ///< one for each zone, or none before the first result

  Bytes encode() const;
  /// `reader` is past the type. Nothing for a type that is no status.
  static std::optional<Status> decode(Type type, Reader& reader);
};

/// From the TMC to an RSU, for each probe and each void sum.
struct Verdict {
  Round round = 0;
  bool is_void = false;

  Bytes encode() const;
  static std::optional<Verdict> decode(Reader& reader);
};

/// From an RSU to all its vehicles: how many seats and slots there are, and who has got one lately.
struct Seating {
  struct Move {
    std::uint32_t link = 0;
    std::uint32_t seat = 0;
  };

  std::uint32_t number = 0;  ///< Counts up, as broadcasts may overtake each other.
  Slots::Size size;
  std::vector<Move> moves;

  /// A status may follow it.
  Bytes encode() const;
  static std::optional<Seating> decode(Reader& reader);
};

/// From an RSU to all its vehicles: the seats from which it has not heard in a round.
struct Missing {
  static constexpr std::uint8_t kMostCopies = 4;

  Round round = 0;
  std::uint8_t copies = 1;  ///< How often each is to send again.
  Bytes bitmap{};

  void add(std::size_t seat);
  /// How many of those that it names come before this seat, if it names it.
  std::optional<std::size_t> place_of(std::size_t seat) const;

  Bytes encode() const;
  static std::optional<Missing> decode(Reader& reader);
};

}  // namespace cipherlane::roles
