// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "messages.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <sstream>

namespace cipherlane::roles {
namespace {

std::uint32_t to_thousandths(double value) {
  return static_cast<std::uint32_t>(std::clamp<double>(std::round(value * 1e3), 0, UINT32_MAX - 1));
}

/// FNV-1a. It only has to tell two honest settings apart.
std::uint64_t digest_fields(const Reporting& reporting) {
  if (reporting.fields.empty() && !reporting.noise) {
    return 0;
  }
  Bytes description;
  for (const Field& field : reporting.fields) {
    const double threshold = field.name == kStopped       ? reporting.stopped_below_mps
                             : field.name == kHardBraking ? reporting.hard_braking_mps2
                                                          : 0;
    Writer(description).text(field.name).u32(field.max).u32(to_thousandths(threshold));
  }
  if (const auto& noise = reporting.noise) {
    Writer writer(description);
    writer.u32(noise->sigma).u32(noise->scale).u32(noise->field_scale).u32(noise->zones);
    writer.u32(noise->braking_rounds).u32(reporting.speed_steps(reporting.max_speed_mps));
  }
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const std::uint8_t byte : description) {
    digest = (digest ^ byte) * 0x100000001b3;
  }
  return digest;
}

}  // namespace

Terms Terms::of(const Config& config, std::size_t site, const he::Fingerprint& key) {
  return {key,
          config.reporting.period.count(),
          static_cast<std::uint64_t>(std::llround(config.reporting.speed_step_mps * 1e9)),
          static_cast<std::uint8_t>(config.sites.at(site).zones.size()),
          static_cast<std::uint8_t>(config.encrypted_values(site)),
          static_cast<std::uint8_t>(config.reporting.fields.size()),
          digest_fields(config.reporting)};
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
  if (theirs.fields != fields) {
    return differ("the number of reporting.fields", int{theirs.fields}, int{fields});
  }
  if (theirs.fields_digest != fields_digest) {
    return "`privacy` or its top speed differs there, or reporting.fields have other names, ranges "
           "or thresholds there, or another order";
  }
  if (theirs.values != values) {
    return differ("the number of values that applications.regions gives a report",
                  int{theirs.values}, int{values});
  }
  if (theirs.key != key) {
    return differ("the fingerprint of the HE key, its parameters and the OpenFHE version",
                  he::to_hex(theirs.key), he::to_hex(key));
  }
  return std::nullopt;
}

Bytes Status::encode() const {
  Bytes message;
  Writer writer = compose(message, terms.wide() ? Type::kWideStatus : Type::kStatus);
  writer.raw(terms.key).i64(terms.period_ns).u64(terms.speed_step_nmps).u8(terms.zones);
  if (terms.wide()) {
    writer.u8(terms.values).u8(terms.fields).u64(terms.fields_digest);
  }
  writer.u64(round);
  for (const std::uint32_t speed : speed_mmps) {
    writer.u32(speed);
  }
  return message;
}

std::optional<Status> Status::decode(Type type, Reader& reader) {
  if (type != Type::kStatus && type != Type::kWideStatus) {
    return std::nullopt;
  }
  Status status;
  const ByteView key = reader.raw(status.terms.key.size());
  std::copy(key.begin(), key.end(), status.terms.key.begin());
  status.terms.period_ns = reader.i64();
  status.terms.speed_step_nmps = reader.u64();
  status.terms.zones = reader.u8();
  status.terms.values = static_cast<std::uint8_t>(kFieldsPerZone * status.terms.zones);
  if (type == Type::kWideStatus) {
    status.terms.values = reader.u8();
    status.terms.fields = reader.u8();
    status.terms.fields_digest = reader.u64();
  }
  status.round = reader.u64();
  if (reader.remaining() > 0) {
    status.speed_mmps.resize(status.terms.zones);
    std::generate(status.speed_mmps.begin(), status.speed_mmps.end(), [&] { return reader.u32(); });
  }
  return reader.done() ? std::optional(std::move(status)) : std::nullopt;
}

Bytes Verdict::encode() const {
  Bytes message;
  compose(message, Type::kVerdict).u64(round).u8(is_void ? 1 : 0);
  return message;
}

std::optional<Verdict> Verdict::decode(Reader& reader) {
  const Verdict verdict{reader.u64(), reader.u8() != 0};
  return reader.done() ? std::optional(verdict) : std::nullopt;
}

Bytes Seating::encode() const {
  Bytes message;
  Writer writer = compose(message, Type::kSeating);
  writer.u32(number).u32(size.seats).u32(size.slots).u32(static_cast<std::uint32_t>(moves.size()));
  for (const Move& move : moves) {
    writer.u32(move.link).u32(move.seat);
  }
  return message;
}

std::optional<Seating> Seating::decode(Reader& reader) {
  Seating seating{reader.u32(), {reader.u32(), reader.u32()}, {}};
  for (std::uint32_t left = reader.u32(); left > 0 && reader.ok(); --left) {
    seating.moves.push_back({reader.u32(), reader.u32()});
  }
  return reader.ok() && seating.size.slots <= seating.size.seats ? std::optional(std::move(seating))
                                                                 : std::nullopt;
}

void Missing::add(std::size_t seat) {
  bitmap.resize(std::max(bitmap.size(), seat / 8 + 1));
  bitmap[seat / 8] |= static_cast<std::uint8_t>(1U << (seat % 8));
}

std::optional<std::size_t> Missing::place_of(std::size_t seat) const {
  if (seat / 8 >= bitmap.size() || ((bitmap[seat / 8] >> (seat % 8)) & 1U) == 0) {
    return std::nullopt;
  }
  std::size_t before = std::bitset<8>(bitmap[seat / 8] & ((1U << (seat % 8)) - 1)).count();
  for (std::size_t byte = 0; byte < seat / 8; ++byte) {
    before += std::bitset<8>(bitmap[byte]).count();
  }
  return before;
}

Bytes Missing::encode() const {
  Bytes message;
  compose(message, Type::kMissing).u64(round).u8(copies).raw(bitmap);
  return message;
}

std::optional<Missing> Missing::decode(Reader& reader) {
  Missing missing{reader.u64(), reader.u8(), reader.rest().to_bytes()};
  const bool valid = reader.ok() && missing.copies >= 1 && missing.copies <= kMostCopies;
  return valid ? std::optional(std::move(missing)) : std::nullopt;
}

}  // namespace cipherlane::roles
