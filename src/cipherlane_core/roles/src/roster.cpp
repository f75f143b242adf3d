// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "roster.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "cipherlane/base/error.hpp"

namespace cipherlane::roles {
namespace {

/// A link's timer can mean a millisecond's work. Between batches, a round that is due goes first.
constexpr int kAlarmsAtOnce = 2;

void erase(std::vector<Visit*>& visits, const Visit& visit) {
  visits.erase(std::find(visits.begin(), visits.end(), &visit));
}

}  // namespace

Visit::Visit(Garage& garage, Car& its_car, std::size_t its_site, std::uint32_t its_number,
             std::uint64_t serial, Time now)
    : car(its_car),
      site(its_site),
      number(its_number),
      track(garage.config.reporting),
      wanted_at(now),
      gate(garage.port, site, garage.config.sites[site].name, session::kEveryPeer - serial, now) {}

Roster::Roster(Garage& garage, std::vector<pq::Identity> pseudonyms,
               const std::set<std::uint64_t>& shown, IssuePseudonym issue, Announce announce)
    : garage_(garage),
      issue_(std::move(issue)),
      announce_(std::move(announce)),
      approaches_(garage.config.sites.size()) {
  std::map<std::string_view, Approach*> by_name;
  for (std::size_t site = 0; site < approaches_.size(); ++site) {
    by_name[garage.config.sites[site].name] = &approaches_[site];
  }
  const auto unused = [&](const pq::Identity& each) {
    return shown.count(each.certificate.serial) == 0;
  };
  const auto used = std::stable_partition(pseudonyms.begin(), pseudonyms.end(), unused);
  if (issue_) {
    pseudonyms.erase(used, pseudonyms.end());
  }
  for (pq::Identity& pseudonym : pseudonyms) {
    if (const auto found = by_name.find(pseudonym.certificate.subject); found != by_name.end()) {
      found->second->unused_pseudonyms += unused(pseudonym) ? 1 : 0;
      found->second->pseudonyms.push_back(std::move(pseudonym));
    }
  }
}

Car& Roster::car(const std::string& name) {
  const auto [entry, is_new] = cars_.try_emplace(name);
  if (is_new) {
    entry->second.name = entry->first;
  }
  return entry->second;
}

const std::vector<Car*>& Roster::cars_of(std::vector<std::string> names) {
  std::vector<Car*> cars(names.size());
  for (std::size_t i = 0, guess = 0; i < names.size(); ++i, ++guess) {
    if (guess < last_cars_.size() && last_names_[guess] == names[i]) {
      cars[i] = last_cars_[guess];
    } else {
      cars[i] = &car(names[i]);
      guess = cars[i]->place;
    }
    cars[i]->place = i;
  }
  last_names_ = std::move(names);
  return last_cars_ = std::move(cars);
}

void Roster::forget_cars(Time now) {
  for (auto entry = cars_.begin(); entry != cars_.end();) {
    if (Car& car = entry->second; car.present_until < now && car.visits.empty()) {
      garage_.output.moved(entry->first, std::nullopt);
      if (car.place < last_cars_.size() && last_cars_[car.place] == &car) {
        last_cars_.clear();
      }
      entry = cars_.erase(entry);
    } else {
      ++entry;
    }
  }
}

Visit& Roster::start_visit(Car& car, std::size_t site, Time now) {
  auto number = static_cast<std::uint32_t>(visits_.size());
  if (!free_numbers_.empty()) {
    number = free_numbers_.back();
    free_numbers_.pop_back();
  }
  Visit& visit =
      visits_.try_emplace(number, garage_, car, site, number, visits_made_++, now).first->second;
  approaches_[site].visits.push_back(&visit);
  car.visits.push_back(&visit);
  return visit;
}

void Roster::join(Visit& visit, Time now) {
  visit.joining = true;
  wake(visit);
  visit.gate.want(garage_.port.tuning.request, now, /*beacon=*/true,
                  visit.appeared_in == kNoRound ? 0 : visit.appeared_in);
  settle(visit, now);
}

void Roster::leave(Visit& visit, Round round, Time now) {
  wake(visit);
  visit.gone_at = visit.reporter ? visit.reporter->leave(round, now) : now;
  settle(visit, now);
}

void Roster::settle(Visit& visit, Time now) {
  if (visit.wants_seat && visit.reporter && visit.reporter->unannounced() &&
      visit.gone_at == kNever) {
    announce_(visit, now);
  }
  if (visit.link != visit.gate.link_id()) {
    unlist(visit);
    // If another vehicle drew the same id, this attempt hears nothing and the next draws again.
    if (approaches_[visit.site].by_link.emplace(visit.gate.link_id(), &visit).second) {
      visit.link = visit.gate.link_id();
    }
  }
  alarms_.set(visit.number, visit.armed,
              std::min({visit.gone_at, visit.gate.next_deadline(),
                        visit.reporter ? visit.reporter->next_deadline() : kNever}));
}

void Roster::handle_packet(std::size_t site, ByteView packet, Time now,
                           std::optional<std::string_view> heard_by) {
  const auto header = garage_.port.admit(packet);
  if (!header) {
    return;
  }
  const Approach& approach = approaches_.at(site);
  if (header->link_id != link::kEveryLink) {
    const auto found = approach.by_link.find(header->link_id);
    if (found == approach.by_link.end()) {
      garage_.drops.count(session::Drop::kUnknownLink);
    } else {
      hand_over(*found->second, *header, packet, now);
    }
    return;
  }
  const auto car = heard_by ? cars_.find(std::string(*heard_by)) : cars_.end();
  if (heard_by && car == cars_.end()) {
    return;
  }
  const auto offer = [&](Visit& visit) {
    const bool wanted = header->kind == link::Kind::kOpen
                            ? visit.gate.listens()
                            : visit.reporter && visit.reporter->connected();
    if (wanted && visit.site == site && (heard_by || garage_.output.hears(site, visit.car.name))) {
      hand_over(visit, *header, packet, now);
    }
  };
  if (header->kind == link::Kind::kSealed && !heard_by) {
    each_visit(approach.visits, 0, session::Dialer::Path::kBroadcasts, offer);
    return;
  }
  for (Visit* visit : heard_by ? car->second.visits : approach.visits) {
    offer(*visit);
  }
}

void Roster::hand_over(Visit& visit, const link::Header& header, ByteView packet, Time now) {
  wake(visit);
  if (header.kind == link::Kind::kOpen && visit.gate.handle_open(packet, now)) {
    // A beacon or a call.
  } else if (visit.reporter) {
    visit.reporter->handle_packet(header, packet, now);
  } else {
    garage_.drops.count(session::Drop::kUnknownLink);
  }
  settle(visit, now);
}

void Roster::handle_trust(Time now) {
  for (auto& [number, visit] : visits_) {
    if (visit.reporter) {
      wake(visit);
      visit.reporter->handle_trust(now);
      settle(visit, now);
    }
  }
}

void Roster::handle_alarms(Time now) {
  for (int i = 0; i < kAlarmsAtOnce; ++i) {
    Visit* visit = alarms_.pop(visits_, now);
    if (visit == nullptr) {
      break;
    }
    if (now >= visit->gone_at) {
      end(*visit);
    } else {
      serve(*visit, now);
    }
  }
}

void Roster::serve(Visit& visit, Time now) {
  wake(visit);
  if (visit.gate.take_turn(now) && visit.gone_at == kNever) {
    // No sooner, as a vehicle that never gets a turn needs no pseudonym.
    if (!visit.reporter) {
      pq::Identity pseudonym = take_pseudonym(visit.site);
      if (!issue_) {
        visit.pseudonym = pseudonym;
      }
      visit.reporter.emplace(garage_, visit.site, visit.car.name, std::move(pseudonym),
                             approaches_[visit.site].clock, visit.gate, visit.car.keys, now);
    }
    visit.reporter->take_turn(now);
  }
  visit.gate.handle_timeout(now);
  if (visit.reporter) {
    visit.reporter->handle_timeout(now);
  }
  settle(visit, now);
}

Counters Roster::counters() const {
  Counters counters = {{"pseudonyms_reused", pseudonyms_reused_},
                       {"vehicles", 0},
                       {"waiting_to_join", 0},
                       {"links", 0}};
  // Where a packet may be lost, only a seat shows that the RSU waits for the vehicle's reports.
  const bool reports_unseated =
      garage_.port.tuning.air.transparent && garage_.slots.unseated_reports;
  for (const auto& [number, visit] : visits_) {
    if (visit.joining && visit.gone_at == kNever) {
      ++counters["vehicles"];
      const auto& reporter = visit.reporter;
      counters["links"] += reporter && reporter->connected() ? 1 : 0;
      const bool needs_seat = visit.wants_seat && !reports_unseated;
      const bool joined = reporter && reporter->ready() && (reporter->seated() || !needs_seat);
      counters["waiting_to_join"] += joined ? 0 : 1;
    }
  }
  return counters;
}

pq::Identity Roster::take_pseudonym(std::size_t site) {
  Approach& approach = approaches_[site];
  const std::string& rsu = garage_.config.sites[site].name;
  if (approach.pseudonyms.empty() && issue_) {
    return issue_(rsu);
  }
  if (approach.pseudonyms.empty()) {
    throw ConfigError("keys.dir has too few pseudonyms for RSU '" + rsu + "', where " +
                      std::to_string(approach.visits.size()) +
                      " vehicles need one at once; make the keys again with more keys.pseudonyms");
  }
  if (approach.unused_pseudonyms > 0) {
    --approach.unused_pseudonyms;
    garage_.output.showing(approach.pseudonyms.front().certificate.serial);
  } else {
    ++pseudonyms_reused_;
  }
  pq::Identity pseudonym = std::move(approach.pseudonyms.front());
  approach.pseudonyms.pop_front();
  return pseudonym;
}

void Roster::unlist(Visit& visit) {
  if (visit.link) {
    approaches_[visit.site].by_link.erase(*visit.link);
    visit.link.reset();
  }
}

void Roster::end(Visit& visit) {
  Approach& approach = approaches_[visit.site];
  if (visit.pseudonym) {
    approach.pseudonyms.push_back(std::move(*visit.pseudonym));
  }
  unlist(visit);
  erase(approach.visits, visit);
  erase(visit.car.visits, visit);
  free_numbers_.push_back(visit.number);
  visits_.erase(free_numbers_.back());
}

}  // namespace cipherlane::roles
