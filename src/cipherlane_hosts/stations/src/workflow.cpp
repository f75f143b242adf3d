// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "workflow.hpp"

#include <optional>
#include <string>

#include "scribe.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {
namespace {

/// Whether a key that may be absent has the value `other`, and not `usual`.
bool is_other(const std::optional<Field>& key, const std::string& usual, const std::string& other) {
  if (!key || key->text() == usual) {
    return false;
  }
  if (key->text() != other) {
    key->refuse("is '" + key->text() + "', and must be " + usual + " or " + other);
  }
  return true;
}

class IdleTmc final : public Station, private Scribe {
 public:
  IdleTmc(const Settings& settings, Host& host) : Scribe(settings, host, "tmc", "tmc") {}

  void handle_packet(Route /*route*/, ByteView /*packet*/) override {
    drops_.count(roles::Drop::kUnknownLink);
    warn("idle_tmc", "an RSU dials the TMC, which in this scenario has no key to decrypt with");
  }

  void handle_timeout() override {
    if (host_.now() >= status_due()) {
      tell_status();
    }
  }

  Time next_deadline() const override { return status_due(); }
  void finish() override { tell_status(); }

 private:
  void tell_status() { record_status(true, {}, {&drops_}); }

  Drops drops_;
};

}  // namespace

KeyHolder key_holder(const Settings& settings) {
  const Field root(YAML::Load(settings.text), "");
  if (is_other(root.find("workflow"), "reports", "round_trip")) {
    return KeyHolder::kSender;
  }
  return is_other(root["encryption"].find("key_holder"), "tmc", "rsu") ? KeyHolder::kRsu
                                                                       : KeyHolder::kTmc;
}

std::unique_ptr<Station> make_idle_tmc(const Settings& settings, Host& host) {
  return std::make_unique<IdleTmc>(settings, host);
}

}  // namespace cipherlane::stations
