// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/signaller.hpp"
#include "scene.hpp"

namespace cipherlane::roles {
namespace {

/// A signaller and a TMC, whose packets arrive at once.
class Signals : public Scene, public KeyHolderOutput {
 protected:
  void start(pq::Kind kind, std::string_view subject) {
    tmc.emplace(config, keys().tmc(), *this,
                [this](ByteView phases) { taken.emplace_back(phases.to_text()); });
    signaller.emplace(config, keys().trust(),
                      keys().authority().issue(kind, subject, {kStart, kStart + 1h}), kTmcPeer,
                      *this, drops, 0);
  }

  void run_for(Duration span) {
    for (const Time end = now + span; now < end; now += 10ms) {
      signaller->handle_timeout(now);
      tmc->handle_timeout(now);
      for (; !in_flight_.empty(); in_flight_.pop_front()) {
        const auto& [peer, packet] = in_flight_.front();
        peer == kTmcPeer ? tmc->handle_packet(0, packet, now)
                         : signaller->handle_packet(packet, now);
      }
    }
  }

  void send(const std::string& phases) {
    signaller->send(bytes_of(phases), now);
    run_for(100ms);
  }

  Time now = kStart;
  Drops drops;
  std::vector<std::string> taken;
  std::optional<Tmc> tmc;
  std::optional<Signaller> signaller;

 private:
  static constexpr std::uint64_t kTmcPeer = 7;

  void send(Hop, std::uint64_t peer, ByteView packet) override {
    in_flight_.emplace_back(peer, packet.to_bytes());
  }
  void link_event(const LinkEvent&) override {}
  void warn(std::string_view, std::string_view) override {}
  void decrypted(const Result&) override {}
  Stopwatch& stopwatch() override { return Scene::stopwatch; }

  std::deque<std::pair<std::uint64_t, Bytes>> in_flight_;
};

TEST_F(Signals, PhasesWaitASecondForTheLink) {
  start(pq::Kind::kSignals, kSignalsSubject);
  signaller->send(bytes_of("stale"), now);
  now += 1s;
  send("first");
  send("second");
  EXPECT_EQ(taken, (std::vector<std::string>{"first", "second"}));
  EXPECT_EQ(drops[Drop::kNoBackhaul], 1U);
}

TEST_F(Signals, ThoseOfACityFitInOneMessage) {
  config.sites.resize(500, config.sites[0]);
  start(pq::Kind::kSignals, kSignalsSubject);
  send(std::string(50'000, 'x'));
  EXPECT_EQ(taken.size(), 1U);
}

TEST_F(Signals, AnRsuCannotSendThem) {
  start(pq::Kind::kRsu, "crossing");
  send("green");
  EXPECT_EQ(tmc->drops()[session::Drop::kMalformedMessage], 1U);
  start(pq::Kind::kRsu, kSignalsSubject);
  send("green");
  EXPECT_GT(tmc->drops()[Drop::kUnknownRsu], 0U);
  EXPECT_TRUE(taken.empty());
}

TEST_F(Signals, AVehicleCannotSendThem) {
  start(pq::Kind::kPseudonym, kSignalsSubject);
  send("green");
  EXPECT_GT(tmc->drops()[name(pq::Refusal::kWrongKind)], 0U);
  EXPECT_TRUE(taken.empty());
}

TEST_F(Signals, TheyPassUnderTheSuiteNoneToo) {
  config.handshake.suite = &pq::find_suite("none");
  start(pq::Kind::kSignals, kSignalsSubject);
  send("green");
  EXPECT_EQ(taken.size(), 1U);
}

}  // namespace
}  // namespace cipherlane::roles
