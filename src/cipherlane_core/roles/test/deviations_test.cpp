// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// What a vehicle or an RSU gains if it does not follow the protocol. docs/security.md has these
// figures, so a change that closes or widens one of these gaps must change that page too.

#include <cmath>
#include <iostream>

#include "../../he/src/bits.hpp"
#include "../../he/src/envelope.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/he/sum.hpp"
#include "key_holder.hpp"
#include "scene.hpp"

namespace cipherlane::roles {
namespace {

constexpr std::size_t kZones = 4;
constexpr std::size_t kValues = kFieldsPerZone * kZones;
constexpr std::size_t kPadHeader = 1 + sizeof(he::PadId);
constexpr double kTopMps = 20;

Config four_zones(bool noisy) {
  Config config = crossing();
  config.sites[0].zones.resize(kZones);
  config.reporting.min_cohort = 3;
  config.reporting.capacity = 1000;
  config.reporting.max_speed_mps = kTopMps;
  config.reporting.noise = noisy ? std::optional(kNoise) : std::nullopt;
  return config;
}

/// The real encryption and key holder, with reports and sums that a test puts together.
class Rounds : private KeyHolderOutput {
 public:
  struct Vehicle {
    he::Encryptor encryptor;
    he::PadStore pads;
    Bytes pad{};  ///< The latest.
  };

  explicit Rounds(bool noisy)
      : config(four_zones(noisy)),
        sizes(config.he_parameters()),
        context_(config.he_spec()),
        keys_(context_.generate_keys()),
        key_(context_, keys_.public_key),
        holder_(config, pq::Secret(Bytes(keys_.secret_key)), *this, drops_) {}

  Vehicle vehicle() const { return {he::Encryptor(key_, kValues, 0), he::PadStore(key_)}; }

  he::Values values(std::size_t zone, double speed_mps) const {
    he::Values plain(kValues);
    plain[kFieldsPerZone * zone] = 1;
    plain[kFieldsPerZone * zone + 1] = config.reporting.speed_steps(speed_mps);
    return config.reporting.noise ? weigh(config.reporting, plain) : plain;
  }

  /// With `steps`, so many steps of a value are added to the first word of each new pad.
  Bytes report(Vehicle& vehicle, const he::Values& values, std::int64_t steps = 0) {
    if (!vehicle.encryptor.ready()) {
      const Bytes honest = vehicle.encryptor.make_pad(times_).bytes;
      const auto added = std::llround(std::ldexp(steps, sizes.word_bits) / sizes.plaintext_modulus);
      vehicle.pad.assign(honest.begin(), honest.begin() + kPadHeader);
      he::pack(sizes.ring_dimension, sizes.word_bits, vehicle.pad,
               [&](std::size_t i) { return word(honest, kPadHeader, i) + (i == 0 ? added : 0); });
      he::seal(key_.fingerprint(), vehicle.pad);
      vehicle.encryptor.acknowledge(vehicle.pads.store(vehicle.pad, times_, drops_).value());
    }
    return vehicle.encryptor.encrypt(values, times_).value();
  }

  void add(ByteView report, const Vehicle& vehicle) {
    if (!sum_) {
      sum_.emplace(key_, kValues);
    }
    ASSERT_TRUE(sum_->add(report, vehicle.pads, times_, drops_).ok);
  }

  /// Gives what is published, which is nothing if the sum is refused.
  std::vector<ZoneResult> close(bool rsu_adds_noise = true) {
    he::Values noise(config.reporting.noise ? kValues : 0);
    if (!noise.empty() && rsu_adds_noise) {
      noise = random_.gaussians(kValues, kNoise.sigma);
    }
    published_.clear();
    ++round_;
    holder_.handle_sum(0, round_, sum_->count(), sum_->finish(times_, noise), false,
                       config.reporting.start_of(round_));
    sum_.reset();
    return published_;
  }

  /// Whether this key reads a stranger's report. One wrong coefficient would give garbage.
  bool opens_a_report(const std::vector<int>& secret) {
    Vehicle stranger = vehicle();
    const he::Values sent = values(0, 13.4);
    const Bytes encrypted = report(stranger, sent);
    const std::size_t n = secret.size();
    for (std::size_t j = 0; j < kValues; ++j) {
      std::uint64_t phase = word(encrypted, kPadHeader + 2, j);
      for (std::size_t i = 0; i < n; ++i) {
        phase +=
            word(stranger.pad, kPadHeader, (j + n - i) % n) * (i <= j ? secret[i] : -secret[i]);
      }
      const double share =
          std::ldexp(phase & he::low_bits(sizes.word_bits), -static_cast<int>(sizes.word_bits));
      const auto t = static_cast<std::int64_t>(sizes.plaintext_modulus);
      if (std::llround(share * t) % t != sent[j]) {
        return false;
      }
    }
    return true;
  }

  const Config config;
  const he::Parameters sizes;

 private:
  std::uint64_t word(ByteView message, std::size_t header, std::size_t index) const {
    return he::packed_word(message.subview(header), index, sizes.word_bits);
  }

  void decrypted(const Result& result) override { published_ = result.zones; }
  void send(Hop /*hop*/, std::uint64_t /*peer*/, ByteView /*packet*/) override {}
  void link_event(const LinkEvent& /*event*/) override {}
  void warn(std::string_view /*subject*/, std::string_view /*text*/) override {}
  Stopwatch& stopwatch() override { return stopwatch_; }

