// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "cipherlane/base/bytes.hpp"
#include "cipherlane/he/spec.hpp"

namespace cipherlane::he {

class Method;
struct LoadedKey;

/// Identifies a key pair together with its parameters and the OpenFHE version.
using Fingerprint = std::array<std::uint8_t, 8>;

std::string to_hex(const Fingerprint& fingerprint);
std::string openfhe_version();
/// The threads that one OpenFHE call may use: 1 unless OpenFHE was built with OpenMP.
int openfhe_threads();

/// For keys that are loaded from now on, another thread makes the encryptions of zero that pads and
/// sums need. A stopwatch then misses that work, so this is for simulations with a cost table.
void make_zeros_ahead(bool on);

struct KeyPair {
  Bytes public_key;
  Bytes secret_key;
};

/// A handle on one parameter set. The process sets each up once, so further handles and copies are
/// cheap. Any thread may make or use one.
class Context {
 public:
  /// Throws a ConfigError, which starts with the scenario's key, if the profile does not have the
  /// scheme or if `capacity` values of `max_value` do not fit.
  explicit Context(const Spec& spec);

  const Spec& spec() const;

  /// Throws a ConfigError unless reports of `fields` values (1..kMaxFields) can be summed exactly.
  Parameters parameters(std::size_t fields) const;

  /// Draws from OpenFHE's generator, which a forked process would repeat: start roles by exec.
  KeyPair generate_keys() const;

 private:
  friend class Decryptor;
  friend class PublicKey;

  std::shared_ptr<const Method> method_;
};

/// The TMC's public key, loaded. Copies share it, and any thread may use them.
class PublicKey {
 public:
  /// Throws a ConfigError that names what is wrong: damaged bytes, or a key for other parameters
  /// or another OpenFHE version. Safe on bytes from the network, if the caller catches that.
  PublicKey(const Context& context, ByteView bytes);

  const Fingerprint& fingerprint() const;

 private:
  friend class Encryptor;
  friend class PadStore;
  friend class Sum;

  std::shared_ptr<const LoadedKey> key_;
};

}  // namespace cipherlane::he
