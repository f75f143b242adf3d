// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/base/codec.hpp"

/// A fuzzer's input is a script: a list of steps, each a length byte and that many bytes. Most
/// steps have real code make a message, change it, seal it again and deliver it. So an input gets
/// past checksums and signatures, is small whatever the size of the message, and holds no key.
namespace cipherlane::fuzzing {

/// The choices of one step. Past its end they are all zero.
class Step : public Reader {
 public:
  using Reader::Reader;

  bool flag() { return u8() % 2 == 1; }

  template <typename Options>
  const auto& pick(const Options& options) {
    return options[u8() % options.size()];
  }

  /// One of an enum whose last value is `kCount`.
  template <typename Enum>
  Enum choose() {
    return static_cast<Enum>(u8() % static_cast<unsigned>(Enum::kCount));
  }

  /// `original` with the changes that the rest of the step describes. Zeros change nothing.
  Bytes edit(ByteView original);
};

/// The first `most` steps of a script, and always at least one.
std::vector<Step> steps_of(ByteView input, std::size_t most);

/// Makes a seed. Each step gets room for an edit, so that changing one byte of it changes a
/// message.
Bytes script(const std::vector<Bytes>& steps);

/// Aborts, which is how a target reports a finding.
void require(bool holds, const char* invariant);

// Each target defines these two.

/// Scripts in which nothing goes wrong.
std::vector<Bytes> seeds();

/// Whether a message got all the way through, as it must for a seed. An exception is a finding.
bool run(ByteView input);

}  // namespace cipherlane::fuzzing
