// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "screening.hpp"

#include <algorithm>
#include <iterator>

#include "cipherlane/roles/seen_rounds.hpp"

namespace cipherlane::roles {
namespace {

// A probe gives no result, so a culprit must not get many for little. A void sum earns one probe.
// A void probe earns three, to make up for the sound ones.
constexpr std::uint64_t kCreditForVoidProbe = 3;
constexpr std::uint64_t kMostCredit = 16;
/// Each credit makes one in this many rounds a probe, but never all of them.
constexpr std::uint64_t kRoundsForCredit = 8;

/// Each bet is fair for an honest vehicle. So its evidence gets this far with a chance of at most
/// 2^-30 for each bet and probe.
constexpr double kConclusive = 0x1p30;

template <typename Map, typename Condition>
void erase_where(Map& map, Condition condition) {
  for (auto entry = map.begin(); entry != map.end();) {
    entry = condition(entry->second) ? map.erase(entry) : std::next(entry);
  }
}

std::size_t count_in(const std::map<std::uint64_t, bool>& probe) {
  return std::count_if(probe.begin(), probe.end(), [](const auto& each) { return each.second; });
}

}  // namespace

void Screening::open(Round round) {
  if (credit_ > 0 && crowd_ > min_cohort_ &&
      random_.chance(std::min(credit_, kRoundsForCredit - 1), kRoundsForCredit)) {
    --credit_;
    probes_[round];
    if (probes_.size() > SeenRounds::kRemembered) {
      probes_.erase(probes_.begin());  // Its verdict was lost.
    }
  }
}

std::optional<DropReason> Screening::leaves_out(Round round, std::uint64_t serial, Time now) {
  if (const auto barred = barred_until_.find(serial);
      barred != barred_until_.end() && now < barred->second) {
    return Drop::kBarredReport;
  }
  const auto probe = probes_.find(round);
  if (probe == probes_.end()) {
    return std::nullopt;
  }
  // More than half of a small crowd, so that most probes make a cohort.
  const std::size_t crowd = std::max(crowd_, min_cohort_ + 1);
  const bool drawn = random_.chance(std::max(crowd, 2 * min_cohort_ + 1), 2 * crowd);
  const bool in = probe->second.try_emplace(serial, drawn).first->second;
  return in ? std::nullopt : std::optional(Drop::kProbedReport);
}

bool Screening::close(Round round, std::size_t reports) {
  const auto probe = probes_.find(round);
  if (probe == probes_.end()) {
    crowd_ = reports;
    return false;
  }
  crowd_ = probe->second.size();
  const bool partial = count_in(probe->second) < crowd_;
  if (!partial || reports < min_cohort_) {
    probes_.erase(probe);
  }
  return partial;
}

std::optional<std::uint64_t> Screening::handle_verdict(const Verdict& verdict, Time now) {
  const auto probe = probes_.extract(verdict.round);
  if (verdict.is_void) {
    credit_ = std::min(credit_ + (probe ? kCreditForVoidProbe : 1), kMostCredit);
  }
  const auto culprit = probe ? weigh(probe.mapped(), verdict.is_void, now) : std::nullopt;
  if (culprit) {
    erase_where(barred_until_, [&](Time until) { return until <= now; });
    barred_until_[*culprit] = now + kBarredFor;
    suspects_.erase(*culprit);
    credit_ = 0;
  }
  return culprit;
}

std::optional<std::uint64_t> Screening::weigh(const Probe& probe, bool is_void, Time now) {
  erase_where(suspects_, [&](const Suspect& each) { return each.probed_at + kBarredFor < now; });
  const std::size_t in = count_in(probe);
  // Those that were where a culprit would be.
  const auto suspicious = static_cast<double>(is_void ? in : probe.size() - in);
  std::optional<std::uint64_t> culprit;
  double strongest = kConclusive;
  for (const auto& [serial, was_in] : probe) {
    Suspect& suspect = suspects_[serial];
    suspect.probed_at = now;
    const double payout = was_in == is_void ? static_cast<double>(probe.size()) / suspicious : 0;
    for (std::size_t i = 0; i < kBets.size(); ++i) {
      // From 1 again after each loss, so that good behaviour cannot be saved up.
      const double stake = is_void ? kBets[i].on_void : kBets[i].on_sound;
      suspect.evidence[i] = std::max(suspect.evidence[i], 1.0) * (1 - stake + stake * payout);
      if (suspect.evidence[i] >= strongest) {
        strongest = suspect.evidence[i];
        culprit = serial;
      }
    }
  }
  return culprit;
}

}  // namespace cipherlane::roles
