// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <malloc.h>

#include <cstdlib>
#include <new>

#include "scene.hpp"

namespace {

std::size_t live_bytes = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  void* memory = std::malloc(std::max<std::size_t>(size, 1));
  live_bytes += malloc_usable_size(memory);
  return memory;
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) {
    return memory;
  }
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
  live_bytes -= malloc_usable_size(memory);
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

namespace cipherlane::roles {
namespace {

class Churn : public Scene {
 protected:
  /// The heap of all three roles once so many new vehicles have passed, one each round, and their
  /// tickets have ended. One packet in ten is lost, goodbyes too.
  std::size_t heap_after(int vehicles) {
    constexpr int kStay = 25;
    bed.filter = [this](const Packet&) { return ++packets_ % 10 != 0; };
    drive(vehicles + kStay, [&, first = passed_, round = 0](int) mutable {
      Vehicles present;
      for (int i = std::max(0, round - kStay + 1); i <= std::min(round, vehicles - 1); ++i) {
        present[std::to_string(first + i)] = west(10);
      }
      ++round;
      return present;
    });
    passed_ += vehicles;
    drive(6200, Vehicles{});
    // Parts of handshakes that timed out are freed when the next one comes.
    bed.filter = nullptr;
    drive(1, Vehicles{{"last", west(10)}});
    drain();
    TearDown();
    bed.log = {};
    return live_bytes;
  }

 private:
  int passed_ = 0;
  int packets_ = 0;
};

TEST_F(Churn, VehiclesThatHaveGoneLeaveNothingBehind) {
  config.handshake.signature = &pq::find_signature("ml-dsa-44");  // the quickest to make keys for
  config.handshake.rotation = 2s;
  config.reporting.fields.assign(62, {"own", 1});  // so that a pad lasts 16 reports
  start(602);
  // The first wave fills what has a fixed size, such as the TMC's list of the rounds it has seen.
  const std::size_t warm = heap_after(300);
  // Half of the smallest block that each vehicle could leave.
  EXPECT_LT(heap_after(300), warm + std::size_t{300} * 12);
  EXPECT_GT(bed.rsu().counters().at("pads_stored"), 1000U);
  EXPECT_EQ(bed.fleet().counters().at("pseudonyms_reused"), 0U);
}

}  // namespace
}  // namespace cipherlane::roles
