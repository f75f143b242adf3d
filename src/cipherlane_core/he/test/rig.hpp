// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ostream>
#include <string>

#include "cipherlane/base/error.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/he/sum.hpp"
#include "envelope.hpp"

namespace cipherlane::he {

inline std::ostream& operator<<(std::ostream& out, const Spec& spec) {
  std::string scheme(name(spec.scheme));
  std::replace(scheme.begin(), scheme.end(), '-', '_');
  return out << name(spec.profile) << '_' << scheme;
}

inline constexpr Spec kStream = {Profile::kStream, Scheme::kBfv, 200, 700};

inline constexpr std::array<Spec, 4> kPaperSpecs = {{
    {Profile::kPaper, Scheme::kBfv, 200, 320},
    {Profile::kPaper, Scheme::kBgv, 200, 320},
    {Profile::kPaper, Scheme::kCkks, 200, 700},
    {Profile::kPaper, Scheme::kCkksMean, 200, 700},
}};

inline constexpr std::array<Spec, 4> kCompactSpecs = {{
    {Profile::kCompact, Scheme::kBfv, 200, 700},
    {Profile::kCompact, Scheme::kBgv, 200, 700},
    {Profile::kCompact, Scheme::kCkks, 200, 700},
    {Profile::kCompact, Scheme::kCkksMean, 200, 700},
}};

/// Both ends of one vehicle's link.
struct Link {
  Encryptor encryptor;
  PadStore pads;
};

/// A key pair, and all three roles' use of it.
struct Rig {
  Rig(const Spec& spec, std::size_t field_count)
      : fields(field_count),
        context(spec),
        keys(context.generate_keys()),
        key(context, keys.public_key),
        decryptor(context, keys.secret_key) {}

  Link link(std::uint64_t seed = 0) const { return {Encryptor(key, fields, seed), PadStore(key)}; }
  Sum sum() const { return {key, fields}; }

  /// Uploads a pad, if one is wanted.
  void supply(Link& link) {
    if (link.encryptor.wants_pad()) {
      const Pad pad = link.encryptor.make_pad(times);
      link.encryptor.acknowledge(link.pads.store(pad.bytes, times, drops).value());
    }
  }

  Bytes report(Link& link, const Values& values) {
    supply(link);
    return link.encryptor.encrypt(values, times).value();
  }

  bool add(Sum& sum, ByteView report, const Link& link) {
    return sum.add(report, link.pads, times, drops).ok;
  }

  std::optional<Values> decrypt(ByteView sum, std::uint32_t reporters) {
    return decryptor.decrypt(sum, fields, reporters, times, drops);
  }

  std::optional<Values> decrypt(const Sum& sum) { return decrypt(sum.finish(times), sum.count()); }

  /// Gives an edited message a valid checksum, so that it reaches the checks behind that.
  Bytes resealed(Bytes message) const {
    message.resize(message.size() - kChecksumBytes);
    seal(key.fingerprint(), message);
    return message;
  }

  std::size_t fields;
  Context context;
  KeyPair keys;
  PublicKey key;
  Decryptor decryptor;
  Stopwatch stopwatch;
  WorkTimes times{stopwatch};
  Drops drops;
};

inline void add_to(Values& sums, const Values& values) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] += values[i];
  }
}

/// The message of the ConfigError that `task` throws.
template <typename Task>
std::string refusal_of(Task task) {
  try {
    task();
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "nothing was refused";
}

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace cipherlane::he
