// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cipherlane::pq {

/// The KEMs of a handshake. Both ends are configured with the same suite; it is never negotiated.
struct Suite {
  std::string_view name;
  std::uint8_t id;
  /// The second is empty in a suite of one KEM, and both are in `none`.
  std::array<std::string_view, 2> kems;

  bool encrypted() const { return !kems[0].empty(); }
};

/// The signature of an authority and of everything that it issues. All sizes are exact.
struct SignatureScheme {
  std::string_view name;
  std::uint8_t id;
  std::size_t public_key_bytes;
  std::size_t secret_key_bytes;
  std::size_t signature_bytes;
};

/// The result lives as long as the program. A name that is unknown, or that this build of liboqs
/// lacks, throws a ConfigError that lists what there is.
const Suite& find_suite(std::string_view name);
const SignatureScheme& find_signature(std::string_view name);

/// The names that work with this build of liboqs.
std::vector<std::string_view> suite_names();
std::vector<std::string_view> signature_names();

struct MessageSizes {
  std::size_t beacon;
  std::size_t request;  ///< also covers a resumption
  std::size_t reply;    ///< also covers a refusal
};

/// What each message takes, where certificates have subjects of `subject_bytes`.
MessageSizes message_sizes(const Suite& suite, const SignatureScheme& signature,
                           std::size_t subject_bytes);

/// The most that each message can take, with any signature scheme and subject.
MessageSizes largest_messages(const Suite& suite);

std::string liboqs_version();
std::string openssl_version();

}  // namespace cipherlane::pq
