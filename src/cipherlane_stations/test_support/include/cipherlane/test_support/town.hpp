// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "cipherlane/stations/factory.hpp"

namespace cipherlane::test_support {

/// The stations of a scenario with one RSU and no guest. Packets arrive at once.
class Town final : private stations::Host {
 public:
  explicit Town(const stations::Settings& settings) : settings_(settings) {
    for (const stations::StationSettings& each : settings.stations) {
      stations_.push_back(make_station(settings, each, *this));
    }
  }

  Time now() override { return now_; }
  stations::FleetStation& fleet() {
    return dynamic_cast<stations::FleetStation&>(*stations_[at_work_ = stations_.size() - 1]);
  }

  /// Gives a record to the stations that read its topic.
  void hand(std::string_view topic, ByteView cdr) {
    for (std::size_t i = 0; i < stations_.size(); ++i) {
      const std::vector<std::string>& reads = settings_.stations[i].reads;
      if (std::count(reads.begin(), reads.end(), topic) > 0) {
        stations_[at_work_ = i]->handle_record(topic, cdr);
      }
    }
  }

  void run_for(Duration span) {
    for (const Time end = now_ + span;;) {
      for (; !in_flight_.empty(); in_flight_.pop_front()) {
        const auto& [to, route, packet] = in_flight_.front();
        stations_[at_work_ = to]->handle_packet(route, packet);
      }
      const auto next = std::min_element(stations_.begin(), stations_.end(), [](auto& a, auto& b) {
        return a->next_deadline() < b->next_deadline();
      });
      now_ = std::clamp((*next)->next_deadline(), now_, end);
      if ((*next)->next_deadline() > end) {
        return;
      }
      at_work_ = next - stations_.begin();
      (*next)->handle_timeout();
    }
  }

  template <typename Record>
  std::vector<Record> recorded() {
    std::vector<Record> all;
    for (const Bytes& cdr : records_[std::string(Record::kTopic)]) {
      all.push_back(records::from_cdr<Record>(cdr).value());
    }
    return all;
  }

  std::string logged;

 private:
  /// A listener's peers are the numbers of the stations that dial it.
  void send(stations::Route route, ByteView packet) override {
    const stations::StationSettings& from = settings_.stations[at_work_];
    const bool answer = from.listens && from.listens->medium == route.medium;
    const std::size_t dialer = std::min<std::uint64_t>(route.peer, stations_.size() - 1);
    in_flight_.emplace_back(answer ? dialer : from.dials.at(route.peer),
                            stations::Route{route.medium, answer ? 0 : at_work_},
                            packet.to_bytes());
  }
  void record(std::string_view topic, ByteView cdr) override {
    records_[std::string(topic)].push_back(cdr.to_bytes());
  }
  void log(stations::Level /*level*/, std::string_view text) override { logged += text; }
  Stopwatch& stopwatch() override { return untimed_; }

  const stations::Settings& settings_;
  Time now_{std::chrono::seconds(1'000'000)};
  Stopwatch untimed_;
  std::size_t at_work_ = 0;
  std::deque<std::tuple<std::size_t, stations::Route, Bytes>> in_flight_;
  std::map<std::string, std::vector<Bytes>> records_;
  std::vector<std::unique_ptr<stations::Station>> stations_;
};

}  // namespace cipherlane::test_support
