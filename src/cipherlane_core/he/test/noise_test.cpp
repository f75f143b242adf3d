// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#include "cipherlane/he/noise.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "rig.hpp"

namespace cipherlane::he {
namespace {

// By the inequality of Dvoretzky, Kiefer and Wolfowitz, the false alarms are below 10^-9 a sigma.
TEST(SecretRandom, DrawsTheDiscreteGaussian) {
  constexpr std::size_t kDraws = 400'000;
  const double allowed = std::sqrt(std::log(2e9) / (2 * kDraws));
  for (const std::int64_t sigma : {1, 2, 7, 2005, 100'000}) {
    std::map<std::int64_t, double> drawn;
    for (const std::int64_t value : SecretRandom().gaussians(kDraws, sigma)) {
      drawn[value] += 1.0 / kDraws;
    }
    double gap = 0;
    double widest = 0;
    for (std::int64_t x = -9 * sigma; x <= 9 * sigma; ++x) {
      const double z = static_cast<double>(x) / static_cast<double>(sigma);
      gap += std::exp(-z * z / 2) / (std::sqrt(2 * M_PI) * static_cast<double>(sigma));
      gap -= drawn.count(x) > 0 ? drawn[x] : 0;
      widest = std::max(widest, std::abs(gap));
    }
    EXPECT_LT(widest, allowed) << sigma;
  }
}

TEST(SecretRandom, NeverRepeatsAndRefusesASigmaThatCouldOverflow) {
  EXPECT_NE(SecretRandom().gaussians(8, kLargestSigma), SecretRandom().gaussians(8, kLargestSigma));
  EXPECT_THROW(SecretRandom().gaussians(1, kLargestSigma + 1), std::invalid_argument);
  EXPECT_THROW(SecretRandom().gaussians(1, 0), std::invalid_argument);
}

constexpr std::int64_t kSigma = 2005;

Spec noisy(Profile profile, Scheme scheme, std::uint32_t capacity = 20) {
  return {profile, scheme, capacity, 100, kSigma};
}

class NoisySum : public ::testing::TestWithParam<Spec> {};

TEST_P(NoisySum, IsExactlyTheReportsAndTheNoiseFromEmptyToFull) {
  Rig rig(GetParam(), 4);
  Link link = rig.link();
  Sum sum = rig.sum();
  const Values noise = {8 * kSigma, -8 * kSigma, -8 * kSigma, -1};
  const Values values = {100, 0, 100, 37};
  Values expected = noise;
  EXPECT_EQ(rig.decrypt(sum.finish(rig.times, noise), 0), expected);
  while (sum.count() < GetParam().capacity) {
    ASSERT_TRUE(rig.add(sum, rig.report(link, values), link));
    add_to(expected, values);
  }
  EXPECT_EQ(rig.decrypt(sum.finish(rig.times, noise), sum.count()), expected);
  EXPECT_THROW(sum.finish(rig.times), std::invalid_argument);
}

INSTANTIATE_TEST_SUITE_P(Profiles, NoisySum,
                         ::testing::Values(noisy(Profile::kNone, Scheme::kBfv),
                                           noisy(Profile::kStream, Scheme::kBfv, 1000),
                                           noisy(Profile::kCompact, Scheme::kBfv),
                                           noisy(Profile::kCompact, Scheme::kBgv),
                                           noisy(Profile::kCompact, Scheme::kCkks),
                                           noisy(Profile::kPaper, Scheme::kBfv),
                                           noisy(Profile::kPaper, Scheme::kBgv),
                                           noisy(Profile::kPaper, Scheme::kCkks)),
                         ::testing::PrintToStringParamName());

TEST(NoisySpec, IsRefusedByNameWhereItDoesNotFit) {
  const auto refusal = [](const Spec& spec) { return refusal_of([&] { Context{spec}; }); };
  EXPECT_TRUE(has(refusal(noisy(Profile::kCompact, Scheme::kCkksMean)), "encryption.scheme"));
  EXPECT_TRUE(has(refusal(noisy(Profile::kPaper, Scheme::kBfv, 400)), "capacity to 334"));
  EXPECT_TRUE(has(refusal({Profile::kPaper, Scheme::kBfv, 20, 100, 5000}), "privacy.epsilon"));
}

TEST(NoisySpec, TakesNoKeyThatWasMadeForExactSums) {
  const Spec spec = noisy(Profile::kStream, Scheme::kBfv);
  const KeyPair exact =
      Context({spec.profile, spec.scheme, spec.capacity, spec.max_value}).generate_keys();
  EXPECT_TRUE(
      has(refusal_of([&] { PublicKey(Context(spec), exact.public_key); }), "privacy: exact"));
}

}  // namespace
}  // namespace cipherlane::he
