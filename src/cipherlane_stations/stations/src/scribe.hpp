// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

#include "cipherlane/base/error.hpp"
#include "cipherlane/records/records.hpp"
#include "cipherlane/roles/config.hpp"
#include "cipherlane/session/output.hpp"
#include "cipherlane/stations/settings.hpp"
#include "cipherlane/stations/station.hpp"

namespace cipherlane::stations {

template <typename Record, typename = void>
inline constexpr bool kStamped = false;
template <typename Record>
inline constexpr bool kStamped<Record, std::void_t<decltype(Record::header)>> = true;

/// What all stations do with a role's output: packets go to the host, events become records, and
/// warnings go to the log.
class Scribe : public virtual session::Output {
 public:
  /// `role` and `name` are those of its status records.
  Scribe(const Settings& settings, Host& host, std::string role, std::string name);

  void send(session::Hop hop, std::uint64_t peer, ByteView packet) override;
  void link_event(const session::LinkEvent& event) override;
  void clock_read(const session::ClockReading& reading) override;
  void warn(std::string_view subject, std::string_view text) override;
  Stopwatch& stopwatch() override { return host_.stopwatch(); }
  bool shares_clock() const override { return host_.simulated(); }

  /// Fills in its `header` and `time_s`, if it has them.
  template <typename Given, typename Record = std::decay_t<Given>>
  void record(Given&& record) {
    if constexpr (kStamped<Record>) {
      record.time_s = traffic_time_s(record.round);
      record.header = header_of(record.round, record.time_s);
    }
    records::to_cdr<Record>(record, cdr_);
    host_.record(Record::kTopic, cdr_);
  }

  Host& host() { return host_; }
  double equipped_share() const;
  bool records_truth() const { return records_truth_; }
  /// What the station drops beside its role.
  Drops& drops() { return drops_; }

 protected:
  /// Notes the traffic's time in a round, if this is a record of it.
  std::optional<records::TrafficClock> note_clock(std::string_view topic, ByteView cdr);
  void note_clock(const records::TrafficClock& clock);

  Time status_due() const;
  /// Throws if the clock has been set back, which would leave the role waiting for as long.
  void record_status(bool ready, const session::Counters& counters, const Drops& role_drops);

  Host& host_;
  const std::shared_ptr<const RoleSettings> roles_;
  const roles::Config& config_;

 private:
  double traffic_time_s(std::uint64_t round) const;
  records::Header header_of(std::uint64_t round, double time_s);

  std::string role_;
  std::string name_;
  bool records_truth_;
  Drops drops_;
  Time status_due_;
  std::map<std::string, Time, std::less<>> warned_at_;
  std::unordered_map<std::uint64_t, records::TrafficClock> clocks_;  ///< A ring, by round.
  Bytes cdr_;
};

/// Builds a role, and says where its keys were if it refuses them.
template <typename Build>
auto start_role(const Settings& settings, Build build) {
  try {
    return build();
  } catch (const ConfigError& error) {
    throw ConfigError("the keys in " + settings.keys_dir.string() +
                      " do not fit the scenario: " + error.what());
  }
}

/// Lets a line into the log once for each second of rounds.
class EverySecond {
 public:
  bool due(Time round_start) {
    if (round_start < next_) {
      return false;
    }
    next_ = round_start + std::chrono::seconds(1);
    return true;
  }

 private:
  Time next_;
};

/// Records hold spans of work in 32 bits, which is 4 seconds.
std::uint32_t to_u32_ns(Duration span);

}  // namespace cipherlane::stations
