// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <malloc.h>

#include <future>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "rig.hpp"

namespace cipherlane::he {
namespace {

std::vector<Spec> every_spec() {
  std::vector<Spec> specs = {{Profile::kNone, Scheme::kBfv, 200, 700}, kStream};
  specs.insert(specs.end(), kPaperSpecs.begin(), kPaperSpecs.end());
  specs.insert(specs.end(), kCompactSpecs.begin(), kCompactSpecs.end());
  return specs;
}

class EveryProfile : public testing::TestWithParam<Spec> {};
INSTANTIATE_TEST_SUITE_P(, EveryProfile, testing::ValuesIn(every_spec()),
                         testing::PrintToStringParamName());

TEST_P(EveryProfile, SumsExactlyUnderOneKeyForAnyNumberOfFields) {
  Rig rig(GetParam(), 1);
  std::mt19937 random(1);
  for (const std::size_t fields : {1, 6, 128}) {
    rig.fields = fields;
    const Parameters parameters = rig.context.parameters(fields);
    Sum sum = rig.sum();
    Values expected(fields);
    for (int vehicle = 0; vehicle < 3; ++vehicle) {
      Values values(fields);
      std::generate(values.begin(), values.end(),
                    [&] { return random() % (GetParam().max_value + 1); });
      Link link = rig.link();
      const Bytes report = rig.report(link, values);
      EXPECT_EQ(report.size(), parameters.report_bytes);
      ASSERT_TRUE(rig.add(sum, report, link));
      add_to(expected, values);
    }
    const Bytes finished = sum.finish(rig.times);
    EXPECT_EQ(finished.size(), parameters.sum_bytes);
    EXPECT_EQ(rig.decrypt(finished, 3), expected);
    EXPECT_EQ(rig.keys.public_key.size(), parameters.public_key_bytes);
  }
}

TEST_P(EveryProfile, RefusesAReportPastItsCapacityInsteadOfWrapping) {
  Spec spec = GetParam();
  spec.capacity = 2;
  spec.max_value = 32768;  // A full sum is t - 1 under `paper`, and OpenFHE would return -1.
  Rig rig(spec, 3);
  Link link = rig.link();
  Sum sum = rig.sum();
  EXPECT_TRUE(rig.add(sum, rig.report(link, {32768, 20000, 0}), link));
  EXPECT_TRUE(rig.add(sum, rig.report(link, {32768, 20000, 0}), link));
  EXPECT_FALSE(rig.add(sum, rig.report(link, {1, 1, 1}), link));
  EXPECT_EQ(rig.drops[Drop::kOverCapacity], 1U);
  EXPECT_EQ(rig.decrypt(sum), Values({65536, 40000, 0}));
}

TEST_P(EveryProfile, TotalsSeveralSumsExactlyUpToTheirCapacityUnlessTheyAreMeans) {
  Spec spec = GetParam();
  spec.capacity = capacity_for_total(6, 3);
  Rig rig(spec, 4);
  Link link = rig.link();
  const std::int64_t top = spec.max_value;
  std::vector<Subtotal> subtotals;
  for (const std::uint32_t reporters : {1, 2, 3}) {
    Sum sum = rig.sum();
    for (std::uint32_t i = 0; i < reporters; ++i) {
      ASSERT_TRUE(rig.add(sum, rig.report(link, {1, top, 0, reporters}), link));
    }
    subtotals.push_back({sum.finish(rig.times), reporters});
  }
  const auto total = [&] {
    return rig.decryptor.decrypt_total(subtotals, 4, rig.times, rig.drops);
  };
  if (spec.scheme == Scheme::kCkksMean) {
    EXPECT_THROW(total(), std::logic_error);
    return;
  }
  EXPECT_EQ(total(), Values({6, 6 * top, 0, 14}));

  subtotals[1].sum.back() ^= 1;
  EXPECT_EQ(total(), std::nullopt);
  EXPECT_EQ(rig.drops[Drop::kMalformedSum], 1U);

  subtotals.push_back({rig.sum().finish(rig.times), 0});  // Its zero is one error too many.
  EXPECT_EQ(total(), std::nullopt);
  EXPECT_EQ(rig.drops[Drop::kOverCapacity], 1U);
}

TEST(Total, OfTheMostRsusWithOneReportEachIsExact) {
  constexpr std::int64_t kRsus = 256;
  Rig rig({Profile::kStream, Scheme::kBfv, capacity_for_total(kRsus, kRsus), 700}, 128);
  Link link = rig.link();
  std::vector<Subtotal> subtotals;
  for (int rsu = 0; rsu < kRsus; ++rsu) {
    Sum sum = rig.sum();
    ASSERT_TRUE(rig.add(sum, rig.report(link, Values(128, 700)), link));
    subtotals.push_back({sum.finish(rig.times), 1});
  }
  EXPECT_EQ(rig.decryptor.decrypt_total(subtotals, 128, rig.times, rig.drops),
            Values(128, 700 * kRsus));
}

TEST_P(EveryProfile, SumsNoReportOrOneAtACapacityOfOne) {
  Spec spec = GetParam();
  spec.capacity = 1;
  Rig rig(spec, 2);
  Link link = rig.link();
  Sum sum = rig.sum();
  EXPECT_EQ(rig.decrypt(sum), Values({0, 0}));
  ASSERT_TRUE(rig.add(sum, rig.report(link, {1, spec.max_value}), link));
  EXPECT_EQ(rig.decrypt(sum), Values({1, spec.max_value}));
}

/// Empty, cut, extended, with a packet's worth zeroed, with a bit flipped, and plain text.
std::vector<Bytes> damaged_copies(const Bytes& message) {
  std::vector<Bytes> copies(7, message);
  copies[0].clear();
  copies[1].pop_back();
  copies[2].resize(message.size() / 2);
  copies[3].push_back(0);
  const std::size_t third = message.size() / 3;
  std::fill_n(&copies[4][third], std::min<std::size_t>(1400, 2 * third), 0);
  copies[5][message.size() / 2] ^= 0x80;
  copies[6].assign(message.size(), 'x');
  return copies;
}

TEST_P(EveryProfile, CountsDamagedReportsAndSumsAndGoesOn) {
  Rig rig(GetParam(), 2);
  Link link = rig.link();
  Sum sum = rig.sum();
  const Bytes report = rig.report(link, {1, 300});
  for (const Bytes& damaged : damaged_copies(report)) {
    EXPECT_FALSE(rig.add(sum, damaged, link));
  }
  EXPECT_EQ(rig.drops[Drop::kMalformedReport], 7U);
  ASSERT_TRUE(rig.add(sum, report, link));

  const Bytes finished = sum.finish(rig.times);
  for (const Bytes& damaged : damaged_copies(finished)) {
    EXPECT_FALSE(rig.decrypt(damaged, 1));
  }
  EXPECT_FALSE(rig.decrypt(report, 1));
  EXPECT_FALSE(rig.decrypt(finished, 2));
  for (const std::size_t other_fields : {0, 1, 129}) {
    EXPECT_FALSE(rig.decryptor.decrypt(finished, other_fields, 1, rig.times, rig.drops));
  }
  EXPECT_EQ(rig.drops[Drop::kMalformedSum], 12U);
  EXPECT_EQ(rig.decrypt(finished, 1), Values({1, 300}));
}

TEST_P(EveryProfile, NamesAWrongKeyInsteadOfDecryptingGarbage) {
  Spec other_spec = GetParam();
  if (other_spec.profile == Profile::kNone) {
    --other_spec.capacity;  // Without encryption, only parameters tell keys apart.
  }
  Rig rig(GetParam(), 2);
  Rig other(other_spec, 2);
  EXPECT_EQ(rig.key.fingerprint(), rig.decryptor.fingerprint());
  EXPECT_NE(rig.key.fingerprint(), other.key.fingerprint());

  Link link = other.link();
  Sum sum = rig.sum();
  EXPECT_FALSE(rig.add(sum, other.report(link, {1, 2}), link));
  EXPECT_FALSE(other.decrypt(sum));
  EXPECT_EQ(other.drops[Drop::kWrongKey], 1U);
}

TEST_P(EveryProfile, TimesEachStageOnceAndApart) {
  struct Counting : Stopwatch {
    Duration stop(Work /*work*/) override { return Duration(1); }
  } counting;
  Rig rig(GetParam(), 2);
  rig.times = WorkTimes(counting);
  Link link = rig.link();
  Sum sum = rig.sum();
  ASSERT_TRUE(rig.add(sum, rig.report(link, {1, 2}), link));
  ASSERT_TRUE(rig.decrypt(sum));

  const int pads = GetParam().profile == Profile::kStream ? 1 : 0;
  const std::map<Work, int> expected = {{Work::kMakePad, pads},  {Work::kStorePad, pads},
                                        {Work::kEncrypt, 1},     {Work::kSerialize, 1},
                                        {Work::kDeserialize, 2}, {Work::kAdd, 1},
                                        {Work::kFinishSum, 1},   {Work::kDecrypt, 1}};
  for (const auto& [work, laps] : expected) {
    EXPECT_EQ(rig.times[work].count(), laps) << name(work);
  }
}

TEST(Encryptor, RefusesValuesThatCouldOverflowASum) {
  Rig rig(kStream, 2);
  Link link = rig.link();
  EXPECT_THROW(rig.report(link, {1, 701}), std::invalid_argument);
  EXPECT_THROW(rig.report(link, {-1, 0}), std::invalid_argument);
  EXPECT_THROW(rig.report(link, {1}), std::invalid_argument);
}

TEST(Plain, RefusesAValueOverTheMaximumAndEveryPad) {
  Rig rig({Profile::kNone, Scheme::kBfv, 200, 700}, 1);
  Link link = rig.link();
  EXPECT_FALSE(link.encryptor.wants_pad());
  Bytes report = rig.report(link, {700});
  ++report[1];
  Sum sum = rig.sum();
  EXPECT_FALSE(rig.add(sum, rig.resealed(report), link));
  EXPECT_FALSE(link.pads.store(report, rig.times, rig.drops));
  EXPECT_EQ(rig.drops[Drop::kMalformedReport], 1U);
  EXPECT_EQ(rig.drops[Drop::kMalformedPad], 1U);
}

TEST(Paper, CiphertextsAreWithinTwoPercentOfThePublishedSizes) {
  constexpr std::array<double, 4> kPublished = {131'939, 394'573, 787'791, 1'050'129};
  for (std::size_t i = 0; i < kPublished.size(); ++i) {
    EXPECT_NEAR(Context(kPaperSpecs[i]).parameters(2).ciphertext_bytes, kPublished[i],
                0.02 * kPublished[i]);
  }
}

TEST(Paper, ReportsTheSecurityLevelThatItReallyMeets) {
  const Parameters bfv = Context(kPaperSpecs[0]).parameters(2);
  EXPECT_EQ(bfv.ring_dimension, 4096U);
  EXPECT_NEAR(bfv.log2_q, 106, 0.01);
  EXPECT_EQ(bfv.security_level, "HEStd_128_classic");
  EXPECT_EQ(Context(kPaperSpecs[1]).parameters(2).security_level, "HEStd_128_classic");
}

TEST(Paper, NoChangedLengthOrParameterReachesOpenFhe) {
  Rig rig(kPaperSpecs[0], 2);
  Link link = rig.link();
  const Bytes report = rig.report(link, {1, 2});
  Sum sum = rig.sum();
  // Eight bytes of ones make a length enormous, and a residue larger than its modulus.
  std::uint64_t tried = 0;
  for (std::size_t at = 1; at + 8 < report.size(); at += at < 2500 ? 7 : 4099) {
    Bytes edited = report;
    std::fill_n(&edited[at], 8, 0xff);
    if (edited != report) {
      ++tried;
      ASSERT_FALSE(rig.add(sum, rig.resealed(edited), link)) << "at byte " << at;
    }
  }
  EXPECT_EQ(rig.drops[Drop::kMalformedReport], tried);
  EXPECT_EQ(rig.drops[Drop::kOpenFheError], 0U);
}

TEST(Paper, WithholdsWhatAWellFormedButSpoiledSumDecryptsTo) {
  // BFV gives garbage in silence, and CKKS throws that the approximation error is too high.
  for (const auto& [spec, reason] : {std::pair(kPaperSpecs[0], Drop::kImplausibleSum),
                                     std::pair(kPaperSpecs[2], Drop::kOpenFheError)}) {
    Rig rig(spec, 8);
    Bytes finished = rig.sum().finish(rig.times);
    std::fill_n(&finished[10'000], 1400, 0);
    EXPECT_FALSE(rig.decrypt(rig.resealed(finished), 0));
    EXPECT_EQ(rig.drops[reason], 1U) << spec;
  }
}

TEST(Paper, TakesTheMeanOfAFullCohortExactly) {
  Rig rig(kPaperSpecs[3], 2);
  Link link = rig.link();
  const Bytes report = rig.report(link, {1, 700});
  Sum sum = rig.sum();
  while (rig.add(sum, report, link)) {
  }
  EXPECT_EQ(rig.decrypt(sum), Values({200, 140'000}));
}

TEST(Paper, MemoryStaysFlatOverKeyLoadsAndRounds) {
  Rig rig(kPaperSpecs[0], 2);
  const auto in_use_after = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const Context context(kPaperSpecs[0]);
      rig.key = PublicKey(context, rig.keys.public_key);
      rig.decryptor = Decryptor(context, rig.keys.secret_key);
      Link link = rig.link();
      Sum sum = rig.sum();
      EXPECT_TRUE(rig.add(sum, rig.report(link, {1, round}), link));
      EXPECT_EQ(rig.decrypt(sum), Values({1, round}));
    }
    return mallinfo2().uordblks + mallinfo2().hblkhd;
  };
  const std::size_t warm = in_use_after(5);
  EXPECT_LE(in_use_after(30), warm + 16'384);
}

TEST(Compact, FitsItsSizeAtTheQuantumLevelForAnyNumberOfFields) {
  for (const Spec& spec : kCompactSpecs) {
    for (std::size_t fields = 1; fields <= kMaxFields; ++fields) {
      const Parameters parameters = Context(spec).parameters(fields);
      ASSERT_LE(parameters.report_bytes, spec.scheme == Scheme::kCkksMean ? 14'000U : 9'000U)
          << spec << " with " << fields;
      ASSERT_EQ(parameters.security_level, "HEStd_128_quantum");
    }
  }
}

class EveryCompactScheme : public testing::TestWithParam<Spec> {};
INSTANTIATE_TEST_SUITE_P(, EveryCompactScheme, testing::ValuesIn(kCompactSpecs),
                         testing::PrintToStringParamName());

TEST_P(EveryCompactScheme, SumsExtremeValuesExactlyAtEveryCountUpToCapacity) {
  for (const std::size_t fields : {2, 128}) {
    Rig rig(GetParam(), fields);
    Link link = rig.link();
    std::mt19937 random(2);
    Values values(fields);
    std::generate(values.begin(), values.end(), [&] { return random() % 2 * 700; });
    values[0] = 700;
    Sum sum = rig.sum();
    Values expected(fields);
    while (rig.add(sum, rig.report(link, values), link)) {
      add_to(expected, values);
      ASSERT_EQ(rig.decrypt(sum), expected) << sum.count() << " reports";
    }
    EXPECT_EQ(sum.count(), 200U);
  }
}

TEST(Threads, MayAllMakeTheirFirstUseAtOnce) {
  std::vector<std::future<Bytes>> threads;
  for (const Spec& spec : {kPaperSpecs[0], kPaperSpecs[0], kCompactSpecs[2], kStream, kStream}) {
    threads.push_back(std::async(std::launch::async, [spec] {
      Rig rig(spec, 2);
      Link link = rig.link();
      Sum sum = rig.sum();
      EXPECT_TRUE(rig.add(sum, rig.report(link, {1, 300}), link));
      EXPECT_EQ(rig.decrypt(sum), Values({1, 300}));
      return rig.keys.public_key;
    }));
  }
  std::set<Bytes> keys;
  for (auto& thread : threads) {
    keys.insert(thread.get());
  }
  EXPECT_EQ(keys.size(), threads.size());
  EXPECT_GE(openfhe_threads(), 1);
}

}  // namespace
}  // namespace cipherlane::he
