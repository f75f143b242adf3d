// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "skeleton.hpp"

#include <algorithm>
#include <stdexcept>

#include "bits.hpp"
#include "cipherlane/base/codec.hpp"

namespace cipherlane::he {
namespace {

/// Free of branches, so that it vectorises. A modulus has at most 60 bits.
bool all_below(ByteView run, std::uint64_t modulus) {
  std::uint64_t signs = 0;
  for (std::size_t offset = 0; offset < run.size(); offset += sizeof(std::uint64_t)) {
    std::uint64_t residue = 0;
    std::memcpy(&residue, run.data() + offset, sizeof residue);
    signs |= residue | (modulus - 1 - residue);
  }
  return signs >> 63 == 0;
}

}  // namespace

Skeleton::Skeleton(const Ciphertext& specimen, const Ring& ring)
    : run_bytes_(ring.dimension * sizeof(std::uint64_t)) {
  Bytes bytes;
  specimen.serialize(bytes);
  size_ = bytes.size();

  const Residues residues = specimen.residues();
  const std::size_t runs = residues.size() / ring.dimension;
  const std::size_t towers = runs / 2;  // A multiplication may have dropped the last moduli.
  auto position = bytes.cbegin();
  for (std::size_t i = 0; i < runs; ++i) {
    const ByteView run(reinterpret_cast<const std::uint8_t*>(&residues[i * ring.dimension]),
                       run_bytes_);
    const auto found = std::search(position, bytes.cend(), run.begin(), run.end());
    if (found == bytes.cend()) {
      throw std::logic_error("this OpenFHE does not serialize residues as runs of 64-bit words");
    }
    sections_.push_back({Bytes(position, found), ring.moduli[i % towers]});
    position = found + static_cast<std::ptrdiff_t>(run_bytes_);
  }
  tail_.assign(position, bytes.cend());
}

bool Skeleton::fits(ByteView bytes) const {
  if (bytes.size() != size_) {
    return false;
  }
  Reader reader(bytes);
  for (const Section& section : sections_) {
    if (!same_bytes(reader.raw(section.fixed.size()), section.fixed) ||
        !all_below(reader.raw(run_bytes_), section.modulus)) {
      return false;
    }
  }
  return same_bytes(reader.rest(), tail_);
}

}  // namespace cipherlane::he
