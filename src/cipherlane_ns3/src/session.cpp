// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only

#include "session.hpp"

#include <ns3/random-variable-stream.h>
#include <ns3/rng-seed-manager.h>
#include <ns3/simulator.h>

#include <istream>
#include <map>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>

#include "network.hpp"

namespace adapter {
namespace {

/// With its headers, it fills an 802.11 frame.
constexpr std::uint32_t kLargestPayload = 2268;
/// A period of background traffic varies by this share, so that two vehicles drift apart.
constexpr double kBackgroundJitter = 0.05;

/// The time that a signal takes for 1.2 km.
constexpr int kFlightUs = 4;

/// Reads the rest of a line.
template <typename... Fields>
void read(std::istream& line, Fields&... fields) {
  if (std::string more; !(line >> ... >> fields) || line >> more) {
    throw std::invalid_argument("has the wrong fields");
  }
}

/// Turns each command into an event, and runs the events when it is asked to advance.
class Session final : private Listener {
 public:
  Session(const Settings& settings, std::ostream& output)
      : output_(output),
        background_hz_(settings.number("background_hz", 0.0, 1e4)),
        background_bytes_(settings.number<std::uint32_t>("background_bytes", 0, kLargestPayload)) {
    const std::string& radio = settings.text("radio");
    if (radio != "80211p" && radio != "lte") {
      throw std::invalid_argument("radio=" + radio + " must be 80211p or lte");
    }
    network_ = (radio == "lte" ? make_lte : make_wifi)(settings, *this);
  }

  void obey(std::istream& line) {
    std::string command;
    std::string name;
    std::int64_t ns = 0;
    Point at;
    line >> command;
    if (command == "rsu") {
      double range_m = 0;
      read(line, name, at.x, at.y, range_m);
      add_rsu(name, at, range_m);
    } else if (command == "place") {
      bool background = false;
      read(line, ns, name, at.x, at.y, background);
      schedule(ns, [=, this] { place(name, at, background); });
    } else if (command == "remove") {
      read(line, ns, name);
      schedule(ns, [=, this] { remove(name); });
    } else if (command == "send") {
      std::uint64_t id = 0;
      std::string to;
      std::uint32_t bytes = 0;
      read(line, ns, id, name, to, bytes);
      if (bytes > kLargestPayload) {
        throw std::invalid_argument("has more than " + std::to_string(kLargestPayload) + " bytes");
      }
      schedule(ns, [=, this] { send(id, name, to, bytes); });
    } else if (command == "advance") {
      read(line, ns);
      const ns3::EventId end = schedule(ns, [] { ns3::Simulator::Stop(); });
      ns3::Simulator::Run();
      ns3::Simulator::Remove(end);
      stop_.Cancel();
      report_busy();
      output_ << "at " << ns3::Simulator::Now().GetNanoSeconds() << '\n' << std::flush;
    } else {
      throw std::invalid_argument("is not a command");
    }
  }

 private:
  struct Member {
    std::string name;
    bool is_rsu = false;
    ns3::EventId next_background;
  };

  template <typename Action>
  ns3::EventId schedule(std::int64_t ns, Action action) {
    if (ns < ns3::Simulator::Now().GetNanoSeconds()) {
      throw std::invalid_argument("has a time that has passed");
    }
    started_ = true;
    return ns3::Simulator::Schedule(ns3::NanoSeconds(ns) - ns3::Simulator::Now(),
                                    std::move(action));
  }

  Party party_of(const std::string& name) const {
    const auto found = parties_.find(name);
    return found == parties_.end() ? kNobody : found->second;
  }

  Party admit(const std::string& name, bool is_rsu) {
    members_[++last_party_] = {name, is_rsu, {}};
    return parties_[name] = last_party_;
  }

