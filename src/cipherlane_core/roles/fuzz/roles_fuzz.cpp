// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Every message between a fleet, an RSU and the TMC, in every state that they run through.

#include <algorithm>
#include <map>

#include "cipherlane/roles/key_maker.hpp"
#include "cipherlane/roles/testbed.hpp"
#include "he_key.hpp"
#include "messages.hpp"
#include "tamperer.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace roles;
using namespace std::chrono_literals;

enum Action : std::uint8_t { kDrive, kTamper, kWait, kRestart, kCount };
enum Way : std::uint8_t { kToVehicle, kFromVehicle, kFromTmc, kToTmc };

constexpr Time kStart = Time(1'000'000s);
constexpr Duration kLongestRun = 15s;

Config config_of(Step& setup) {
  Config config;
  config.sites = {{"crossing", {0, 0}, 100, {{"all", {}, Point{50, 0}}, {"also", {}}}}};
  config.reporting = {100ms, 80ms, 1, 4, 0.1, 70, 1s};
  config.profile = setup.flag() ? he::Profile::kStream : he::Profile::kNone;
  if (setup.flag()) {
    config.reporting.fields = {{std::string(kStopped), 1}};
    config.reporting.stopped_below_mps = 1;
    config.regions = {{"town", {0}, 4}};
  }
  config.handshake = {&pq::find_suite(setup.flag() ? "ml-kem-512" : "none"),
                      &pq::find_signature("ml-dsa-44"), 1s, 60s};
  // At the largest MTU even a pad or a key is one packet, and so can be forged as a whole.
  const std::size_t mtu = setup.flag() ? 1400 : 65000;
  config.radio = {{mtu}, link::Recovery::kFecNack, 0, 20ms, 5s};
  config.radio.channel.slot_overhead_us = config.radio.channel.overhead_us = setup.flag() ? 300 : 0;
  config.reporting.join_ahead = 1s;
  Step rest = setup;
  rest.flag();  // That one is for the fleet's key.
  if (rest.flag()) {
    config.reporting.noise = Noise{2005, 100, 50, 2, 50, 8s};
  }
  return config;
}

struct Keys {
  /// Made once in a process for each profile, with noise and without.
  static const Keys& of(const Config& config) {
    static std::map<std::pair<he::Profile, bool>, Keys> made;
    return made.try_emplace({config.profile, config.reporting.noise.has_value()}, config)
        .first->second;
  }

  explicit Keys(const Config& config)
      : maker(config, {kStart - 1h, kStart + 1h}),
        fingerprint(open_he_key(config, maker.trust(), maker.he_key(), kStart).fingerprint()) {}

  KeyMaker maker;
  he::Fingerprint fingerprint;
  TmcKeys tmc = maker.tmc();
  RsuKeys rsu = maker.rsu(0);
  FleetKeys fleet = maker.fleet({2});
};

class Crossing {
 public:
  explicit Crossing(Step& setup) : config_(config_of(setup)) {
    bed_.filter = [this](Testbed::Packet& packet) {
      return tamperer_.pass((packet.hop == Hop::kAir ? 0 : 2) + packet.uplink, packet.bytes);
    };
    FleetKeys fleet = keys_.fleet;
    if (setup.flag()) {
      fleet.he_keys.clear();
    }
    bed_.start_tmc(config_, keys_.tmc);
    bed_.start_rsu(config_, keys_.rsu);
    bed_.start_fleet(config_, std::move(fleet));
  }

  void take(Step& step) {
    switch (step.choose<Action>()) {
      case kDrive:
        drive(step);
        break;
      case kTamper:
        tamperer_.order(step);
        break;
      case kWait:
        run_for(step.u8() * 40ms);
        break;
      default:
        restart(step);
    }
  }

  bool finish() const {
    for (const Result& result : bed_.log.results) {
      require(result.reporters <= config_.reporting.capacity, "no sum is past the capacity");
      for (const ZoneResult& zone : result.zones) {
        require((zone.count <= result.reporters || config_.reporting.noise) &&
                    zone.mean_speed_mps.value_or(0) < 70.05,
                "a result is one that honest vehicles could give");
      }
    }
    return !bed_.log.results.empty();
  }

 private:
  void drive(Step& step) {
    const int rounds = step.u8() % 8;
    const std::size_t vehicles = step.u8() % 3;
    for (int i = 0; i < rounds; ++i) {
      const Round round = config_.reporting.round_at(bed_.now()) + 2;
      std::vector<std::string> ids = {"moving", "stopped"};
      std::vector<Motion> motions = {{{static_cast<double>(round % 40), 0}, 10}, {{40, 0}, 0}};
      ids.resize(vehicles);
      motions.resize(vehicles);
      bed_.fleet().handle_frame(round, ids, motions, bed_.fleet_now());
      bed_.tmc().notify(0, {44, round, Bytes(8)}, kNever, bed_.now());
      run_for(config_.reporting.period);
    }
  }

