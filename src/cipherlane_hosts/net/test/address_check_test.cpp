// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/net/address_check.hpp"

#include <gtest/gtest.h>

#include <string>

#include "cipherlane/test_support/sockets.hpp"

namespace cipherlane::net {
namespace {

using namespace std::chrono_literals;
using test_support::await_packets;

class Addresses : public testing::Test {
 protected:
  static std::string packet(std::size_t size) { return "CL" + std::string(size - 2, 'x'); }

  /// What the station gets of a datagram.
  std::string arrive(ByteView bytes, const UdpSocket& from) {
    const auto admitted = check.admit(listener, {bytes, from.local()}, now);
    return admitted ? std::string(admitted->packet.to_text()) : "";
  }
  std::string arrive(const std::string& text) { return arrive(bytes_of(text), dialer); }

  /// All that the listener has sent to the dialer since the last call.
  std::vector<Bytes> sent() {
    listener.send_to(dialer.local(), {});
    listener.flush();
    for (std::vector<Bytes> all;;) {
      for (const Datagram& datagram : await_packets(dialer)) {
        if (datagram.bytes.empty()) {
          return all;
        }
        all.push_back(datagram.bytes.to_bytes());
      }
    }
  }

  Bytes proof_for(const Bytes& challenge) {
    EXPECT_TRUE(answer_challenge(dialer, challenge));
    dialer.flush();
    return await_packets(listener).at(0).bytes.to_bytes();
  }

  Time now{1'000'000s};
  UdpSocket listener = test_support::listen_on_loopback();
  UdpSocket dialer = UdpSocket::dial(listener.local(), test_support::kBurst);
  Peers peers;
  AddressCheck check{peers, 256};
};

TEST_F(Addresses, AnUnprovenOneGetsAtMostThreeTimesWhatItSentAndIsNotRemembered) {
  for (std::size_t size = 2; size <= 300; ++size) {
    EXPECT_EQ(arrive(packet(size)), "");
    const std::vector<Bytes> answers = sent();
    ASSERT_EQ(answers.size(), size < 10 ? 0U : 1U);
    for (const Bytes& answer : answers) {
      EXPECT_LE(answer.size(), std::min<std::size_t>(3 * size, 256));
    }
  }
  EXPECT_EQ(peers.size(), 0U);
  EXPECT_EQ(check.drops()[SocketDrop::kUnproven], 8U + 64U);
}

TEST_F(Addresses, TheFirstPacketArrivesInsideTheProofAndLaterOnesByThemselves) {
  arrive(packet(18));
  EXPECT_EQ(arrive(proof_for(sent().at(0)), dialer), packet(18));
  EXPECT_EQ(arrive(packet(256)), packet(256));
  EXPECT_TRUE(sent().empty());
  EXPECT_TRUE(check.drops().all().empty());
}

TEST_F(Addresses, AProofThatIsChangedCutOldOrFromElsewhereProvesNothing) {
  arrive(packet(18));
  const Bytes proof = proof_for(sent().at(0));
  Bytes changed = proof;
  changed[19] ^= 1U;
  arrive(changed, dialer);
  arrive(ByteView(proof).subview(0, 19), dialer);
  arrive(proof, test_support::listen_on_loopback());
  now += 10s;
  arrive(proof, dialer);
  EXPECT_EQ(check.drops()[SocketDrop::kUnproven], 4U);
  EXPECT_EQ(peers.size(), 0U);
  EXPECT_TRUE(sent().empty());
}

TEST_F(Addresses, NeitherAChallengeNorAnotherProtocolIsAnswered) {
  arrive(packet(18));
  arrive(sent().at(0), dialer);
  arrive(std::string(100, 'x'));
  EXPECT_TRUE(sent().empty());
}

TEST_F(Addresses, AProofIsRenewedWithoutAPauseAndLapsesIfItIsNot) {
  arrive(packet(18));
  arrive(proof_for(sent().at(0)), dialer);
  now += 40s;
  EXPECT_EQ(arrive(packet(18)), packet(18));
  EXPECT_EQ(arrive(packet(18)), packet(18));
  const std::vector<Bytes> renewals = sent();
  ASSERT_EQ(renewals.size(), 1U);
  EXPECT_EQ(arrive(proof_for(renewals[0]), dialer), "");
  now += 59s;
  EXPECT_EQ(arrive(packet(18)), packet(18));

  // Whoever forges the address from now on does not keep the broadcasts coming.
  now += Peers::kAudienceFor + 1s;
  EXPECT_EQ(arrive(packet(18)), "");
  peers.broadcast(now, [](const Endpoint&) { ADD_FAILURE() << "it is still in the audience"; });
}

}  // namespace
}  // namespace cipherlane::net
