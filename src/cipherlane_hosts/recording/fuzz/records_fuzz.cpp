// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// The bus's frames, the CDR of every record, and what the recorder makes of them.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "cipherlane/bus/frame.hpp"
#include "cipherlane/fuzzing/target.hpp"
#include "cipherlane/net/descriptor.hpp"
#include "cipherlane/test_support/stations.hpp"

namespace cipherlane::fuzzing {
namespace {

using namespace records;

enum Action : std::uint8_t { kDecode, kRecord, kFrame, kCount };

struct Codec {
  Bytes (*blank)();
  bool (*reads)(ByteView cdr);
};

template <typename Record>
bool reads(ByteView cdr) {
  const std::optional<Record> record = from_cdr<Record>(cdr);
  if (record) {
    // Padding may hold anything, so the bytes are only the same from the second time on.
    const Bytes written = to_cdr(*record);
    require(written.size() <= cdr.size(), "a record holds no more than was read");
    require(to_cdr(from_cdr<Record>(written).value()) == written,
            "a record is written back the same");
  }
  return record.has_value();
}

template <typename... Records>
constexpr std::array<Codec, sizeof...(Records)> codecs(const std::tuple<Records...>& /*types*/) {
  return {Codec{[] { return to_cdr(Records{}); }, reads<Records>}...};
}

const auto kCodecs = codecs(EveryRecord());

/// One of the records that make a round's metrics.
std::pair<std::string_view, Bytes> part_of_round(Step& step) {
  const unsigned part = step.u8() % 4;
  const std::uint64_t round = step.u8();
  if (part == 0) {
    return {ReportsSent::kTopic,
            to_cdr(ReportsSent{"North St", round, 1, {7}, {1}, {2}, {3}, {4}, {1}, {60}})};
  }
  if (part == 1) {
    return {RsuRound::kTopic,
            to_cdr(RsuRound{"North St", round, 9, true, false, {7}, {8}, {1}, {1}, {1}, 1, 60})};
  }
  if (part == 2) {
    return {ZoneResults::kTopic,
            to_cdr(ZoneResults{records::Header(), 0, "North St", round, 1, {{}}, 10, 1})};
  }
  return {ClockReading::kTopic, to_cdr(ClockReading{"rsu", "North St", true, 7, 1, 2, 3, 0})};
}

class Desk {
 public:
  void take(Step& step) {
    const auto action = step.choose<Action>();
    if (action == kDecode) {
      const Codec& codec = step.pick(kCodecs);
      // Zeros after a blank record are the elements of any array whose count an edit raises.
      Bytes cdr = codec.blank();
      cdr.resize(cdr.size() + step.u8());
      through_ |= codec.reads(step.edit(cdr));
      return;
    }
    const auto [topic, cdr] = part_of_round(step);
    Bytes frame;
    bus::append_frame(frame, {topic, Time(), action == kRecord ? step.edit(cdr) : cdr});
    // The step has no edits left if they went into the record.
    receive(step.edit(frame));
  }

  bool through() const { return through_; }

 private:
  /// In two reads, as a stream may be cut anywhere.
  void receive(ByteView bytes) {
    for (const ByteView piece : {bytes.subview(0, 5), bytes.subview(5)}) {
      const ssize_t written = pwrite(stream_.get(), piece.data(), piece.size(), sent_.size());
      require(written == static_cast<ssize_t>(piece.size()), "memory can be written");
      Writer(sent_).raw(piece);
      reader_.read_from(stream_.get());
      while (const std::optional<bus::Frame> frame = reader_.next()) {
        bus::append_frame(taken_, *frame);
        through_ |= !recorder_.handle_record(frame->topic, frame->time, frame->payload).empty();
      }
    }
    require(same_bytes(taken_, ByteView(sent_).subview(0, taken_.size())),
            "frames are written back as the stream that they came in");
  }

  net::Descriptor stream_{memfd_create("bus", MFD_CLOEXEC)};
  Bytes sent_;
  Bytes taken_;
  bus::FrameReader reader_;
  test_support::MemoryBag bag_;
  recording::Recorder recorder_{test_support::two_rsus(), {}, bag_, Time()};
  bool through_ = false;
};

}  // namespace

std::vector<Bytes> seeds() {
  std::vector<Bytes> all;
  for (const std::uint8_t action : {kRecord, kFrame}) {
    all.push_back(script({{action, 3, 1}, {action, 0, 1}, {action, 1, 1}, {action, 2, 1}}));
  }
  for (std::size_t type = 0; type < kCodecs.size(); ++type) {
    all.push_back(script({{kDecode, static_cast<std::uint8_t>(type), 64}}));
  }
  return all;
}

bool run(ByteView input) {
  Desk desk;
  for (Step& step : steps_of(input, 64)) {
    desk.take(step);
  }
  return desk.through();
}

}  // namespace cipherlane::fuzzing
