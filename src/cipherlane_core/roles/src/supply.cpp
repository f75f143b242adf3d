// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "supply.hpp"

#include <algorithm>

#include "cipherlane/base/error.hpp"

namespace cipherlane::roles {
namespace {

using session::Use;

/// A vehicle that stays for longer than it thought has this long left to send a pad.
constexpr double kSpareS = 0.8;

}  // namespace

void Supply::refill(double stays_s, Time now) {
  const double lasts_s =
      static_cast<double>(encryptor_->reports_left()) * to_seconds(garage_.config.reporting.period);
  if (stays_s + kSpareS >= lasts_s && !gate_.busy()) {
    want(garage_.sizes.pad_bytes, now);
  }
}

void Supply::handle_terms(const Terms& offered, Time now) {
  if (!encryptor_) {
    offered_ = offered;
    agree(now);
  }
}

bool Supply::handle_message(Type type, Reader& reader, Time now) {
  if (type == Type::kKey) {
    handle_key(reader.rest(), now);
    return true;
  }
  const he::PadId pad = reader.u32();
  if (!reader.done() || !encryptor_) {
    return false;
  }
  if (type == Type::kPadUnknown) {
    handle_pad_unknown(pad, now);
  } else if (type == Type::kPadStored) {
    encryptor_->acknowledge(pad);
    if (upload_ && upload_->id == pad) {
      upload_.reset();
    }
  }
  return type == Type::kPadUnknown || type == Type::kPadStored;
}

void Supply::take_turn(Time now) {
  session::Port& port = garage_.port;
  if (key() == nullptr && key_due_ == kNever) {
    // The turn is for the answer.
    compose(port.scratch, Type::kWantKey);
    dialer_.send_scratch(now);
    key_due_ = gate_.turn_end() + port.tuning.patience(garage_.sizes.public_key_bytes);
  } else if (runs_low()) {
    WorkTimes times = port.timer();
    const he::Pad pad = encryptor_->make_pad(times);
    upload_ = Upload{pad.id, {}, now, port.tuning.retry_after, now};
    compose(upload_->message, Type::kPad).raw(pad.bytes);
    upload(now);
  }
}

void Supply::handle_timeout(Time now) {
  session::Port& port = garage_.port;
  if (now >= key_due_) {
    key_due_ = kNever;
    agree(now);
  }
  if (upload_ && now >= upload_->query_at) {
    if (!gate_.busy()) {
      // Asking is cheap. Sending the pad again would add to the congestion that may be the cause.
      compose(port.scratch, Type::kPadQuery).u32(upload_->id);
      dialer_.send_scratch(now);
    }
    if (now >= upload_->expires) {
      upload_->query_wait = std::min(upload_->query_wait * 3 / 2, 16 * port.tuning.retry_after);
    }
    upload_->query_at = now + upload_->query_wait;
  }
}

const he::PublicKey* Supply::key() const {
  const Site& site = garage_.config.sites[site_];
  const he::PublicKey* const given = garage_.keys.at(site);
  return given != nullptr ? given : fetched_.at(site);
}

void Supply::handle_key(ByteView certified, Time now) {
  if (key() != nullptr) {
    return;
  }
  try {
    fetched_.add(garage_.config, garage_.trust, certified, now);
    if (key() == nullptr) {
      throw ConfigError("the HE public key is certified for another RSU");
    }
    key_due_ = now;
  } catch (const ConfigError& error) {
    garage_.drops.count(Drop::kBadHeKey);
    garage_.output.warn(Drop::kBadHeKey, "from " + dialer_.other_end() + ": " + error.what());
  }
}

void Supply::handle_pad_unknown(he::PadId id, Time now) {
  if (!upload_ || upload_->id != id) {
    encryptor_->pad_unknown(id);
    if (runs_low()) {
      want(garage_.sizes.pad_bytes, now);
    }
  } else if (now >= upload_->expires && !gate_.busy()) {
    upload(now);
  }
}

/// Compares the RSU's terms with ours, before anything is encrypted.
void Supply::agree(Time now) {
  if (!offered_ || encryptor_) {
    return;
  }
  if (key() == nullptr) {
    if (key_due_ == kNever) {
      want(garage_.sizes.public_key_bytes, now);
    }
    return;
  }
  const Terms ours = Terms::of(garage_.config, site_, key()->fingerprint());
  if (const auto mismatch = ours.mismatch(*offered_)) {
    garage_.drops.count(Drop::kTermsMismatch);
    garage_.output.warn(Drop::kTermsMismatch,
                        "not reporting to " + dialer_.other_end() + ": " + *mismatch);
    return;
  }
  encryptor_.emplace(*key(), ours.values, garage_.port.random());
  if (runs_low()) {
    want(garage_.sizes.pad_bytes, now);
  }
}

void Supply::want(std::size_t bytes, Time now) {
  gate_.want(garage_.port.tuning.plan(kTypeBytes + bytes), now);
}

void Supply::upload(Time now) {
  const Time from = std::max(now, gate_.turn_end());
  upload_->expires = from + garage_.port.tuning.patience(upload_->message.size());
  upload_->query_at = from + upload_->query_wait;
  WorkTimes times = garage_.port.timer();
  dialer_.send(upload_->message, for_use(Use::kPad, upload_->expires), now, times);
  ++garage_.pads_sent;
}

}  // namespace cipherlane::roles
