// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/he/context.hpp"

#include <cmath>
#include <map>
#include <mutex>
#include <tuple>

#include "cipherlane/base/error.hpp"
#include "key_file.hpp"
#include "method.hpp"

namespace cipherlane::he {
namespace {

std::shared_ptr<const Method> make_method(const Spec& spec) {
  if (spec.capacity == 0) {
    throw ConfigError("reporting.capacity: 0 is below the minimum of 1");
  }
  if (spec.max_value == 0) {
    throw ConfigError(
        "reporting.max_speed_mps: a largest value of 0 steps is below the minimum of 1");
  }
  if (spec.noise_sigma > 0 && spec.scheme == Scheme::kCkksMean) {
    throw ConfigError("encryption.scheme: ckks-mean cannot carry noise for privacy; use ckks");
  }
  switch (spec.profile) {
    case Profile::kPaper:
      return make_paper_method(spec);
    case Profile::kCompact:
      return make_compact_method(spec);
    case Profile::kStream:
      return make_stream_method(spec);
    case Profile::kNone:
      break;
  }
  return make_plain_method(spec);
}

}  // namespace

std::string to_hex(const Fingerprint& fingerprint) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : fingerprint) {
    text += {kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return text;
}

Context::Context(const Spec& spec) {
  static std::mutex mutex;
  static std::map<std::tuple<Profile, Scheme, std::uint32_t, std::uint32_t, std::uint32_t>,
                  std::shared_ptr<const Method>>
      made;
  const std::lock_guard lock(mutex);
  const std::tuple id(spec.profile, spec.scheme, spec.capacity, spec.max_value, spec.noise_sigma);
  auto found = made.find(id);
  if (found == made.end()) {
    found = made.emplace(id, make_method(spec)).first;
  }
  method_ = found->second;
}

const Spec& Context::spec() const { return method_->spec(); }

Parameters Context::parameters(std::size_t fields) const {
  const Layout layout = message_layout(*method_, fields);
  Parameters parameters;
  parameters.profile = name(spec().profile);
  parameters.scheme = name(spec().scheme);
  parameters.capacity = spec().capacity;
  parameters.security_level = "none";
  if (method_->lattice()) {
    const Ring& ring = method_->lattice()->ring();
    parameters.ring_dimension = ring.dimension;
    for (const std::uint64_t modulus : ring.moduli) {
      parameters.log2_q += std::log2(static_cast<double>(modulus));
    }
    parameters.plaintext_modulus = ring.plaintext_modulus;
    parameters.security_level = ring.security_level;
  }
  parameters.word_bits = layout.word_bits;
  parameters.ciphertext_bytes = layout.ciphertext_bytes;
  parameters.pad_bytes = layout.pad_bytes;
  parameters.reports_per_pad = layout.reports_per_pad;
  parameters.tolerance = 0;  // A Spec whose sums would not round to the exact integers is refused.
  parameters.report_bytes = layout.report_bytes;
  parameters.sum_bytes = layout.sum_bytes;
  parameters.public_key_bytes = public_key_size(*method_);
  return parameters;
}

KeyPair Context::generate_keys() const { return generate_key_pair(*method_); }

PublicKey::PublicKey(const Context& context, ByteView bytes)
    : key_(load_key(context.method_, KeyKind::kPublic, bytes)) {}

const Fingerprint& PublicKey::fingerprint() const { return key_->fingerprint; }

}  // namespace cipherlane::he
