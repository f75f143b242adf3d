// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/pq/suite.hpp"

#include <algorithm>
#include <map>

#include "cipherlane/base/error.hpp"
#include "kem.hpp"
#include "signature.hpp"

namespace cipherlane::pq {
namespace {

constexpr std::array<Suite, 9> kSuites = {{
    {"default", 1, {"ML-KEM-768", "X25519"}},
    {"kyber-saber", 2, {"Kyber512", "LightSaber"}},
    {"ml-kem-512", 3, {"ML-KEM-512", ""}},
    {"frodokem", 4, {"FrodoKEM-640-AES", ""}},
    {"bike", 5, {"BIKE-L1", ""}},
    {"ntru-prime", 6, {"sntrup761", ""}},
    {"ecdh", 7, {"P-256", ""}},
    {"rsa", 8, {"RSA-2048", ""}},
    {"none", 0, {"", ""}},
}};

bool is_available(const Suite& suite) { return !suite.encrypted() || kem_of(suite) != nullptr; }

template <typename Table>
std::vector<std::string_view> available_names(const Table& table) {
  std::vector<std::string_view> names;
  for (const auto& entry : table) {
    if (is_available(entry)) {
      names.push_back(entry.name);
    }
  }
  return names;
}

template <typename Table>
const auto& find_by_name(const Table& table, std::string_view name, const std::string& what) {
  const auto found = std::find_if(table.begin(), table.end(),
                                  [&](const auto& entry) { return entry.name == name; });
  if (found != table.end() && is_available(*found)) {
    return *found;
  }
  const std::string quoted = what + " \"" + std::string(name) + "\"";
  std::string message = found == table.end()
                            ? "unknown " + quoted
                            : "liboqs " + liboqs_version() + " here lacks the " + quoted;
  const char* separator = "; available: ";
  for (const std::string_view available : available_names(table)) {
    message.append(separator).append(available);
    separator = ", ";
  }
  throw ConfigError(message);
}

}  // namespace

const Kem* kem_of(const Suite& suite) {
  static const auto by_id = [] {
    std::map<std::uint8_t, std::unique_ptr<Kem>> kems;
    for (const Suite& each : kSuites) {
      auto kem = each.encrypted() ? make_kem(each.kems[0]) : nullptr;
      kems[each.id] =
          each.kems[1].empty() ? std::move(kem) : join_kems(std::move(kem), make_kem(each.kems[1]));
    }
    return kems;
  }();
  return by_id.at(suite.id).get();
}

const Suite& find_suite(std::string_view name) { return find_by_name(kSuites, name, "suite"); }

const SignatureScheme& find_signature(std::string_view name) {
  return find_by_name(kSignatureSchemes, name, "signature");
}

std::vector<std::string_view> suite_names() { return available_names(kSuites); }
std::vector<std::string_view> signature_names() { return available_names(kSignatureSchemes); }

}  // namespace cipherlane::pq
