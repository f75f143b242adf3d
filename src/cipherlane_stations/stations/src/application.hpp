// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/roles/fleet.hpp"
#include "cipherlane/roles/tmc.hpp"
#include "scribe.hpp"

namespace cipherlane::stations {

class Field;

/// The speeds that vehicles are advised of in one round. Of several for one vehicle, the lowest
/// holds.
class Advice {
 public:
  void add(std::string_view vehicle, double speed_mps) {
    double& lowest = speeds_mps_.try_emplace(vehicle, speed_mps).first->second;
    lowest = std::min(lowest, speed_mps);
  }

  const std::map<std::string_view, double>& speeds_mps() const { return speeds_mps_; }

 private:
  std::map<std::string_view, double> speeds_mps_;
};

/// Something that is done with results. Each has a folder in ../applications.
///
/// It runs in every station that writes or reads one of its topics, as topics.yaml of
/// cipherlane_msgs says.
class Application {
 public:
  virtual ~Application() = default;

  /// At the key holder. Use only the `zones`, which are empty if the sum was refused.
  virtual void handle_result(const roles::Result& /*result*/) {}
  /// A few words for the log on a zone of the latest result, if something is happening there.
  virtual std::string note(std::size_t /*site*/, std::size_t /*zone*/) const { return {}; }
  /// In the vehicles, once they have reported.
  virtual void handle_round(const roles::SentRound& /*round*/, Advice& /*advice*/) {}
  /// In a guest, after a `handle_round` that gave no advice. A cause that tells nothing of where
  /// the guest is needs no `public_cause`.
  virtual NoAdvice why_no_advice(const roles::SentRound& /*round*/) const { return {}; }
  /// A record of a topic that the station reads.
  virtual void handle_record(std::string_view /*topic*/, ByteView /*cdr*/) {}
  /// At the TMC: a SignalPhases record that has come over a link which is certified for it.
  virtual void handle_signals(ByteView /*cdr*/) {}

  /// Called once `next_deadline()` has come. Only this may call the TMC.
  virtual void handle_timeout(Time /*now*/) {}
  virtual Time next_deadline() const { return kNever; }
};

/// What a station lends to its applications. It outlives them.
struct Desk {
  Scribe& scribe;
  const roles::Config& config;
  Role role;
  roles::Tmc* tmc;  ///< Null in any other station.

  /// How many there are in all, where the equipped vehicles have reported so many.
  double of_all(double reported) const { return reported / scribe.equipped_share(); }
};

using StartApplication = std::function<std::unique_ptr<Application>(const Desk& desk)>;
/// The folder applications/NAME defines one of these as `read_NAME`. It gets the scenario's
/// `applications` section, and may add to what the roles agree on.
using ReadApplication = StartApplication(const Field& applications, roles::Config& config);

/// Starts a `Kind(desk, keys)`.
template <typename Kind, typename Keys>
StartApplication starts(const Keys& keys) {
  return [keys](const Desk& desk) { return std::make_unique<Kind>(desk, keys); };
}

/// Throws a ConfigError if there is no application of this name.
StartApplication read_application(const std::string& name, const Field& applications,
                                  roles::Config& config);

/// All those of one station, as one.
class Applications final : public Application {
 public:
  void start(const Settings& settings, const StationSettings& station, const Desk& desk);

  void handle_result(const roles::Result& result) override;
  void handle_round(const roles::SentRound& round, Advice& advice) override;
  NoAdvice why_no_advice(const roles::SentRound& round) const override;
  void handle_record(std::string_view topic, ByteView cdr) override;
  void handle_signals(ByteView cdr) override;
  void handle_timeout(Time now) override;
  Time next_deadline() const override;
  std::string note(std::size_t site, std::size_t zone) const override;

 private:
  std::vector<std::unique_ptr<Application>> all_;
};

/// Starts a record that has an entry for each zone.
template <typename Record>
Record zone_record(const roles::Site& site, roles::Round round) {
  Record record;
  record.rsu = site.name;
  record.round = round;
  for (const roles::Zone& zone : site.zones) {
    record.zones.push_back(zone.name);
  }
  return record;
}

/// NaN where it is withheld.
inline double field_sum(const roles::ZoneResult& zone, std::size_t field) {
  return zone.fields.empty() ? NAN : static_cast<double>(zone.fields[field]);
}

/// The place of a field that the application with these `keys` cannot do without.
std::size_t needed_field(const Field& keys, const roles::Config& config, std::string_view name);

}  // namespace cipherlane::stations
