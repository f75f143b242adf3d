// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cipherlane/recording/recorder.hpp"
#include "cipherlane/stations/settings.hpp"
#include "cipherlane/stations/station.hpp"
#include "cipherlane/test_support/bags.hpp"
#include "cipherlane/test_support/files.hpp"

namespace cipherlane::test_support {

/// Two RSUs at 10 Hz on loopback, where every kind of work takes 1 ms.
inline stations::Settings two_rsus() {
  stations::Settings settings;
  settings.period = std::chrono::milliseconds(100);
  settings.deadline = std::chrono::milliseconds(80);
  settings.join_ahead = std::chrono::seconds(1);
  settings.rsus = {{"North St", "north"}, {"South St", "south"}};
  using stations::Medium;
  using stations::Role;
  const stations::Address here{"127.0.0.1", 0};
  settings.stations = {
      {"tmc", Role::kTmc, "tmc", {{Medium::kBackhaul, "tmc", here}}},
      {"North St", Role::kRsu, "rsu", {{Medium::kAir, "rsu/north", here}}, {0}},
      {"South St", Role::kRsu, "rsu", {{Medium::kAir, "rsu/south", here}}, {0}},
      {"fleet", Role::kFleet, "fleet", {}, {1, 2}, {std::string(records::TrafficFrame::kTopic)}}};
  for (const records::Topic& topic : records::kTopics) {
    settings.topics.push_back(topic.name);
  }
  settings.record_truth = true;
  settings.mtu = 1400;
  settings.burst_packets = 128;
  for (const std::string_view work : kWorkNames) {
    settings.costs.emplace(work, std::chrono::milliseconds(1));
  }
  return settings;
}

/// What a `ScriptedStation` does. The deadline is cleared before `on_timeout` is called.
struct Script {
  std::function<void(stations::Route, ByteView)> on_packet = [](stations::Route, ByteView) {};
  std::function<void(ByteView)> on_frame = [](ByteView) {};
  std::function<void()> on_timeout = [] {};
  std::function<bool(Time)> on_look_ahead = [](Time) { return false; };
  std::function<void()> on_finish = [] {};
  Time deadline = kNever;
};

class ScriptedStation final : public stations::FleetStation {
 public:
  explicit ScriptedStation(Script& script) : script_(script) {}

  void handle_packet(stations::Route route, ByteView packet) override {
    script_.on_packet(route, packet);
  }
  void handle_timeout() override {
    script_.deadline = kNever;
    script_.on_timeout();
  }
  Time next_deadline() const override { return script_.deadline; }
  bool look_ahead(Time horizon) override { return script_.on_look_ahead(horizon); }
  void finish() override { script_.on_finish(); }
  void handle_frame(ByteView cdr) override { script_.on_frame(cdr); }
  void handle_sample(std::string_view /*vehicle*/, const stations::Sample& /*sample*/) override {}

 private:
  Script& script_;
};

/// Throws if something is appended to a topic that was not created.
struct MemoryBag final : recording::BagSink {
  void create_topic(const records::Topic& topic) override { topics[topic.name]; }
  void append(std::string_view topic, Time time, ByteView cdr) override {
    (*this)[topic].push_back({time, cdr.to_bytes()});
  }
  std::vector<Stored>& operator[](std::string_view topic) { return topics.at(std::string(topic)); }

  std::map<std::string, std::vector<Stored>> topics;
};

}  // namespace cipherlane::test_support
