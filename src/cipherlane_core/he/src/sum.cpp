// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/he/sum.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <utility>

#include "cipherlane/base/codec.hpp"
#include "cipherlane/base/locality.hpp"
#include "envelope.hpp"
#include "method.hpp"
#include "word_poly.hpp"

namespace cipherlane::he {
namespace {

std::optional<StoredPad> read_pad(const LoadedKey& key, ByteView bytes) {
  if (key.method->spec().profile != Profile::kStream) {
    return std::nullopt;
  }
  const Layout layout = message_layout(*key.method, 1);  // Pads do not depend on the fields.
  const std::optional<ByteView> body = unseal(Kind::kPad, key.fingerprint, bytes, layout.pad_bytes);
  if (!body) {
    return std::nullopt;
  }
  Reader reader(*body);
  StoredPad pad{reader.u32(), WordPoly(key.method->lattice()->ring().dimension, layout.word_bits)};
  pad.c1.unpack(reader.rest());
  return pad;
}

/// Puts `pad` among the newest, or says why not.
std::optional<DropReason> keep(
    StoredPad pad, std::array<std::shared_ptr<const StoredPad>, PadStore::kKept>& pads) {
  auto* const place = std::find_if(pads.begin(), pads.end(),
                                   [&](const auto& kept) { return !kept || kept->id <= pad.id; });
  if (place == pads.end()) {
    return Drop::kPadConflict;
  }
  if (*place && (*place)->id == pad.id) {
    return (*place)->c1 == pad.c1 ? std::nullopt : std::optional(Drop::kPadConflict);
  }
  std::move_backward(place, pads.end() - 1, pads.end());
  *place = std::make_shared<const StoredPad>(std::move(pad));
  return std::nullopt;
}

}  // namespace

PadStore::PadStore(const PublicKey& key) : key_(key.key_) {}
PadStore::PadStore(PadStore&& other) noexcept = default;
PadStore& PadStore::operator=(PadStore&& other) noexcept = default;
PadStore::~PadStore() = default;

std::optional<PadId> PadStore::store(ByteView pad, WorkTimes& times, Drops& drops) {
  return times.measure(Work::kStorePad, [&]() -> std::optional<PadId> {
    std::optional<StoredPad> parsed = read_pad(*key_, pad);
    if (!parsed) {
      drops.count(Drop::kMalformedPad);
      return std::nullopt;
    }
    const PadId id = parsed->id;
    if (const std::optional<DropReason> drop = keep(std::move(*parsed), pads_)) {
      drops.count(*drop);
      return std::nullopt;
    }
    return id;
  });
}

std::shared_ptr<const StoredPad> PadStore::find(PadId id) const {
  const auto* const found = std::find_if(pads_.begin(), pads_.end(),
                                         [&](const auto& pad) { return pad && pad->id == id; });
  return found == pads_.end() ? nullptr : *found;
}

void PadStore::prefetch() const {
  for (const auto& pad : pads_) {
    cipherlane::prefetch(pad.get(), 1);
  }
}

Sum::Sum(const PublicKey& key, std::size_t fields)
    : key_(key.key_),
      fields_(fields),
      report_bytes_(message_layout(*key_->method, fields).report_bytes),
      accumulator_(key_->method->accumulator(*key_, fields)) {}

Sum::Sum(Sum&& other) noexcept = default;
Sum& Sum::operator=(Sum&& other) noexcept = default;
Sum::~Sum() = default;

Added Sum::add(ByteView report, const PadStore& pads, WorkTimes& times, Drops& drops) {
  const auto refuse = [&](const Refusal& refusal) {
    drops.count(refusal.reason);
    return refusal.reason == Drop::kUnknownPad ? Added{false, refusal.pad} : Added{};
  };
  if (count_ >= key_->method->spec().capacity) {
    return refuse({Drop::kOverCapacity});
  }
  try {
    const std::optional<Refusal> refusal = times.measure(Work::kDeserialize, [&] {
      const auto body = unseal(Kind::kReport, key_->fingerprint, report, report_bytes_);
      return body ? accumulator_->read(*body, pads) : Refusal{Drop::kMalformedReport};
    });
    if (refusal) {
      return refuse(*refusal);
    }
    times.measure(Work::kAdd, [&] { accumulator_->add(); });
  } catch (const std::exception&) {
    return refuse({Drop::kOpenFheError});
  }
  ++count_;
  return {true, std::nullopt};
}

Bytes Sum::finish(WorkTimes& times, const Values& noise) const {
  if (noise.size() != (key_->method->spec().noise_sigma > 0 ? fields_ : 0)) {
    throw std::invalid_argument(
        "a sum has noise for each value if its key is made for noise, and else none");
  }
  return times.measure(Work::kFinishSum, [&] {
    Bytes sum = begin_message(Kind::kSum, message_layout(*key_->method, fields_).sum_bytes);
    Writer(sum).raw(key_->fingerprint).u8(static_cast<std::uint8_t>(fields_)).u32(count_);
    accumulator_->write_sum(count_, noise, sum);
    seal(key_->fingerprint, sum);
    return sum;
  });
}

}  // namespace cipherlane::he
