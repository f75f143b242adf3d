// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "ns3_radio.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

#include "cipherlane/base/error.hpp"
#include "coprocess.hpp"

namespace cipherlane::stations {
namespace {

using namespace std::chrono_literals;
using radio::Direction;
using radio::Drop;
using radio::Position;

constexpr const char* kProgram = "cipherlane_ns3";
constexpr const char* kGreeting = "cipherlane_ns3 2";
constexpr const char* kAdvice =
    "`./cipherlane setup --ns3` builds it on x86-64, and `link.radio: sidelink` needs no ns-3";

/// A vehicle this far beyond every RSU's range disturbs nobody there, so ns-3 is spared it.
constexpr double kMarginM = 1000;
/// A packet that has not arrived this long after the end of its lifetime is lost.
constexpr Duration kLongestFlight = 500ms;
/// A vehicle that was never placed stays beside its RSU for this long after its last packet.
constexpr Duration kVisit = 5s;
/// How often a host in real time is to call `advance` while a packet is in the air.
constexpr Duration kStep = 1ms;

std::vector<std::string> command(const Ns3Config& config, const std::vector<radio::Site>& sites) {
  std::vector<std::string> words = {kProgram, "seed=" + std::to_string(sites.at(0).seed)};
  words.insert(words.end(), config.arguments.begin(), config.arguments.end());
  return words;
}

bool within(Position at, const radio::Site& site, double margin_m) {
  return std::hypot(at.x - site.position.x, at.y - site.position.y) <= site.range_m + margin_m;
}

/// ns-3 learns each packet's size, and says who hears it when. The bytes wait here.
class Ns3Radio final : public radio::Radio {
 public:
  Ns3Radio(const Ns3Config& config, const std::vector<radio::Site>& sites)
      : Radio(sites.size()),
        config_(config),
        sites_(sites),
        busy_(sites.size()),
        program_(command(config, sites), kAdvice) {
    if (const std::string line = read_line(); line != kGreeting) {
      throw ConfigError(std::string(kProgram) + " began with '" + line + "' and not '" + kGreeting +
                        "'; " + kAdvice);
    }
    commands_.precision(12);
    for (std::size_t rsu = 0; rsu < sites.size(); ++rsu) {
      tell("rsu", rsu_name(rsu), sites[rsu].position.x, sites[rsu].position.y, sites[rsu].range_m);
    }
  }

  void place(std::uint64_t vehicle, Position position, Time now) override {
    const auto near = [&](const radio::Site& site) { return within(position, site, kMarginM); };
    visitors_.erase(vehicle);
    if (std::any_of(sites_.begin(), sites_.end(), near)) {
      tell("place", clock(now), vehicle, position.x, position.y, true);
      far_.erase(vehicle);
      near_[vehicle] = position;
    } else if (far_.count(vehicle) == 0) {
      remove(vehicle, now);
      far_.insert(vehicle);
    }
  }

  void remove(std::uint64_t vehicle, Time now) override {
    tell("remove", clock(now), vehicle);
    near_.erase(vehicle);
    far_.erase(vehicle);
    visitors_.erase(vehicle);
  }

  void send(const radio::Packet& packet, Time now) override {
    if (packet.bytes.size() > config_.mtu) {
      drop(packet, Drop::kOverMtu);
      return;
    }
    const std::int64_t ns = clock(now);
    const radio::Site& site = sites_.at(packet.rsu);
    Flight& flight = flights_[++last_id_];
    flight = {packet, packet.bytes.to_bytes(), now + config_.lifetime + kLongestFlight, {}};
    flight.packet.bytes = flight.bytes;
    last_end_ = std::max(last_end_, flight.end);

    std::string from = rsu_name(packet.rsu);
    std::string to = std::to_string(packet.vehicle);
    if (packet.direction == Direction::kUplink) {
      std::swap(from, to);
      if (near_.count(packet.vehicle) == 0 && far_.count(packet.vehicle) == 0) {
        // This is not put off until `now`, or it could undo a `place` that comes in between.
        tell("place", clock(reached_), from, site.position.x, site.position.y, false);
        visitors_[packet.vehicle] = now + kVisit;
      }
      flight.awaited = {packet.vehicle};
    } else if (packet.vehicle == radio::kEveryVehicle) {
      to = "*";
      for (const auto& [vehicle, at] : near_) {
        if (within(at, site, 0)) {
          flight.awaited.insert(vehicle);
        }
      }
    } else {
      flight.awaited = {packet.vehicle};
    }
    tell("send", ns, last_id_, from, to, packet.bytes.size());
  }

  bool advance(Time until) override {
    // While nothing can arrive, ns-3 is left behind. It catches up with the next packet.
    while (!flights_.empty() && reached_ < until) {
      tell("advance", clock(std::min(until, last_end_)));
      program_.write(commands_.str());
      commands_.str("");
      const bool delivered = read_answer();
      forget_the_past();
      if (delivered) {
        return true;
      }
    }
    if (until != kNever) {
      const Duration since_origin(clock(until));
      reached_ = origin_ + since_origin;
      forget_the_past();
    }
    return false;
  }

