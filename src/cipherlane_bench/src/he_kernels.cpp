// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <globals.h>

#include <initializer_list>
#include <map>
#include <stdexcept>
#include <vector>

#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/he/sum.hpp"
#include "cipherlane/net/clock.hpp"
#include "kernels.hpp"

namespace cipherlane::bench {
namespace {

/// Whether OpenFHE rebuilds its tables for each ciphertext that it reads, as it does by default.
enum class Tables { kKept, kRebuilt };

/// Keys, and a report from each vehicle with its own pad, so that a round has a real working set.
struct Round {
  explicit Round(he::Profile profile)
      : context(spec_of(profile)),
        keys(context.generate_keys()),
        key(context, keys.public_key),
        decryptor(context, keys.secret_key) {
    for (std::size_t vehicle = 0; vehicle < kVehicles; ++vehicle) {
      he::Encryptor& encryptor = encryptors.emplace_back(key, kFields, vehicle);
      refill(encryptor, pads.emplace_back(key));
      reports.push_back(encryptor.encrypt(values, untimed).value());
    }
  }

  void refill(he::Encryptor& encryptor, he::PadStore& store) {
    if (!encryptor.ready()) {
      encryptor.acknowledge(store.store(encryptor.make_pad(untimed).bytes, untimed, drops).value());
    }
  }

  /// What a sum of pads costs depends on how they differ from those of the last round.
  void move_along_pads() {
    for (std::size_t vehicle = 0; vehicle < kVehicles; ++vehicle) {
      refill(encryptors[vehicle], pads[vehicle]);
      reports[vehicle] = encryptors[vehicle].encrypt(values, untimed).value();
    }
  }

  Bytes sum(WorkTimes& times) {
    he::Sum sum(key, kFields);
    for (std::size_t vehicle = 0; vehicle < kVehicles; ++vehicle) {
      sum.add(reports[vehicle], pads[vehicle], times, drops);
    }
    return sum.finish(times);
  }

  void decrypt_and_check(ByteView sum) {
    const he::Values sums = decryptor.decrypt(sum, kFields, kVehicles, untimed, drops).value();
    for (std::size_t field = 0; field < kFields; ++field) {
      if (sums[field] != values[field] * std::int64_t{kVehicles}) {
        throw std::logic_error("a round of the benchmark has a wrong sum");
      }
    }
  }

  he::Values values = {0, 0, 1, 223, 0, 0, 0, 0};
  Stopwatch no_clock;
  WorkTimes untimed{no_clock};
  Drops drops;
  he::Context context;
  he::KeyPair keys;
  he::PublicKey key;
  he::Decryptor decryptor;
  std::vector<he::Encryptor> encryptors;
  std::vector<he::PadStore> pads;
  std::vector<Bytes> reports;
};

/// Made once for each profile. It also sets OpenFHE's switch, which is one for the process.
Round& round_of(he::Profile profile, Tables tables = Tables::kKept) {
  static std::map<he::Profile, Round> rounds;
  Round& round = rounds.try_emplace(profile, profile).first->second;
  if (tables == Tables::kRebuilt) {
    lbcrypto::EnablePrecomputeCRTTablesAfterDeserializaton();
  } else {
    lbcrypto::DisablePrecomputeCRTTablesAfterDeserializaton();
  }
  return round;
}

/// Gives the nanoseconds that an iteration spent on each of the steps of one call.
void count(benchmark::State& state, const WorkTimes& times, std::initializer_list<Work> steps) {
  for (const Work step : steps) {
    state.counters[std::string(name(step))] = {static_cast<double>(times[step].count()),
                                               benchmark::Counter::kAvgIterations};
  }
}

void make_pad(benchmark::State& state, he::Profile profile) {
  Round& round = round_of(profile);
  for ([[maybe_unused]] auto iteration : state) {
    he::Encryptor(round.key, kFields, 0).make_pad(round.untimed);
  }
}

void store_pad(benchmark::State& state, he::Profile profile) {
  Round& round = round_of(profile);
  const he::Pad pad = he::Encryptor(round.key, kFields, 0).make_pad(round.untimed);
  for ([[maybe_unused]] auto iteration : state) {
    he::PadStore(round.key).store(pad.bytes, round.untimed, round.drops).value();
  }
  state.counters["reports_per_pad"] = round.context.parameters(kFields).reports_per_pad;
}

void report(benchmark::State& state, he::Profile profile) {
  Round& round = round_of(profile);
  he::Encryptor encryptor(round.key, kFields, 0);
  he::PadStore store(round.key);
  net::ClockStopwatch clock;
  WorkTimes times(clock);
  // Pads stay on the benchmark's own clock: without them it would run for minutes.
  for ([[maybe_unused]] auto iteration : state) {
    round.refill(encryptor, store);
    encryptor.encrypt(round.values, times).value();
  }
  count(state, times, {Work::kEncrypt, Work::kSerialize});
}

void sum(benchmark::State& state, he::Profile profile, Tables tables) {
  Round& round = round_of(profile, tables);
  net::ClockStopwatch clock;
  WorkTimes times(clock);
  Bytes last;
  for ([[maybe_unused]] auto iteration : state) {
    if (profile == he::Profile::kStream) {
      state.PauseTiming();
      round.move_along_pads();
      state.ResumeTiming();
    }
    last = round.sum(times);
  }
  round.decrypt_and_check(last);
  count(state, times, {Work::kDeserialize, Work::kAdd, Work::kFinishSum});
  state.counters["reports"] = kVehicles;
}

void decrypt(benchmark::State& state, he::Profile profile, Tables tables) {
  const Bytes total = round_of(profile).sum(round_of(profile).untimed);
  Round& round = round_of(profile, tables);
  for ([[maybe_unused]] auto iteration : state) {
    round.decrypt_and_check(total);
  }
}

}  // namespace

void add_he_kernels(he::Profile profile) {
  const std::string variant(name(profile));
  if (profile == he::Profile::kStream) {
    add_kernel("make_pad/" + variant, make_pad, profile);
    add_kernel("store_pad/" + variant, store_pad, profile);
  }
  add_kernel("report/" + variant, report, profile);
  add_kernel("sum/" + variant, sum, profile, Tables::kKept);
  add_kernel("decrypt/" + variant, decrypt, profile, Tables::kKept);
  if (profile == he::Profile::kPaper) {
    add_kernel("sum/paper_rebuilding", sum, profile, Tables::kRebuilt);
    add_kernel("decrypt/paper_rebuilding", decrypt, profile, Tables::kRebuilt);
  }
}

}  // namespace cipherlane::bench
