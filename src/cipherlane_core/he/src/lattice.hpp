// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/he/spec.hpp"

// All that Cipherlane asks of OpenFHE, without its headers, which are slow to compile. Any call may
// throw what OpenFHE throws, and any thread may make it (see openfhe.hpp).

namespace cipherlane::he {

/// Polynomials, each as one run of n residues for each modulus.
using Residues = std::vector<std::uint64_t>;

/// A plaintext. BFV and BGV hold integers in 0..t-1 in the real parts. Under CKKS the size is the
/// number of slots, a power of two.
using Slots = std::vector<std::complex<double>>;

inline constexpr std::uint64_t kPaperPlaintextModulus = 65537;
/// The small ring's CKKS multiplies values, and a constant factor, by 2 to this power.
inline constexpr int kSmallScaleBits = 20;

constexpr bool is_ckks(Scheme scheme) {
  return scheme == Scheme::kCkks || scheme == Scheme::kCkksMean;
}

struct Ring {
  std::uint32_t dimension = 0;
  std::vector<std::uint64_t> moduli;
  std::uint64_t plaintext_modulus = 0;
  double error_deviation = 0;  ///< Of the errors that key generation and encryption draw.
  std::string security_level;
};

/// A ciphertext (c0, c1) of the small ring, by coefficients.
struct Coefficients {
  Residues c0;
  Residues c1;
};

struct RawKeys {
  Residues public_key;
  Residues secret_key;  ///< Empty where only the public key is known.
};

/// A handle: copies are the same ciphertext.
class Ciphertext {
 public:
  struct Impl;
  explicit Ciphertext(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  void add(const Ciphertext& other);
  /// CKKS only.
  void multiply(double factor);
  /// Adds an error that is a thousand times that of a fresh ciphertext. Only `paper` has room.
  void flood();

  Coefficients coefficients() const;
  /// c0, then c1, as OpenFHE holds and serializes them.
  Residues residues() const;

  /// Appends OpenFHE's own binary serialization.
  void serialize(Bytes& out) const;
  /// Believes every length in `bytes`: check them against a Skeleton first.
  static Ciphertext deserialize(ByteView bytes);

 private:
  friend class LatticeKey;
  std::shared_ptr<Impl> impl_;
};

/// An OpenFHE context. OpenFHE keeps each for the life of the process.
class Lattice {
 public:
  /// The published parameters, with slot packing.
  static Lattice paper(Scheme scheme);
  /// One 50-bit prime at the 128-bit quantum level. BFV and BGV pack coefficients modulo
  /// `plaintext_modulus`, which CKKS ignores.
  static Lattice small(Scheme scheme, std::uint64_t plaintext_modulus);

  const Ring& ring() const;
  RawKeys generate_keys() const;
  /// `slots` matters to CKKS only.
  Ciphertext rebuild(const Coefficients& coefficients, std::size_t slots) const;

 private:
  friend class LatticeKey;
  struct Impl;
  explicit Lattice(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<const Impl> impl_;
};

/// Keys that belong to this object alone: none enters OpenFHE's process-wide tables.
class LatticeKey {
 public:
  /// The residues must have the ring's shape.
  LatticeKey(const Lattice& lattice, const RawKeys& keys);

  Ciphertext encrypt(const Slots& slots) const;
  /// What `encrypt` gives for zeros, without the six transforms that it spends on the plaintext.
  Coefficients encrypt_zero() const;
  /// The first `count` slots.
  Slots decrypt(const Ciphertext& ciphertext, std::size_t count) const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace cipherlane::he
