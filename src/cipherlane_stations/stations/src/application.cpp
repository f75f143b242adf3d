// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "application.hpp"

#include <algorithm>

#include "applications.hpp"
#include "role_settings.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {

StartApplication read_application(const std::string& name, const Field& applications,
                                  roles::Config& config) {
  const auto listed = listed_applications();
  if (listed.count(name) == 0) {
    applications[name].refuse("is not an application of this build");
  }
  return listed.at(name)(applications, config);
}

std::size_t needed_field(const Field& keys, const roles::Config& config, std::string_view name) {
  const auto index = config.reporting.field_index(name);
  if (!index) {
    keys.refuse("needs " + std::string(name) + " among reporting.fields");
  }
  return *index;
}

void Applications::start(const Settings& settings, const StationSettings& station,
                         const Desk& desk) {
  for (const std::string& name : station.applications) {
    all_.push_back(settings.roles->applications.at(name)(desk));
  }
}

void Applications::handle_result(const roles::Result& result) {
  for (const auto& each : all_) {
    each->handle_result(result);
  }
}

void Applications::handle_round(const roles::SentRound& round, Advice& advice) {
  for (const auto& each : all_) {
    each->handle_round(round, advice);
  }
}

NoAdvice Applications::why_no_advice(const roles::SentRound& round) const {
  if (round.reports.empty() && round.drivers.empty()) {
    return {"it has not joined", "it has not joined"};
  }
  NoAdvice all;
  for (const auto& each : all_) {
    if (const NoAdvice why = each->why_no_advice(round); !why.cause.empty()) {
      const std::string joint = all.cause.empty() ? "" : ", and ";
      all.cause += joint + why.cause;
      all.public_cause += joint + (why.public_cause.empty() ? why.cause : why.public_cause);
    }
  }
  return all;
}

void Applications::handle_record(std::string_view topic, ByteView cdr) {
  for (const auto& each : all_) {
    each->handle_record(topic, cdr);
  }
}

void Applications::handle_signals(ByteView cdr) {
  for (const auto& each : all_) {
    each->handle_signals(cdr);
  }
}

void Applications::handle_timeout(Time now) {
  for (const auto& each : all_) {
    if (now >= each->next_deadline()) {
      each->handle_timeout(now);
    }
  }
}

Time Applications::next_deadline() const {
  Time deadline = kNever;
  for (const auto& each : all_) {
    deadline = std::min(deadline, each->next_deadline());
  }
  return deadline;
}

std::string Applications::note(std::size_t site, std::size_t zone) const {
  std::string notes;
  for (const auto& each : all_) {
    if (const std::string note = each->note(site, zone); !note.empty()) {
      notes += (notes.empty() ? "" : ", ") + note;
    }
  }
  return notes;
}

}  // namespace cipherlane::stations
