// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/he/decryptor.hpp"

#include <algorithm>
#include <exception>
#include <functional>
#include <stdexcept>
#include <variant>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/error.hpp"
#include "envelope.hpp"
#include "key_file.hpp"
#include "method.hpp"

namespace cipherlane::he {
namespace {

/// It only keeps the caller's arithmetic from overflowing.
constexpr std::int64_t kLargestNoisySum = std::int64_t{1} << 53;

/// Whether this is an intact sum under the fingerprint that it names, and that is not `ours`.
bool is_under_another_key(ByteView sum, const Fingerprint& ours) {
  Fingerprint theirs{};
  const ByteView named = sum.subview(1, theirs.size());
  std::copy(named.begin(), named.end(), theirs.begin());
  return theirs != ours && unseal(Kind::kSum, theirs, sum, sum.size());
}

std::variant<DropReason, OpenedSum> open_sum(const LoadedKey& key, ByteView sum, std::size_t fields,
                                             std::uint32_t reporters) {
  if (is_under_another_key(sum, key.fingerprint)) {
    return Drop::kWrongKey;
  }
  const std::optional<ByteView> body =
      unseal(Kind::kSum, key.fingerprint, sum, message_layout(*key.method, fields).sum_bytes);
  if (!body) {
    return Drop::kMalformedSum;
  }
  Reader reader(body->subview(sizeof(Fingerprint)));
  if (reader.u8() != fields || reader.u32() != reporters) {
    return Drop::kMalformedSum;
  }
  if (reporters > key.method->spec().capacity) {
    return Drop::kOverCapacity;
  }
  std::optional<OpenedSum> opened = key.method->read_sum(reader.rest(), fields);
  if (!opened) {
    return Drop::kMalformedSum;
  }
  return std::move(*opened);
}

void add(OpenedSum& total, const OpenedSum& term) {
  if (auto* values = std::get_if<Values>(&total)) {
    // Unsigned, so that values from the network cannot overflow.
    std::transform(values->begin(), values->end(), std::get<Values>(term).begin(), values->begin(),
                   std::plus<std::uint64_t>());
  } else {
    std::get<Ciphertext>(total).add(std::get<Ciphertext>(term));
  }
}

std::variant<DropReason, OpenedSum> open_total(const LoadedKey& key,
                                               const std::vector<Subtotal>& subtotals,
                                               std::size_t fields, WorkTimes& times) {
  std::optional<OpenedSum> total;
  for (const Subtotal& subtotal : subtotals) {
    auto opened = times.measure(Work::kDeserialize, [&] {
      return open_sum(key, subtotal.sum, fields, subtotal.reporters);
    });
    OpenedSum* term = std::get_if<OpenedSum>(&opened);
    if (term == nullptr) {
      return std::get<DropReason>(opened);
    }
    if (total) {
      times.measure(Work::kAdd, [&] { add(*total, *term); });
    } else {
      total = std::move(*term);
    }
  }
  return std::move(*total);
}

/// `open` gives the sum of `reporters` reports, or the reason why not.
template <typename Open>
std::optional<Values> open_and_decrypt(const LoadedKey& key, std::size_t fields,
                                       std::uint32_t reporters, WorkTimes& times, Drops& drops,
                                       Open open) {
  const auto refuse = [&](DropReason reason) {
    drops.count(reason);
    return std::nullopt;
  };
  Values sums;
  try {
    const auto opened = open();
    if (const DropReason* reason = std::get_if<DropReason>(&opened)) {
      return refuse(*reason);
    }
    sums = times.measure(Work::kDecrypt, [&] {
      return key.method->decrypt(key, std::get<OpenedSum>(opened), fields, reporters);
    });
  } catch (const ConfigError&) {  // No sum has this number of fields.
    return refuse(Drop::kMalformedSum);
  } catch (const std::exception&) {
    return refuse(Drop::kOpenFheError);
  }
  const Spec& spec = key.method->spec();
  const bool noisy = spec.noise_sigma > 0;
  if (noisy && key.method->lattice()) {
    // Half of what no sum of reports reaches stands for negative sums. CKKS has no modulus.
    const auto t = static_cast<std::int64_t>(key.method->lattice()->ring().plaintext_modulus);
    for (std::int64_t& value : sums) {
      value -= value > (t + std::int64_t{spec.capacity} * spec.max_value) / 2 ? t : 0;
    }
  }
  const std::int64_t largest = noisy ? kLargestNoisySum : std::int64_t{reporters} * spec.max_value;
  const std::int64_t least = noisy ? -largest : 0;
  if (std::any_of(sums.begin(), sums.end(),
                  [&](std::int64_t value) { return value < least || value > largest; })) {
    return refuse(Drop::kImplausibleSum);
  }
  return sums;
}

}  // namespace

Decryptor::Decryptor(const Context& context, ByteView secret_key)
    : key_(load_key(context.method_, KeyKind::kSecret, secret_key)) {}

const Fingerprint& Decryptor::fingerprint() const { return key_->fingerprint; }

std::optional<Values> Decryptor::decrypt(ByteView sum, std::size_t fields, std::uint32_t reporters,
                                         WorkTimes& times, Drops& drops) const {
  return open_and_decrypt(*key_, fields, reporters, times, drops, [&] {
    return times.measure(Work::kDeserialize,
                         [&] { return open_sum(*key_, sum, fields, reporters); });
  });
}

std::optional<Values> Decryptor::decrypt_total(const std::vector<Subtotal>& subtotals,
                                               std::size_t fields, WorkTimes& times,
                                               Drops& drops) const {
  const Spec& spec = key_->method->spec();
  if (subtotals.empty() || (spec.profile != Profile::kNone && spec.scheme == Scheme::kCkksMean)) {
    throw std::logic_error("a total needs at least one sum, and none that is a mean");
  }
  std::uint64_t reporters = 0;
  for (const Subtotal& subtotal : subtotals) {
    reporters += subtotal.reporters;
  }
  if (capacity_for_total(reporters, subtotals.size()) > spec.capacity) {
    drops.count(Drop::kOverCapacity);
    return std::nullopt;
  }
  return open_and_decrypt(*key_, fields, static_cast<std::uint32_t>(reporters), times, drops,
                          [&] { return open_total(*key_, subtotals, fields, times); });
}

}  // namespace cipherlane::he
