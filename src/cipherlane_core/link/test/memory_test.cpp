// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <cstdlib>
#include <new>

#include "support.hpp"

namespace {

std::size_t allocated_bytes = 0;

}  // namespace

void* operator new(std::size_t size) {
  allocated_bytes += size;
  if (void* memory = std::malloc(std::max<std::size_t>(size, 1))) {
    return memory;
  }
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace cipherlane::link {
namespace {

TEST(Memory, AnIdleEndpointTakesAboutAKilobyte) {
  End role(test_config());
  const std::size_t before = allocated_bytes;
  const Endpoint endpoint(role.context, kLinkId, nullptr);
  EXPECT_GT(allocated_bytes, before);
  EXPECT_LT(allocated_bytes - before, 1200U);
}

TEST(Memory, AOnePacketMessageAllocatesNothingOnceWarm) {
  for (const std::uint8_t key : {0, 1}) {
    End a(test_config(Recovery::kFecNack, 0.1), key);
    End b(test_config(Recovery::kFecNack, 0.1), key);
    const Bytes report = message_of(50);
    b.receive_all(a.send(report));
    const std::size_t before = allocated_bytes;
    for (int round = 0; round < 1000; ++round) {
      const Time now = kStart + milliseconds(100 * round);
      a.endpoint.send(report, {Priority::kUrgent, now + milliseconds(80)}, now);
      const ByteView packet = a.endpoint.poll_packet(now, a.times).value();
      ASSERT_TRUE(b.endpoint.handle_packet(packet, now, b.times).message);
    }
    EXPECT_EQ(allocated_bytes, before);
  }
}

TEST(Memory, AnOpenFragmentTakesItsOwnSizeWhateverSizeItClaims) {
  Drops drops;
  OpenAssembler assembler(test_config(), drops);
  const Bytes payload(64);
  const Bytes packet = packet_of(
      FragmentFrame{false, false, 0, {4 << 20, 64, 128, 100}, 65000, payload}, 0, Kind::kOpen);
  const std::size_t before = allocated_bytes;
  assembler.handle_packet(1, packet, kStart);
  EXPECT_GE(assembler.reassembly_bytes(), payload.size());
  EXPECT_LT(allocated_bytes - before, 400U);
}

}  // namespace
}  // namespace cipherlane::link
