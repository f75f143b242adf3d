// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "cipherlane/radio/loss.hpp"
#include "cipherlane/radio/radio.hpp"
#include "cipherlane/radio/traits.hpp"

namespace cipherlane::radio {

/// A scenario's `link` section. Nested keys have names such as "background.rate_hz", and those that
/// are null are left out. Each function throws a ConfigError that names the key.
struct Keys {
  std::map<std::string, std::variant<double, std::string>> values;

  const std::string& text(const std::string& key) const;
  double number(const std::string& key) const;
  double number(const std::string& key, int lowest, int highest) const;
  /// Says that the key's number must be `limit`, unless `holds`.
  void require(bool holds, const std::string& key, const std::string& limit) const;
};

/// Which stations run a radio.
enum class Side {
  /// A fleet or a guest has one for all RSUs. It is told where the vehicles are.
  kVehicles,
  /// Each RSU has one, which all its vehicles share. It knows no vehicle, so it delivers a
  /// broadcast once, to `kEveryVehicle`.
  kRsu,
};

/// A kind of radio with its keys read. Every process has one, but only those on its side start it.
struct Model {
  Traits traits;
  std::function<std::unique_ptr<Radio>(const std::vector<Site>& sites)> start;
  Side side = Side::kVehicles;
  /// What each vehicle then loses, by itself, of the deliveries to `kEveryVehicle`.
  Loss broadcast_loss{};
};

/// The file radios/NAME.cpp defines one of these as `read_NAME`, and the build lists them.
using ReadModel = Model(const Keys& keys);
using Models = std::map<std::string, ReadModel*>;

/// The one that the key `radio` names, among the core's and `others`. Throws ConfigError.
Model read_model(const Keys& keys, Models others = {});

}  // namespace cipherlane::radio