  Time next_deadline(std::size_t rsu) const override {
    return std::min(Radio::next_deadline(rsu), flights_.empty() ? kNever : reached_ + kStep);
  }

  /// As far as ns-3 has run, which it does only while a packet is under way.
  Duration busy(std::size_t rsu) const override { return busy_.at(rsu); }

 private:
  struct Flight {
    radio::Packet packet;
    Bytes bytes;
    Time end;
    std::set<std::uint64_t> awaited;  ///< The vehicles whose packet is lost unless it comes.
  };

  static std::string rsu_name(std::size_t rsu) { return "rsu" + std::to_string(rsu); }

  bool read_rsu(std::istream& line, std::size_t& rsu) const {
    return line.ignore(std::strlen(" rsu")) >> rsu && rsu < sites_.size();
  }

  /// ns-3's time, which starts with the first call and cannot go back.
  std::int64_t clock(Time time) {
    if (origin_ == kNever) {
      origin_ = reached_ = time;
    }
    return (std::max(time, reached_) - origin_).count();
  }

  template <typename... Fields>
  void tell(const char* command, const Fields&... fields) {
    commands_ << command;
    ((commands_ << ' ' << fields), ...);
    commands_ << '\n';
  }

  std::string read_line() {
    std::string line = program_.read_line();
    if (const std::string_view error = "error "; line.rfind(error, 0) == 0) {
      throw std::runtime_error(std::string(kProgram) + ": " + line.substr(error.size()));
    }
    return line;
  }

  /// Gives whether anything arrived.
  bool read_answer() {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> heard;
    while (true) {
      const std::string text = read_line();
      std::istringstream line(text);
      std::string word;
      std::uint64_t number = 0;
      if (!(line >> word >> number)) {
        word.clear();
      }
      if (word == "at") {
        reached_ = std::max(reached_, origin_ + Duration(number));
        break;
      }
      if (word == "heard") {
        std::uint64_t vehicle = 0;  // Only a broadcast needs it, and no RSU hears one.
        line >> vehicle;
        heard.emplace_back(number, vehicle);
      } else if (std::size_t rsu = 0; word == "busy" && read_rsu(line, rsu)) {
        busy_[rsu] = Duration(number);
      } else if (word == "full" || word == "stale") {
        give_up(number, word == "full" ? Drop::kQueueFull : Drop::kStale);
      } else {
        throw std::runtime_error(std::string(kProgram) + " answered '" + text + "'");
      }
    }
    bool delivered = false;
    for (const auto& [id, vehicle] : heard) {
      delivered |= arrive(id, vehicle);
    }
    return delivered;
  }

  void give_up(std::uint64_t id, DropReason reason) {
    if (const auto flight = flights_.extract(id)) {
      drop(flight.mapped().packet, reason);
    }
  }

  bool arrive(std::uint64_t id, std::uint64_t vehicle) {
    const auto found = flights_.find(id);
    if (found == flights_.end()) {
      return false;  // It has been counted as lost.
    }
    radio::Packet packet = found->second.packet;
    if (packet.direction == Direction::kDownlink && packet.vehicle == radio::kEveryVehicle) {
      packet.vehicle = vehicle;
      deliver(packet, reached_);
      found->second.awaited.erase(vehicle);
    } else {
      deliver(packet, reached_);
      flights_.erase(found);
    }
    return true;
  }

  void forget_the_past() {
    for (; !flights_.empty() && flights_.begin()->second.end <= reached_;
         flights_.erase(flights_.begin())) {
      const Flight& flight = flights_.begin()->second;
      for (std::size_t i = 0; i < flight.awaited.size(); ++i) {
        drop(flight.packet, Drop::kLost);
      }
    }
    for (auto visitor = visitors_.begin(); visitor != visitors_.end();) {
      const auto [vehicle, end] = *visitor++;
      if (end <= reached_) {
        remove(vehicle, reached_);
      }
    }
  }

  Ns3Config config_;
  std::vector<radio::Site> sites_;
  std::vector<Duration> busy_;
  Coprocess program_;
  std::ostringstream commands_;  ///< They go out with the next `advance`.
  Time origin_ = kNever;
  Time reached_;  ///< Where `advance` stopped.
  std::map<std::uint64_t, Position> near_;
  std::set<std::uint64_t> far_;
  std::map<std::uint64_t, Time> visitors_;  ///< Each with the time when it leaves.
  std::map<std::uint64_t, Flight> flights_;
  std::uint64_t last_id_ = 0;
  Time last_end_;
};

}  // namespace

std::unique_ptr<radio::Radio> start_ns3(const Ns3Config& config,
                                        const std::vector<radio::Site>& sites) {
  return std::make_unique<Ns3Radio>(config, sites);
}

}  // namespace cipherlane::stations