  void add_rsu(const std::string& name, Point at, double range_m) {
    if (started_ || parties_.contains(name)) {
      throw std::invalid_argument("must come before other commands, and have a name of its own");
    }
    const Party rsu = admit(name, true);
    network_->add_rsu(rsu, at, range_m);
    reported_busy_[rsu] = {};
  }

  void report_busy() {
    for (auto& [rsu, reported] : reported_busy_) {
      if (const ns3::Time busy = network_->busy(rsu); busy != reported) {
        output_ << "busy " << busy.GetNanoSeconds() << ' ' << members_.at(rsu).name << '\n';
        reported = busy;
      }
    }
  }

  Member& vehicle(Party party) {
    Member& member = members_.at(party);
    if (member.is_rsu) {
      throw std::runtime_error(member.name + " is an RSU, which cannot be moved or removed");
    }
    return member;
  }

  void place(const std::string& name, Point at, bool background) {
    const Party party = parties_.contains(name) ? party_of(name) : admit(name, false);
    ns3::EventId& next = vehicle(party).next_background;
    network_->place(party, at);
    if (!background) {
      next.Cancel();
    } else if (background_hz_ > 0 && !next.IsPending()) {
      plan_background(party, uniform_->GetValue());
    }
  }

  void plan_background(Party party, double periods) {
    members_.at(party).next_background =
        ns3::Simulator::Schedule(ns3::Seconds(periods / background_hz_), [this, party] {
          network_->send(party, {}, background_bytes_);
          plan_background(party, uniform_->GetValue(1 - kBackgroundJitter, 1 + kBackgroundJitter));
        });
  }

  void remove(const std::string& name) {
    if (const Party party = party_of(name); party != kNobody) {
      vehicle(party).next_background.Cancel();
      network_->remove(party);
      members_.erase(party);
      parties_.erase(name);
    }
  }

  void send(std::uint64_t id, const std::string& from, const std::string& to, std::uint32_t bytes) {
    if (const Party sender = party_of(from); sender != kNobody) {
      network_->send(sender, {id, to == "*" ? kEveryVehicle : party_of(to)}, bytes);
    }
  }

  void heard(Label label, Party receiver) override {
    const auto member = members_.find(receiver);
    if (member != members_.end() &&
        (label.to == kEveryVehicle ? !member->second.is_rsu : label.to == receiver)) {
      output_ << "heard " << label.id << ' ' << member->second.name << '\n';
      // All hear a broadcast within microseconds, and one stop serves them.
      if (!stop_.IsPending()) {
        stop_ =
            ns3::Simulator::Schedule(ns3::MicroSeconds(label.to == kEveryVehicle ? kFlightUs : 0),
                                     [] { ns3::Simulator::Stop(); });
      }
    }
  }

  void unsent(Label label, bool stale) override {
    if (label.to != kNobody && label.to != kBackground) {
      output_ << (stale ? "stale " : "full ") << label.id << '\n';
    }
  }

  std::ostream& output_;
  double background_hz_;
  std::uint32_t background_bytes_;
  ns3::Ptr<ns3::UniformRandomVariable> uniform_ = ns3::CreateObject<ns3::UniformRandomVariable>();
  std::unique_ptr<Network> network_;
  std::map<std::string, Party> parties_;
  std::map<Party, Member> members_;
  std::map<Party, ns3::Time> reported_busy_;
  Party last_party_ = kNobody;
  bool started_ = false;
  ns3::EventId stop_;
};

}  // namespace

void serve(const Settings& settings, std::istream& input, std::ostream& output) {
  ns3::RngSeedManager::SetRun(settings.number<std::uint64_t>("seed", 0, UINT64_MAX));
  Session session(settings, output);
  output << "cipherlane_ns3 2\n" << std::flush;
  for (std::string text; std::getline(input, text);) {
    std::istringstream line(text);
    try {
      session.obey(line);
    } catch (const std::invalid_argument& fault) {
      throw std::invalid_argument("the line '" + text + "' " + fault.what());
    }
  }
}

}  // namespace adapter
