// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/recording/meter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cipherlane::recording {
namespace {

/// Far above any capacity. It only bounds the memory of a round that is fed without end.
constexpr std::size_t kMaxReportsPerRound = 1U << 17;
constexpr double kNsPerMs = 1e6;

/// Unix times in nanoseconds do not fit a double, so subtract first, in a way that cannot overflow.
double ns_between(std::int64_t from, std::int64_t to) {
  const std::uint64_t span = static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  return static_cast<double>(static_cast<std::int64_t>(span));
}

template <typename First, typename... Rest>
bool same_length(const First& first, const Rest&... rest) {
  return ((first.size() == rest.size()) && ...);
}

}  // namespace

bool parallel(const records::ReportsSent& sent) {
  return same_length(sent.link, sent.sampled_ns, sent.encrypt_ns, sent.serialize_ns,
                     sent.fragment_ns, sent.packets, sent.bytes);
}

bool parallel(const records::RsuRound& closed) {
  return same_length(closed.link, closed.arrived_ns, closed.reassemble_ns, closed.deserialize_ns,
                     closed.add_ns);
}

void Jitter::add(double latency) {
  if (count_ > 0) {
    estimate_ += (std::abs(latency - last_) - estimate_) / 16;
  }
  last_ = latency;

  // Welford's update.
  ++count_;
  const double distance = latency - mean_;
  mean_ += distance / static_cast<double>(count_);
  squares_ += distance * (latency - mean_);
}

double Jitter::stddev() const {
  return count_ == 0 ? 0 : std::sqrt(squares_ / static_cast<double>(count_));
}

Meter::Meter(const std::vector<std::string>& rsus, std::size_t window) : window_(window) {
  for (const std::string& rsu : rsus) {
    rsus_.try_emplace(rsu);
  }
}

std::optional<records::RoundMetrics> Meter::add(const records::ReportsSent& sent) {
  return update(sent.rsu, sent.round, [&](Round& round) {
    const std::size_t count = std::min(sent.link.size(), kMaxReportsPerRound - round.sent.size());
    for (std::size_t i = 0; i < count; ++i) {
      round.sent.push_back({sent.link[i], sent.sampled_ns[i], sent.encrypt_ns[i],
                            sent.serialize_ns[i], sent.fragment_ns[i], sent.packets[i],
                            sent.bytes[i]});
    }
    std::sort(round.sent.begin(), round.sent.end(),
              [](const Sent& a, const Sent& b) { return a.link < b.link; });
  });
}

std::optional<records::RoundMetrics> Meter::add(const records::RsuRound& closed) {
  return update(closed.rsu, closed.round, [&](Round& round) { round.closed = closed; });
}

std::optional<records::RoundMetrics> Meter::add(const records::ZoneResults& results) {
  return update(results.rsu, results.round, [&](Round& round) { round.results = results; });
}

std::optional<records::RoundMetrics> Meter::add(const records::ClockReading& reading) {
  if (const auto found = rsus_.find(reading.rsu); reading.backhaul && found != rsus_.end()) {
    found->second.tmc_ahead_ns = reading.applied_ns;
  }
  return std::nullopt;
}

std::size_t Meter::incomplete_rounds() const {
  std::size_t total = 0;
  for (const auto& [name, rsu] : rsus_) {
    total += rsu.rounds.size();
  }
  return total;
}

template <typename Change>
std::optional<records::RoundMetrics> Meter::update(const std::string& name, std::uint64_t number,
                                                   Change change) {
  const auto found = rsus_.find(name);
  if (found == rsus_.end()) {
    return std::nullopt;
  }
  Rsu& rsu = found->second;
  Round& round = rsu.rounds[number];
  change(round);

  std::optional<records::RoundMetrics> metrics = measure(round, rsu.tmc_ahead_ns);
  if (metrics) {
    rsu.rounds.erase(number);
    rsu.jitter.add(metrics->latency_ms);
    metrics->jitter_ms = rsu.jitter.rfc3550();
    metrics->latency_stddev_ms = rsu.jitter.stddev();
  } else if (rsu.rounds.size() > window_) {
    rsu.rounds.erase(rsu.rounds.begin());
  }
  return metrics;
}

std::optional<records::RoundMetrics> Meter::measure(const Round& round, std::int64_t tmc_ahead_ns) {
  if (!round.closed || !round.results || round.closed->link.empty() ||
      round.sent.size() < round.closed->link.size()) {
    return std::nullopt;
  }
  const records::RsuRound& closed = *round.closed;

  records::RoundMetrics metrics;
  metrics.rsu = closed.rsu;
  metrics.round = closed.round;
  metrics.reports = static_cast<std::uint32_t>(closed.link.size());
  metrics.decrypt_ms = round.results->decrypt_ns / kNsPerMs;
  metrics.latency_max_ms = std::numeric_limits<double>::lowest();

  const double share = 1 / (kNsPerMs * metrics.reports);  // of a mean in ms, for one report's ns
  for (std::size_t i = 0; i < closed.link.size(); ++i) {
    const auto sent =
        std::lower_bound(round.sent.begin(), round.sent.end(), closed.link[i],
                         [](const Sent& report, std::uint32_t link) { return report.link < link; });
    if (sent == round.sent.end() || sent->link != closed.link[i]) {
      return std::nullopt;
    }
    const double until_arrival = ns_between(sent->sampled_ns, closed.arrived_ns[i]);
    const double latency = ns_between(sent->sampled_ns, round.results->decrypted_ns) -
                           static_cast<double>(tmc_ahead_ns);
    metrics.fragments += sent->packets;
    metrics.bytes += sent->bytes;
    metrics.encrypt_ms += share * sent->encrypt_ns;
    metrics.serialize_ms += share * sent->serialize_ns;
    metrics.fragment_ms += share * sent->fragment_ns;
    metrics.transit_ms += share * (until_arrival - sent->encrypt_ns - sent->serialize_ns);
    metrics.reassemble_ms += share * closed.reassemble_ns[i];
    metrics.deserialize_ms += share * closed.deserialize_ns[i];
    metrics.add_ms += share * closed.add_ns[i];
    metrics.latency_ms += share * latency;
    metrics.latency_max_ms = std::max(metrics.latency_max_ms, latency / kNsPerMs);
  }
  return metrics;
}

}  // namespace cipherlane::recording
