// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "method.hpp"

#include <string>

#include "cipherlane/base/error.hpp"
#include "envelope.hpp"

namespace cipherlane::he {

void require_sum_fits(const Spec& spec, std::uint64_t limit, std::uint64_t room) {
  if (room > 0 && (room + spec.max_value > limit || spec.noise_sigma > kLargestSigma)) {
    throw ConfigError(
        "privacy.epsilon: its noise has a sigma of " + std::to_string(spec.noise_sigma) +
        ", for which sums of up to " + std::to_string(limit) + " under " +
        std::string(name(spec.profile)) + " " + std::string(name(spec.scheme)) +
        " have no room; raise epsilon, or lower privacy.window_s or reporting.rate_hz");
  }
  const std::uint64_t largest_sum = std::uint64_t{spec.capacity} * spec.max_value + room;
  if (largest_sum > limit) {
    refuse_capacity(spec,
                    "can add up to " + std::to_string(largest_sum) + ", over the limit of " +
                        std::to_string(limit),
                    (limit - room) / spec.max_value);
  }
}

void refuse_capacity(const Spec& spec, std::string_view why, std::uint64_t largest) {
  throw ConfigError("reporting.capacity: " + std::to_string(spec.capacity) +
                    " reports of values up to " + std::to_string(spec.max_value) + " " +
                    std::string(why) + " under " + std::string(name(spec.profile)) + " " +
                    std::string(name(spec.scheme)) + "; lower the capacity to " +
                    std::to_string(largest) + " or less, or narrow the values");
}

Layout message_layout(const Method& method, std::size_t fields) {
  if (fields < 1 || fields > kMaxFields) {
    throw ConfigError("rsus.zones: a report would have " + std::to_string(fields) +
                      " values, but it holds 1 to " + std::to_string(kMaxFields));
  }
  Layout layout = method.layout(fields);
  layout.report_bytes += kEnvelopeBytes;
  layout.sum_bytes += kEnvelopeBytes + kSumHeaderBytes;
  if (layout.pad_bytes > 0) {
    layout.pad_bytes += kEnvelopeBytes;
  }
  return layout;
}

}  // namespace cipherlane::he
