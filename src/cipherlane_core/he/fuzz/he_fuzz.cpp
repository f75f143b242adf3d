// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Keys, pads, reports and sums of every profile and scheme, behind their checksums.

#include <openssl/sha.h>

#include <algorithm>
#include <map>

#include "cipherlane/base/error.hpp"
#include "cipherlane/fuzzing/target.hpp"
#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/encryptor.hpp"
#include "cipherlane/he/sum.hpp"
#include "envelope.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace he;

enum Action : std::uint8_t { kPad, kReport, kFinish, kSum, kTotal, kKey, kCount };

constexpr std::uint32_t kMaxValue = 300;
constexpr std::int64_t kValue = 7;
constexpr std::array<std::size_t, 3> kFieldCounts = {3, 1, kMaxFields};
constexpr std::array<Spec, 11> kSpecs = {{
    {Profile::kNone, Scheme::kBfv, 4, kMaxValue},
    {Profile::kStream, Scheme::kBfv, 4, kMaxValue},
    {Profile::kCompact, Scheme::kBfv, 4, kMaxValue},
    {Profile::kCompact, Scheme::kBgv, 4, kMaxValue},
    {Profile::kCompact, Scheme::kCkks, 4, kMaxValue},
    {Profile::kCompact, Scheme::kCkksMean, 4, kMaxValue},
    {Profile::kPaper, Scheme::kBfv, 4, kMaxValue},
    {Profile::kPaper, Scheme::kBgv, 4, kMaxValue},
    {Profile::kPaper, Scheme::kCkks, 4, kMaxValue},
    {Profile::kPaper, Scheme::kCkksMean, 4, kMaxValue},
    {Profile::kStream, Scheme::kBfv, 5000, kMaxValue},  // Its words have more than 32 bits.
}};

/// A key pair and one honest message of each kind. Each is made once in a process.
struct Specimens {
  static const Specimens& of(Step& step) {
    static std::map<std::pair<const Spec*, std::size_t>, Specimens> made;
    const Spec& spec = step.pick(kSpecs);
    const std::size_t fields = step.pick(kFieldCounts);
    return made.try_emplace({&spec, fields}, spec, fields).first->second;
  }

  Specimens(const Spec& spec, std::size_t field_count) : fields(field_count), context(spec) {
    Stopwatch untimed;
    WorkTimes times(untimed);
    Drops drops;
    Encryptor encryptor(key, fields, 0);
    PadStore pads(key);
    if (encryptor.wants_pad()) {
      pad = encryptor.make_pad(times).bytes;
      encryptor.acknowledge(pads.store(pad, times, drops).value());
    }
    report = encryptor.encrypt(Values(fields, kValue), times).value();
    Sum one(key, fields);
    one.add(report, pads, times, drops);
    sum = one.finish(times);
  }

  std::size_t fields;
  Context context;
  KeyPair keys = context.generate_keys();
  PublicKey key{context, keys.public_key};
  Decryptor decryptor{context, keys.secret_key};
  Bytes pad;
  Bytes report;
  Bytes sum;  ///< of that one report
};

class Round {
 public:
  explicit Round(Step& setup) : honest_(Specimens::of(setup)) {}

  void take(Step& step) {
    switch (step.choose<Action>()) {
      case kPad:
        pads_.store(forge(honest_.pad, step), times_, drops_);
        break;
      case kReport:
        add(forge(honest_.report, step));
        break;
      case kFinish:
        finish();
        break;
      case kSum: {
        const std::uint32_t reporters = step.u8();
        decrypt(forge(honest_.sum, step), reporters);
        break;
      }
      case kTotal:
        decrypt_total(step);
        break;
      default:
        load_key(step);
    }
  }

  bool through() const { return through_; }

 private:
  Bytes forge(const Bytes& original, Step& step) {
    const bool damaged = step.flag();
    Bytes message = step.edit(original);
    if (!damaged && message.size() >= kChecksumBytes) {
      message.resize(message.size() - kChecksumBytes);
      seal(honest_.key.fingerprint(), message);
    }
    forged_ |= message != original;
    return message;
  }

