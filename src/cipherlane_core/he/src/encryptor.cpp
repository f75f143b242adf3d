// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/he/encryptor.hpp"

#include <stdexcept>
#include <string>

#include "cipherlane/base/locality.hpp"
#include "envelope.hpp"
#include "method.hpp"

namespace cipherlane::he {
namespace {

void require_valid(const Values& values, std::size_t fields, std::int64_t max_value) {
  if (values.size() != fields) {
    throw std::invalid_argument("a report has " + std::to_string(fields) + " values, not " +
                                std::to_string(values.size()));
  }
  for (const std::int64_t value : values) {
    if (value < 0 || value > max_value) {
      throw std::invalid_argument("the value " + std::to_string(value) + " is outside 0.." +
                                  std::to_string(max_value));
    }
  }
}

}  // namespace

Encryptor::Encryptor(const PublicKey& key, std::size_t fields, std::uint64_t stagger_seed)
    : key_(key.key_),
      fields_(fields),
      report_bytes_(message_layout(*key_->method, fields).report_bytes),
      reporter_(key_->method->reporter(*key_, fields, stagger_seed)) {}

Encryptor::Encryptor(Encryptor&& other) noexcept = default;
Encryptor& Encryptor::operator=(Encryptor&& other) noexcept = default;
Encryptor::~Encryptor() = default;

bool Encryptor::ready() const { return reporter_->ready(); }

void Encryptor::prefetch() const { cipherlane::prefetch(reporter_.get(), kReporterBytes); }
void Encryptor::prefetch_keys() const { reporter_->prefetch(); }

std::optional<Bytes> Encryptor::encrypt(const Values& values, WorkTimes& times) {
  require_valid(values, fields_, key_->method->spec().max_value);
  if (!ready()) {
    return std::nullopt;
  }
  times.measure(Work::kEncrypt, [&] { reporter_->encrypt(values); });
  return times.measure(Work::kSerialize, [&] {
    Bytes report = begin_message(Kind::kReport, report_bytes_);
    reporter_->write(report);
    seal(key_->fingerprint, report);
    return report;
  });
}

bool Encryptor::wants_pad() const { return reporter_->wants_pad(); }

std::size_t Encryptor::reports_left() const { return reporter_->reports_left(); }

Pad Encryptor::make_pad(WorkTimes& times) {
  if (!wants_pad()) {
    throw std::logic_error("no pad is wanted");
  }
  return times.measure(Work::kMakePad, [&] {
    Pad pad;
    pad.bytes = begin_message(Kind::kPad, message_layout(*key_->method, fields_).pad_bytes);
    pad.id = reporter_->write_pad(pad.bytes);
    seal(key_->fingerprint, pad.bytes);
    return pad;
  });
}

void Encryptor::acknowledge(PadId id) { reporter_->acknowledge(id); }

void Encryptor::pad_unknown(PadId id) { reporter_->discard(id); }

}  // namespace cipherlane::he