  Stopwatch stopwatch_;
  WorkTimes times_{stopwatch_};
  Drops drops_;
  he::SecretRandom random_;
  he::Context context_;
  he::KeyPair keys_;
  he::PublicKey key_;
  KeyHolder holder_;
  std::optional<he::Sum> sum_;
  Round round_ = 0;
  std::vector<ZoneResult> published_;
};

/// Works each round's sums out again from the published counts and means, and undoes the filter.
class Onlooker {
 public:
  explicit Onlooker(const Reporting& reporting)
      : noisy_(reporting.noise),
        decay_(noisy_ ? std::exp(-to_seconds(reporting.period) / to_seconds(kNoise.smoothing))
                      : 0) {}

  /// NaN where a mean is withheld, in this round or the one before.
  std::vector<double> sums(const std::vector<ZoneResult>& zones) {
    std::vector<double> sums(kValues, NAN);
    weights_ = decay_ * weights_ + (zones.empty() ? 0 : 1);
    for (std::size_t i = 0; i < kValues; ++i) {
      const double before = noisy_ ? decay_ * smoothed_[i] : 0;
      smoothed_[i] = zones.empty() ? before : weights_ * value(zones[i / 2], i % 2 == 1);
      sums[i] = zones.empty() ? NAN : smoothed_[i] - before;
    }
    return sums;
  }

 private:
  double value(const ZoneResult& zone, bool second) const {
    const double speeds = zone.count * zone.mean_speed_mps.value_or(NAN);
    if (!noisy_) {
      return second ? speeds * 10 : zone.count;
    }
    if (speeds == 0 || zone.mean_speed_mps == kTopMps) {
      return NAN;  // It was cut off there.
    }
    return kNoise.scale * (second ? speeds / kTopMps : zone.count - speeds / kTopMps);
  }

  bool noisy_;
  double decay_;
  double weights_ = 0;
  std::vector<double> smoothed_ = std::vector<double>(kValues);
};

/// The rounds after which a vehicle that alters its pads has the secret key, or 0 if it has not
/// within `most_pads`. Each zone has 25 vehicles at 10 m/s, as it knows.
std::size_t rounds_to_the_key(bool noisy, std::int64_t steps, std::size_t most_pads) {
  constexpr std::size_t kEach = 25;
  Rounds rounds(noisy);
  std::vector<Rounds::Vehicle> others;
  std::generate_n(std::back_inserter(others), kEach * kZones, [&] { return rounds.vehicle(); });
  Rounds::Vehicle cheat = rounds.vehicle();
  Onlooker onlooker(rounds.config.reporting);
  const he::Values usual = rounds.values(0, 10);
  const std::size_t n = rounds.sizes.ring_dimension;
  std::vector<double> totals(n);
  std::vector<double> readings(n);
  for (std::size_t pads = 1; pads <= most_pads; ++pads) {
    // Some stretches of the key drive a count down until its mean is withheld. This turns them up.
    steps = -steps;
    for (std::size_t offset = 0; offset < n; offset += kValues) {
      for (std::size_t i = 0; i < others.size(); ++i) {
        rounds.add(rounds.report(others[i], rounds.values(i % kZones, 10)), others[i]);
      }
      rounds.add(rounds.report(cheat, he::Values(kValues), steps), cheat);
      const std::vector<double> sums = onlooker.sums(rounds.close());
      for (std::size_t j = 0; j < kValues; ++j) {
        if (std::isfinite(sums[j])) {
          totals[offset + j] += (sums[j] - kEach * usual[j % 2]) / steps;
          ++readings[offset + j];
        }
      }
    }
    std::vector<int> secret(n);
    for (std::size_t i = 0; i < n; ++i) {
      secret[i] = std::clamp<int>(std::lround(totals[i] / std::max(readings[i], 1.0)), -1, 1);
    }
    if (rounds.opens_a_report(secret)) {
      return pads * n / kValues;
    }
  }
  return 0;
}

TEST(AVehicleThatAltersOneWordOfItsPad, HasTheSecretKeyAfter256ExactRounds) {
  EXPECT_EQ(rounds_to_the_key(false, 1, 1), 256U);
}

TEST(AVehicleThatAltersOneWordOfItsPad, IsOnlySlowedByNoise) {
  // It stays far enough within the limit of a plausible sum that no round is void.
  const std::size_t rounds = rounds_to_the_key(true, 4 * std::int64_t{kNoise.sigma}, 60);
  std::cout << "rounds: " << rounds << '\n';
  EXPECT_GT(rounds, 256U);
}

/// Of 200 speeds, the share that an RSU reads to within 0.5 m/s from one published result each. It
/// adds none of its noise, and sends a sum of nothing but `copies` of the one report.
double share_read(bool noisy, std::size_t copies) {
  constexpr int kTrials = 200;
  int read = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Rounds rounds(noisy);
    Rounds::Vehicle victim = rounds.vehicle();
    const double speed_mps = trial % 140 / 10.0;
    const Bytes report = rounds.report(victim, rounds.values(0, speed_mps));
    for (std::size_t copy = 0; copy < copies; ++copy) {
      rounds.add(report, victim);
    }
    const std::vector<ZoneResult> zones = rounds.close(/*rsu_adds_noise=*/false);
    read += !zones.empty() && std::abs(zones[0].mean_speed_mps.value_or(NAN) - speed_mps) <= 0.5;
  }
  std::cout << copies << " copies: " << read << " of " << kTrials << '\n';
  return static_cast<double>(read) / kTrials;
}

TEST(AnRsuThatPresentsOneReportAsASum, ReadsItFromAnExactResult) {
  EXPECT_EQ(share_read(false, 3), 1);
}

TEST(AnRsuThatPresentsOneReportAsASum, NeedsManyCopiesToDrownTheNoise) {
  EXPECT_LT(share_read(true, 3), 0.1);
  EXPECT_GT(share_read(true, 1000), 0.6);
}

}  // namespace
}  // namespace cipherlane::roles
