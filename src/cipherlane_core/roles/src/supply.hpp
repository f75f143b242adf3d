// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstddef>
#include <optional>

#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/session/dialer.hpp"
#include "garage.hpp"

namespace cipherlane::roles {

/// Gets one link all that it needs to encrypt: the HE key, terms that agree, and pads.
class Supply {
 public:
  /// All outlive it. `fetched` are the vehicle's own, which it keeps for other visits.
  Supply(Garage& garage, std::size_t site, session::Dialer& dialer, session::Gate& gate,
         HeKeys& fetched)
      : garage_(garage), site_(site), dialer_(dialer), gate_(gate), fetched_(fetched) {}

  bool agreed() const { return encryptor_.has_value(); }
  bool ready() const { return encryptor_ && encryptor_->ready(); }
  /// Call only while `ready()`.
  Bytes encrypt(const he::Values& values, WorkTimes& times) {
    return encryptor_->encrypt(values, times).value();
  }

  /// Call only while `agreed()`.
  const he::Encryptor& encryptor() const { return *encryptor_; }

  bool runs_low() const { return encryptor_ && encryptor_->wants_pad(); }
  /// Asks for a turn to send the next pad, unless this one outlasts the vehicle's stay.
  void refill(double stays_s, Time now);

  void handle_terms(const Terms& offered, Time now);
  /// False if it is not a message about keys or pads.
  bool handle_message(Type type, Reader& reader, Time now);
  void take_turn(Time now);
  void handle_timeout(Time now);
  Time next_deadline() const { return std::min(key_due_, upload_ ? upload_->query_at : kNever); }

 private:
  struct Upload {
    he::PadId id;
    Bytes message;
    Time query_at;
    Duration query_wait;
    Time expires;
  };

  /// Null until it has the key for this RSU.
  const he::PublicKey* key() const;
  void handle_key(ByteView certified, Time now);
  void handle_pad_unknown(he::PadId id, Time now);
  void agree(Time now);
  void want(std::size_t bytes, Time now);
  void upload(Time now);

  Garage& garage_;
  std::size_t site_;
  session::Dialer& dialer_;
  session::Gate& gate_;
  HeKeys& fetched_;
  std::optional<Terms> offered_;
  Time key_due_ = kNever;  ///< When the key that it has asked for should have come.
  std::optional<he::Encryptor> encryptor_;
  std::optional<Upload> upload_;
};

}  // namespace cipherlane::roles
