// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/pq/initiator.hpp"
#include "cipherlane/pq/responder.hpp"
#include "cipherlane/session/port.hpp"
#include "scene.hpp"

namespace cipherlane::roles {

/// A vehicle or RSU that says whatever a test wants, under the suite `none`.
class Rogue : public Scene, public session::Output {
 protected:
  Rogue() { config.handshake.suite = &pq::find_suite("none"); }

  void shake_hands(std::uint32_t link, std::uint64_t serial) {
    pq::Identity identity = hop == Hop::kAir ? pseudonym_ : rsu_;
    identity.certificate.serial = serial;
    pq::Initiator initiator(*config.handshake.suite, identity, keys().trust(), pq::Kind::kRsu,
                            "crossing");
    pq::Responder stand_in(*config.handshake.suite, rsu_, keys().trust(), pq::Kind::kPseudonym, 1s,
                           1s);
    WorkTimes times(stopwatch());
    ASSERT_FALSE(initiator.handle_beacon(stand_in.beacon(bed.now(), times), bed.now(), times));
    port().send_open(0, link, session::Type::kRequest,
                     *initiator.request(session::handshake_context(link), bed.now(), times));
    bed.run_for(1ms);
  }

  void say(link::Endpoint& endpoint, const Bytes& message, Duration wait = 1ms) {
    WorkTimes times(stopwatch());
    endpoint.send(message, {}, bed.now());
    port().flush(0, endpoint, bed.now(), times);
    bed.run_for(wait);
  }

  session::Port& port() {
    if (!port_) {
      port_.emplace(tune(config, hop), *this, drops_, 0);
    }
    return *port_;
  }

  Hop hop = Hop::kAir;

 private:
  void send(Hop, std::uint64_t, ByteView bytes) override {
    bed.inject({hop, true, bytes.to_bytes()});
  }
  void link_event(const LinkEvent&) override {}
  void warn(std::string_view, std::string_view) override {}
  Stopwatch& stopwatch() override { return Scene::stopwatch; }

  pq::Identity pseudonym_ = keys().fleet({1}).pseudonyms[0];
  pq::Identity rsu_ = keys().rsu(0).identity;
  Drops drops_;
  std::optional<session::Port> port_;
};

}  // namespace cipherlane::roles
