// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "lattice.hpp"

namespace cipherlane::he {

/// Everything in a serialized ciphertext but its residues.
///
/// OpenFHE's loader allocates whatever a length in its input asks for, and builds and keeps a new
/// context for any parameters that it finds there. Ciphertexts that were made in the same way
/// differ only in their residues, so comparing the rest with a local specimen rules both out.
class Skeleton {
 public:
  /// The specimen's residues must look random, because they are found by searching its bytes.
  Skeleton(const Ciphertext& specimen, const Ring& ring);

  std::size_t size() const { return size_; }

  /// Whether `bytes` has this skeleton, and each residue is below its modulus.
  bool fits(ByteView bytes) const;

 private:
  /// Fixed bytes, then one run of residues.
  struct Section {
    Bytes fixed;
    std::uint64_t modulus;
  };

  std::size_t run_bytes_;
  std::size_t size_ = 0;
  std::vector<Section> sections_;
  Bytes tail_;
};

}  // namespace cipherlane::he