  void add(ByteView report) {
    const std::uint32_t before = sum_.count();
    const bool added = sum_.add(report, pads_, times_, drops_).ok;
    require(sum_.count() == before + added && sum_.count() <= honest_.context.spec().capacity,
            "a sum counts the reports that it takes, up to its capacity");
    require(drops_[Drop::kOpenFheError] == 0, "OpenFHE is given no report that it cannot read");
  }

  void finish() {
    const std::optional<Values> sums = decrypt(sum_.finish(times_), sum_.count());
    require(forged_ || sums == Values(honest_.fields, kValue * sum_.count()),
            "honest reports give their exact sum");
  }

  std::optional<Values> decrypt(ByteView sum, std::uint32_t reporters) {
    Drops drops;
    auto sums = honest_.decryptor.decrypt(sum, honest_.fields, reporters, times_, drops);
    check(sums, reporters, drops);
    return sums;
  }

  void decrypt_total(Step& step) {
    if (honest_.context.spec().scheme != Scheme::kCkksMean) {
      const std::uint32_t reporters = step.u8();
      Drops drops;
      check(
          honest_.decryptor.decrypt_total({{honest_.sum, 1}, {forge(honest_.sum, step), reporters}},
                                          honest_.fields, times_, drops),
          1 + reporters, drops);
    }
  }

  void check(const std::optional<Values>& sums, std::int64_t reporters, const Drops& drops) {
    require(sums.has_value() == drops.all().empty(), "a refused sum has a reason");
    if (sums) {
      through_ = true;
      require(sums->size() == honest_.fields, "no more comes out than the fields");
      const auto [least, most] = std::minmax_element(sums->begin(), sums->end());
      require(*least >= 0 && *most <= reporters * kMaxValue, "what comes out is in range");
    }
  }

  /// A round trip's receiver encrypts under whatever key its sender gives it.
  void load_key(Step& step) {
    const bool secret = step.flag();
    const bool damaged = step.flag();
    Bytes bytes = step.edit(secret ? honest_.keys.secret_key : honest_.keys.public_key);
    if (!damaged && bytes.size() >= SHA256_DIGEST_LENGTH) {
      const std::size_t covered = bytes.size() - SHA256_DIGEST_LENGTH;
      SHA256(bytes.data(), covered, &bytes[covered]);
    }
    try {
      if (secret) {
        Drops drops;
        const Decryptor decryptor(honest_.context, bytes);
        check(decryptor.decrypt(honest_.sum, honest_.fields, 1, times_, drops), 1, drops);
      } else {
        const Bytes sum = Sum(PublicKey(honest_.context, bytes), honest_.fields).finish(times_);
        require(sum.size() == honest_.sum.size(), "a key that loads can be used");
        decrypt(sum, 0);
      }
    } catch (const ConfigError&) {
      forged_ = true;
    }
  }

  const Specimens& honest_;
  PadStore pads_{honest_.key};
  Sum sum_{honest_.key, honest_.fields};
  Stopwatch untimed_;
  WorkTimes times_{untimed_};
  Drops drops_;
  bool forged_ = false;
  bool through_ = false;
};

}  // namespace

std::vector<Bytes> seeds() {
  std::vector<Bytes> all;
  for (std::size_t index = 0; index < kSpecs.size(); ++index) {
    const auto method = static_cast<std::uint8_t>(index);
    all.push_back(script({{method}, {kPad, 0}, {kReport, 0}, {kFinish}}));
    all.push_back(script({{method}, {kSum, 1, 0}}));
    all.push_back(script({{method}, {kKey, static_cast<std::uint8_t>(method % 2), 0}}));
    if (kSpecs[method].scheme == Scheme::kBfv) {
      all.push_back(script({{method}, {kTotal, 1, 0}}));
    }
  }
  return all;
}

bool run(ByteView input) {
  std::vector<Step> steps = steps_of(input, 8);
  Round round(steps.front());
  std::for_each(steps.begin() + 1, steps.end(), [&](Step& step) { round.take(step); });
  return round.through();
}

}  // namespace cipherlane::fuzzing
