// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "scribe.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using Step = session::LinkEvent::Step;

constexpr Duration kStatusInterval = 500ms;
constexpr Duration kWarningInterval = 30s;
constexpr Duration kLargestStepBack = 5s;
/// Frames come at most 120 s ahead, at 100 Hz.
constexpr std::uint64_t kClocksKept = 16384;

static_assert(kEveryPeer == session::kEveryPeer);
static_assert(static_cast<int>(Step::kEstablished) == records::LinkEvent::ESTABLISHED &&
              static_cast<int>(Step::kResumed) == records::LinkEvent::RESUMED &&
              static_cast<int>(Step::kFailed) == records::LinkEvent::FAILED &&
              static_cast<int>(Step::kLost) == records::LinkEvent::LOST &&
              static_cast<int>(Step::kJoined) == records::LinkEvent::JOINED &&
              static_cast<int>(Step::kLeft) == records::LinkEvent::LEFT &&
              static_cast<int>(Step::kAbandoned) == records::LinkEvent::ABANDONED);

std::vector<records::Counter> to_records(const session::Counters& counters) {
  std::vector<records::Counter> entries;
  for (const auto& [name, value] : counters) {
    entries.push_back({std::string(name), value});
  }
  return entries;
}

}  // namespace

Scribe::Scribe(const Settings& settings, Host& host, std::string role, std::string name)
    : host_(host),
      roles_(settings.roles),
      config_(roles_->config),
      role_(std::move(role)),
      name_(std::move(name)),
      records_truth_(settings.record_truth),
      status_due_(host.now()) {}

void Scribe::send(session::Hop hop, std::uint64_t peer, ByteView packet) {
  host_.send({hop == session::Hop::kAir ? Medium::kAir : Medium::kBackhaul, peer}, packet);
}

void Scribe::link_event(const session::LinkEvent& event) {
  records::LinkEvent entry;
  entry.event = static_cast<std::uint8_t>(event.step);
  entry.time_ns = to_ns(host_.now());
  entry.rsu = event.rsu;
  entry.dialer = event.dialer;
  entry.backhaul = event.hop == session::Hop::kBackhaul;
  entry.link = event.link;
  entry.duration_ns = event.duration.count();
  entry.bytes = event.traffic.bytes;
  entry.packets = event.traffic.packets;
  entry.retries = event.retries;
  entry.outage_ns = event.outage.count();
  if (event.times != nullptr) {
    const WorkTimes& times = *event.times;
    entry.kem_keygen_ns = to_u32_ns(times[Work::kKemKeygen]);
    entry.encapsulate_ns = to_u32_ns(times[Work::kEncapsulate]);
    entry.decapsulate_ns = to_u32_ns(times[Work::kDecapsulate]);
    entry.derive_keys_ns = to_u32_ns(times[Work::kDeriveKeys]);
    entry.sign_ns = to_u32_ns(times[Work::kSign]);
    entry.verify_ns = to_u32_ns(times[Work::kVerify]);
  }
  record(entry);
}

void Scribe::clock_read(const session::ClockReading& reading) {
  record(records::ClockReading{name_, std::string(reading.rsu),
                               reading.hop == session::Hop::kBackhaul, reading.link,
                               to_ns(reading.sent), to_ns(reading.remote), to_ns(reading.received),
                               reading.applied.count()});
}

void Scribe::warn(std::string_view subject, std::string_view text) {
  const Time now = host_.now();
  const auto last = warned_at_.find(subject);
  if (last == warned_at_.end() || now >= last->second + kWarningInterval) {
    warned_at_[std::string(subject)] = now;
    host_.log(Level::kWarning, text);
  }
}

double Scribe::equipped_share() const { return roles_->equipped_share; }

std::optional<records::TrafficClock> Scribe::note_clock(std::string_view topic, ByteView cdr) {
  const auto clock = topic == records::TrafficClock::kTopic
                         ? records::from_cdr<records::TrafficClock>(cdr)
                         : std::nullopt;
  if (clock) {
    note_clock(*clock);
  }
  return clock;
}

void Scribe::note_clock(const records::TrafficClock& clock) {
  clocks_[clock.round % kClocksKept] = clock;
}

double Scribe::traffic_time_s(std::uint64_t round) const {
  const auto found = clocks_.find(round % kClocksKept);
  return found != clocks_.end() && found->second.round == round ? found->second.time_s : NAN;
}

records::Header Scribe::header_of(std::uint64_t round, double time_s) {
  return records::header_at(host_.stamp(config_.reporting.start_of(round), time_s));
}

Time Scribe::status_due() const {
  const Time now = host_.now();
  return status_due_ > now + kStatusInterval + kLargestStepBack ? now : status_due_;
}

void Scribe::record_status(bool ready, const session::Counters& counters, const Drops& role_drops) {
  if (const Duration step = status_due_ - kStatusInterval - host_.now(); step > kLargestStepBack) {
    status_due_ = host_.now();
    throw std::runtime_error("the clock was set back by " + std::to_string(step / 1s) +
                             " s; start " + name_ + " again");
  }
  session::Counters dropped;
  for (const Drops* each : {&role_drops, &std::as_const(drops_)}) {
    for (const auto& [name, value] : each->all()) {
      dropped[name] += value;
    }
  }
  record(records::RoleStatus{role_, name_, ready, to_records(counters), to_records(dropped)});
  status_due_ = host_.now() + kStatusInterval;
}

std::uint32_t to_u32_ns(Duration span) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(span.count(), 0, UINT32_MAX));
}

}  // namespace cipherlane::stations
