// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <cmath>
#include <random>
#include <set>
#include <vector>

#include "bits.hpp"
#include "cipherlane/base/codec.hpp"
#include "rig.hpp"
#include "secret_pad.hpp"
#include "word_code.hpp"
#include "word_poly.hpp"

namespace cipherlane::he {
namespace {

// Where the words start in each message.
constexpr std::size_t kPadWords = 5;
constexpr std::size_t kReportWords = 7;
constexpr std::size_t kSumWords = 1 + kSumHeaderBytes;

struct Position {
  PadId pad;
  std::size_t offset;
};

Position position_of(ByteView report) {
  Reader reader(report.subview(1));
  return {reader.u32(), reader.u16()};
}

struct Load {
  std::uint32_t capacity;
  std::size_t fields;
  std::size_t links;  ///< Fewer than the capacity, where pads for all would take too long.
  int rounds;
};

std::ostream& operator<<(std::ostream& out, const Load& load) {
  return out << load.capacity << "_reports_of_" << load.fields;
}

class StreamLoad : public testing::TestWithParam<Load> {};
INSTANTIATE_TEST_SUITE_P(, StreamLoad,
                         testing::Values(Load{200, 128, 200, 36}, Load{1000, 6, 1000, 6},
                                         Load{5000, 14, 100, 6}, Load{47'142, 4, 100, 3}),
                         testing::PrintToStringParamName());

TEST_P(StreamLoad, SumsAreExactWithExtremeValuesLostReportsAndPadChanges) {
  const Load& load = GetParam();
  Rig rig({Profile::kStream, Scheme::kBfv, load.capacity, 700}, load.fields);
  std::mt19937 random(load.capacity);
  std::vector<Link> links;
  links.reserve(load.links);
  for (std::size_t i = 0; i < load.links; ++i) {
    links.push_back(rig.link(i));
  }
  PadId newest_pad = 0;
  for (int round = 0; round < load.rounds; ++round) {
    const bool lossy = round % 3 == 1;
    Sum sum = rig.sum();
    Values expected(load.fields);
    for (std::size_t i = 0; i < load.capacity; ++i) {
      Link& link = links[i % links.size()];
      Values values(load.fields);
      std::generate(values.begin(), values.end(), [&] { return random() % 701; });
      values[0] = 700;
      values[1] = 0;
      const Bytes report = rig.report(link, values);
      newest_pad = std::max(newest_pad, position_of(report).pad);
      if (lossy && random() % 500 == 0) {
        link.encryptor.pad_unknown(position_of(report).pad);
      } else if (!lossy || random() % 5 != 0) {
        ASSERT_TRUE(rig.add(sum, report, link));
        add_to(expected, values);
      }
    }
    ASSERT_EQ(sum.count() == load.capacity, !lossy);
    ASSERT_EQ(rig.decrypt(sum), expected) << "round " << round;
  }
  EXPECT_GT(newest_pad, 1U);
}

TEST(Stream, NoPadCoefficientIsUsedTwice) {
  // Words have 36 bits here. Chance may repeat one of them, but not two neighbours.
  Rig rig({Profile::kStream, Scheme::kBfv, 5000, 700}, 100);
  Link link = rig.link();
  std::mt19937 random(3);
  std::set<std::pair<PadId, std::size_t>> positions;
  std::set<std::pair<std::uint64_t, std::uint64_t>> neighbours;
  for (int i = 0; i < 200; ++i) {
    const Bytes report = rig.report(link, Values(100, 0));
    const Position at = position_of(report);
    ASSERT_LE(at.offset + 100, 2048U);
    const ByteView words = ByteView(report).subview(kReportWords);
    for (std::size_t field = 0; field < 100; ++field) {
      ASSERT_TRUE(positions.emplace(at.pad, at.offset + field).second);
    }
    // The values never change, so a coefficient that served again would show as the same word.
    for (std::size_t field = 1; field < 100; ++field) {
      ASSERT_TRUE(
          neighbours.emplace(packed_word(words, field - 1, 36), packed_word(words, field, 36))
              .second);
    }
    // Nothing that the RSU can say turns the cursor back.
    if (random() % 10 == 0) {
      link.encryptor.pad_unknown(at.pad);
    }
    link.encryptor.acknowledge(at.pad);
    link.encryptor.acknowledge(at.pad - 1);
  }
  EXPECT_GT(positions.rbegin()->first, 10U);
}

TEST(Stream, TheDifferenceOfTwoSumsDoesNotShowThePadOfWhoJoined) {
  Rig rig(kStream, 2);
  Link link = rig.link();
  const Pad pad = link.encryptor.make_pad(rig.times);
  link.encryptor.acknowledge(link.pads.store(pad.bytes, rig.times, rig.drops).value());
  Sum sum = rig.sum();
  const Bytes before = sum.finish(rig.times);
  ASSERT_TRUE(rig.add(sum, rig.report(link, {1, 250}), link));
  const Bytes after = sum.finish(rig.times);
  EXPECT_NE(sum.finish(rig.times), after);

  constexpr unsigned kWidth = 29;
  int close = 0;
  for (std::size_t i = 0; i < 2048; ++i) {
    const auto word = [&](ByteView message, std::size_t start) {
      return packed_word(message.subview(start), i, kWidth);
    };
    const std::uint64_t gap =
        word(after, kSumWords) - word(before, kSumWords) - word(pad.bytes, kPadWords);
    close += ((gap + 512) & low_bits(kWidth)) < 1024 ? 1 : 0;
  }
  EXPECT_LT(close, 5);  // Without the fresh zero, all 2,048 would be.
  EXPECT_EQ(rig.decrypt(after, 1), Values({1, 250}));
}

TEST(Stream, TheErrorOfOneTermIsWhatTheWidthIsDerivedFrom) {
  // Under a t far too large for these words, rounding shows as an error of many steps.
  const Spec fine = {Profile::kStream, Scheme::kBfv, 40'000, 700};
  const Lattice lattice = small_lattice(fine);
  const LatticeKey key(lattice, lattice.generate_keys());
  Ring coarse_ring = lattice.ring();
  coarse_ring.plaintext_modulus = 101;
  const WordCode code({Profile::kStream, Scheme::kBfv, 100, 1}, coarse_ring, 128);

  constexpr double kValue = 1e7;
  double squares = 0;
  for (int i = 0; i < 32; ++i) {
    Bytes packed;
    code.round(key.encrypt(Slots(128, kValue)).coefficients(), packed);
    for (const auto& slot : key.decrypt(lattice.rebuild(code.lift(packed), 128), 128)) {
      squares += std::pow(slot.real() - kValue, 2);
    }
  }
  const double steps_per_unit = std::ldexp(28'000'001.0, -static_cast<int>(code.width()));
  EXPECT_NEAR(std::sqrt(squares / (32 * 128)) / steps_per_unit, 10.67, 1.0);
}

TEST(Pads, AreUsedOnlyOnceAcknowledged) {
  Rig rig(kStream, 2);
  Encryptor encryptor(rig.key, 2, 0);
  EXPECT_FALSE(encryptor.encrypt({1, 2}, rig.times));
  ASSERT_TRUE(encryptor.wants_pad());
  const Pad pad = encryptor.make_pad(rig.times);
  EXPECT_EQ(pad.bytes.size(), rig.context.parameters(2).pad_bytes);
  EXPECT_FALSE(encryptor.wants_pad());
  EXPECT_THROW(encryptor.make_pad(rig.times), std::logic_error);

  encryptor.acknowledge(pad.id + 1);
  EXPECT_FALSE(encryptor.ready());
  encryptor.acknowledge(pad.id);
  EXPECT_TRUE(encryptor.ready());
  EXPECT_FALSE(encryptor.wants_pad());
}

TEST(Pads, RunOutWhileTheNextIsUnacknowledged) {
  Rig rig(kStream, 128);
  Link link = rig.link();
  rig.supply(link);
  std::optional<Pad> next;
  int reports = 0;
  while (link.encryptor.encrypt(Values(128), rig.times)) {
    ++reports;
    if (link.encryptor.wants_pad()) {
      next = link.encryptor.make_pad(rig.times);
    }
  }
  EXPECT_EQ(reports, 16);
  link.encryptor.pad_unknown(next.value().id);  // The upload is given up.
  link.encryptor.acknowledge(next->id);
  EXPECT_FALSE(link.encryptor.ready());
  EXPECT_TRUE(link.encryptor.wants_pad());
}

TEST(Pads, AreWantedAtStaggeredTimesWithRoomLeftForTheUpload) {
  for (const auto& [fields, fewest, most] : {std::tuple(8, 26, 154), std::tuple(128, 8, 14)}) {
    Rig rig(kStream, fields);
    std::set<int> reports_left;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Link link = rig.link(seed);
      int left = 2048 / fields;
      do {
        rig.report(link, Values(fields));
        --left;
      } while (!link.encryptor.wants_pad());
      reports_left.insert(left);
    }
    EXPECT_GE(*reports_left.begin(), fewest);
    EXPECT_LE(*reports_left.rbegin(), most);
    EXPECT_GE(*reports_left.rbegin() - *reports_left.begin(), (most - fewest) * 3 / 4);
  }
}

TEST(Pads, ThatTheRsuDoesNotKnowAreNamedAndReplaced) {
  Rig rig(kStream, 2);
  Link link = rig.link();
  const Bytes report = rig.report(link, {1, 100});
  link.pads = PadStore(rig.key);
  Sum sum = rig.sum();
  const Added added = sum.add(report, link.pads, rig.times, rig.drops);
  EXPECT_FALSE(added.ok);
  EXPECT_EQ(rig.drops[Drop::kUnknownPad], 1U);

  link.encryptor.pad_unknown(added.unknown_pad.value());
  EXPECT_FALSE(link.encryptor.ready());
  ASSERT_TRUE(rig.add(sum, rig.report(link, {1, 200}), link));
  EXPECT_EQ(rig.decrypt(sum), Values({1, 200}));
}

TEST(Pads, AreNotReadPastTheirEnd) {
  Rig rig(kStream, 2);
  Link link = rig.link();
  Bytes report = rig.report(link, {1, 100});
  report[5] = 2047 % 256;
  report[6] = 2047 / 256;
  Sum sum = rig.sum();
  EXPECT_FALSE(rig.add(sum, rig.resealed(report), link));
  EXPECT_EQ(rig.drops[Drop::kMalformedReport], 1U);
}

TEST(PadStore, KeepsTheThreeNewestAndRefusesOtherBytesUnderAKnownId) {
  Rig rig(kStream, 2);
  Link link = rig.link();
  std::vector<Pad> pads;
  for (int i = 0; i < 4; ++i) {
    pads.push_back(link.encryptor.make_pad(rig.times));
    link.encryptor.pad_unknown(pads.back().id);
  }
  const auto store = [&](ByteView bytes) { return link.pads.store(bytes, rig.times, rig.drops); };
  for (const std::size_t index : {0, 3, 1, 3, 2, 2}) {
    EXPECT_EQ(store(pads[index].bytes), pads[index].id);
  }
  EXPECT_EQ(link.pads.find(pads[0].id), nullptr);
  EXPECT_NE(link.pads.find(pads[1].id), nullptr);

  EXPECT_FALSE(store(pads[0].bytes));
  pads[3].bytes[100] ^= 1;
  EXPECT_FALSE(store(rig.resealed(pads[3].bytes)));
  EXPECT_EQ(rig.drops[Drop::kPadConflict], 2U);

  EXPECT_FALSE(store(pads[3].bytes));
  EXPECT_FALSE(store(ByteView(pads[2].bytes).subview(0, 1400)));
  EXPECT_FALSE(store({}));
  EXPECT_EQ(rig.drops[Drop::kMalformedPad], 3U);
}

TEST(SecretPad, WipesEachCoefficientAsItIsTaken) {
  Residues c0(10, low_bits(50));
  SecretPad pad(1, c0, 7, 50);
  EXPECT_EQ(c0, Residues(10));
  EXPECT_EQ(pad.memory().size(), 44U);
  Residues taken(3);
  for (const std::size_t used : {3U, 6U}) {
    pad.take(taken);
    EXPECT_EQ(taken, Residues(3, low_bits(50)));
    for (std::size_t i = 0; i < 7; ++i) {
      EXPECT_EQ(packed_word(pad.memory(), i, 50), i < used ? 0 : low_bits(50));
    }
  }
  EXPECT_THROW(pad.take(taken), std::logic_error);
}

TEST(WordCode, RoundsACoefficientAsAnExactDivisionDoes) {
  __extension__ using Wide = unsigned __int128;
  std::mt19937_64 random(5);
  for (const std::uint32_t capacity : {1U, 30U, 1000U, 10'000U}) {
    const Spec spec{Profile::kStream, Scheme::kBfv, capacity, 700};
    const Ring ring = small_lattice(spec).ring();
    const WordCode code(spec, ring, 8);
    const std::uint64_t q = ring.moduli[0];
    std::vector<std::uint64_t> coefficients = {0, 1, q / 2, q - 1};
    for (int i = 0; i < 2000; ++i) {
      // On both sides of the middle between two words.
      const Wide odd = (random() & low_bits(code.width())) * 2 + 1;
      const auto middle = static_cast<std::uint64_t>(odd * q >> (code.width() + 1));
      coefficients.insert(coefficients.end(), {middle, (middle + 1) % q, random() % q});
    }
    for (const std::uint64_t each : coefficients) {
      const auto word = static_cast<std::uint64_t>(((Wide{each} << code.width()) + q / 2) / q);
      ASSERT_EQ(code.to_word(each), word & low_bits(code.width())) << each;
    }
  }
}

TEST(WordPoly, RotatesNegacyclicallyAtEveryWidth) {
  constexpr std::size_t kSize = 67;
  std::mt19937_64 random(4);
  for (unsigned width = 1; width <= kMaxWordBits; ++width) {
    std::vector<std::uint64_t> words(kSize);
    std::generate(words.begin(), words.end(), std::ref(random));
    Bytes packed;
    pack(kSize, width, packed, [&](std::size_t i) { return words[i]; });
    ASSERT_EQ(packed.size(), packed_size(kSize, width));
    WordPoly term(kSize, width);
    term.unpack(packed);

    WordPoly sum(kSize, width);
    std::vector<std::uint64_t> expected(kSize);
    for (std::size_t offset = 0; offset < kSize; offset += 3) {
      sum.add_rotated(term, offset);
      for (std::size_t i = 0; i < kSize; ++i) {
        expected[i] += i + offset < kSize ? words[i + offset] : -words[i + offset - kSize];
        ASSERT_EQ(sum[i], expected[i] & low_bits(width)) << "width " << width;
      }
    }
  }
}

TEST(Threads, SumsStayExactWhileVehiclesComeGoMissRoundsAndChangePads) {
  for (const bool ahead : {false, true}) {
    make_zeros_ahead(ahead);
    Rig rig({Profile::kStream, Scheme::kBfv, 200, 700}, 128);  // A pad lasts 16 reports.
    make_zeros_ahead(false);
    std::mt19937_64 random(5);
    std::vector<Link> links;
    while (links.size() < 12) {
      links.push_back(rig.link(links.size()));
    }
    for (int round = 0; round < 80; ++round) {
      links[random() % links.size()] = rig.link(round);
      Sum sum = rig.sum();
      Values expected(rig.fields);
      for (Link& link : links) {
        const Values values(rig.fields, static_cast<std::int64_t>(random() % 701));
        // One in ten does not report, and one in ten is lost. Some rounds have nobody.
        const std::uint64_t fate = round % 30 == 29 ? 0 : random() % 10;
        if (const Bytes report = fate > 0 ? rig.report(link, values) : Bytes(); fate > 1) {
          ASSERT_TRUE(rig.add(sum, report, link));
          add_to(expected, values);
        }
      }
      ASSERT_EQ(rig.decrypt(sum), expected) << "round " << round;
    }
  }
}

}  // namespace
}  // namespace cipherlane::he
