// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "messages.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace cipherlane::roles {

Terms Terms::of(const Config& config, const Site& site, const he::Fingerprint& key) {
  return {key, config.reporting.period.count(),
          static_cast<std::uint64_t>(std::llround(config.reporting.speed_step_mps * 1e9)),
          static_cast<std::uint8_t>(site.zones.size())};
}

std::optional<std::string> Terms::mismatch(const Terms& theirs) const {
  const auto differ = [](const char* what, const auto& there, const auto& here) {
    std::ostringstream text;
    text << what << " is " << there << " there and " << here << " here";
    return text.str();
  };
  if (theirs.period_ns != period_ns) {
    return differ("reporting.rate_hz", 1e9 / theirs.period_ns, 1e9 / period_ns);
  }
  if (theirs.speed_step_nmps != speed_step_nmps) {
    return differ("reporting.speed_step_mps", theirs.speed_step_nmps / 1e9, speed_step_nmps / 1e9);
  }
  if (theirs.zones != zones) {
    return differ("the number of zones", int{theirs.zones}, int{zones});
  }
  if (theirs.key != key) {
    return differ("the fingerprint of the HE key, its parameters and the OpenFHE version",
                  he::to_hex(theirs.key), he::to_hex(key));
  }
  return std::nullopt;
}

Bytes Status::encode() const {
  Bytes message;
  Writer writer = compose(message, Type::kStatus);
  writer.raw(terms.key).i64(terms.period_ns).u64(terms.speed_step_nmps).u8(terms.zones).u64(round);
  for (const std::uint32_t speed : speed_mmps) {
    writer.u32(speed);
  }
  return message;
}

std::optional<Status> Status::decode(Reader& reader) {
  Status status;
  const ByteView key = reader.raw(status.terms.key.size());
  std::copy(key.begin(), key.end(), status.terms.key.begin());
  status.terms.period_ns = reader.i64();
  status.terms.speed_step_nmps = reader.u64();
  status.terms.zones = reader.u8();
  status.round = reader.u64();
  if (reader.remaining() > 0) {
    status.speed_mmps.resize(status.terms.zones);
    std::generate(status.speed_mmps.begin(), status.speed_mmps.end(), [&] { return reader.u32(); });
  }
  return reader.done() ? std::optional(std::move(status)) : std::nullopt;
}

}  // namespace cipherlane::roles