  void run_for(Duration span) { bed_.run_for(std::min(span, kStart + kLongestRun - bed_.now())); }

  void restart(Step& step) {
    const unsigned role = step.u8() % 3;
    if (role == 0) {
      bed_.start_tmc(config_, keys_.tmc);
    } else if (role == 1) {
      bed_.start_rsu(config_, keys_.rsu);
    } else {
      bed_.start_fleet(config_, keys_.fleet, static_cast<std::int8_t>(step.u8()) * 10ms);
    }
  }

  Config config_;
  const Keys& keys_ = Keys::of(config_);
  Tamperer tamperer_{keys_.fingerprint};
  Stopwatch untimed_;
  Testbed bed_{untimed_, kStart};
};

}  // namespace

std::vector<Bytes> seeds() {
  const auto forging = [](const Bytes& setup, Way way, auto type) {
    const auto byte = static_cast<std::uint8_t>(type);
    return script({setup, {kTamper, Tamperer::kForgeMessage, way, byte, 0}, {kDrive, 6, 2}});
  };
  const Bytes plain = {0, 0};
  const Bytes wide = {0, 1};
  const Bytes stream = {1, 0, 0, 0, 0, 1};  // and the fleet has to ask for the key
  const Bytes slotted = {0, 0, 0, 0, 1};
  const Bytes encrypted = {0, 0, 1};
  const Bytes noisy = {0, 1, 0, 0, 0, 0, 1};
  // Where packets collide, a join takes some rounds.
  const auto joining = [&](Way way, auto type) {
    const auto byte = static_cast<std::uint8_t>(type);
    return script({slotted,
                   {kTamper, Tamperer::kForgeMessage, way, byte, 0},
                   {kDrive, 7, 2},
                   {kDrive, 7, 2}});
  };
  return {
      forging(plain, kToTmc, session::Type::kProbe),
      forging(plain, kFromVehicle, session::Type::kAsk),
      forging(plain, kToVehicle, session::Type::kCall),
      joining(kFromVehicle, session::Type::kAsk),
      joining(kToVehicle, session::Type::kCall),
      forging(plain, kToVehicle, session::Type::kWelcome),
      forging(plain, kToVehicle, session::Type::kBeacon),
      forging(plain, kFromVehicle, session::Type::kRequest),
      forging(plain, kToTmc, session::Type::kRequest),
      forging(encrypted, kToVehicle, session::Type::kReply),
      forging(plain, kFromVehicle, session::Type::kPing),
      forging(plain, kToVehicle, session::Type::kHeartbeat),
      forging(wide, kFromTmc, session::Type::kHeartbeat),
      forging(plain, kFromTmc, Type::kStatus),
      forging(wide, kFromTmc, Type::kWideStatus),
      forging(wide, kFromTmc, Type::kFirstNotice),
      forging(wide, kToVehicle, Type::kFirstNotice),
      forging(plain, kFromVehicle, Type::kPass),
      forging(wide, kFromVehicle, Type::kReport),
      forging(wide, kToTmc, Type::kSum),
      forging(noisy, kToTmc, Type::kSum),
      forging(noisy, kFromTmc, Type::kWideStatus),
      forging(wide, kToVehicle, Type::kSeating),
      joining(kToVehicle, Type::kSeating),
      script({plain,
              {kTamper, Tamperer::kLose, kFromVehicle, static_cast<std::uint8_t>(Type::kReport), 0},
              {kTamper, Tamperer::kForgeMessage, kToVehicle,
               static_cast<std::uint8_t>(Type::kMissing), 0},
              {kDrive, 7, 2}}),
      forging(stream, kToVehicle, Type::kKey),
      forging(stream, kFromVehicle, Type::kPad),
      forging(stream, kToVehicle, Type::kPadStored),
      forging(stream, kFromVehicle, Type::kReport),
      script({plain,
              {kTamper, Tamperer::kLose, kFromVehicle, static_cast<std::uint8_t>(Type::kReport), 0},
              {kDrive, 7, 2},
              {kRestart, 1},
              {kWait, 99},
              {kDrive, 5, 1}}),
      script({stream,
              {kTamper, Tamperer::kLose, kFromVehicle, static_cast<std::uint8_t>(Type::kPad), 0},
              {kDrive, 7, 2},
              {kDrive, 7, 2}}),
  };
}

bool run(ByteView input) {
  std::vector<Step> steps = steps_of(input, 12);
  Crossing crossing(steps.front());
  std::for_each(steps.begin() + 1, steps.end(), [&](Step& step) { crossing.take(step); });
  return crossing.finish();
}

}  // namespace cipherlane::fuzzing
