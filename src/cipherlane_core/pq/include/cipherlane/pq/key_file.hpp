// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/pq/certificate.hpp"
#include "cipherlane/pq/trust.hpp"

/// Key files, as bytes. What is encoded as a `Secret` belongs in a file of mode 0600.
///
/// Reading a foreign, newer, cut or damaged file, or one of another kind, throws a ConfigError that
/// names the cause. Its message reads on after "<path>: ".
namespace cipherlane::pq {

inline constexpr std::uint16_t kKeyFileVersion = 1;

enum class FileKind : std::uint8_t { kAuthority = 1, kTrust = 2, kRoleKey = 3, kHeKey = 4 };

/// "authority", "trust", "role-key" or "he-public-key".
std::string_view name(FileKind kind);

/// All the secrets of one role.
struct RoleKey {
  std::vector<Identity> identities;
  /// Opaque here. The TMC keeps its HE secret key in it.
  Secret secret;
};

Secret encode_authority(const Authority& authority);
Bytes encode_trust(const Trust& trust);
Secret encode_role_key(const RoleKey& key);
/// Each is what `Authority::certify_he_key` made. There is at least one.
Bytes encode_he_keys(const std::vector<Bytes>& certified);

Authority decode_authority(ByteView file);
Trust decode_trust(ByteView file);
/// Verifies no signature: a fleet has thousands of identities.
RoleKey decode_role_key(ByteView file);
/// The certified keys, for `Trust::open_he_key`.
std::vector<Bytes> decode_he_keys(ByteView file);

/// What a key file holds, without its secrets.
struct KeyFileInfo {
  FileKind kind = FileKind::kTrust;
  std::string signature;    ///< the scheme's name; empty for a role key with no identity
  std::string fingerprint;  ///< of the authority's public key, in hex; authority and trust only
  std::vector<Certificate> certificates;
  std::vector<std::uint64_t> revoked;
  bool has_secret = false;  ///< `RoleKey::secret` is not empty
};

KeyFileInfo describe_key_file(ByteView file);

}  // namespace cipherlane::pq
