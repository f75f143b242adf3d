// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/roles/tmc.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "cipherlane/roles/signaller.hpp"
#include "cipherlane/session/listener.hpp"
#include "key_holder.hpp"

namespace cipherlane::roles {

using session::Session;

class Tmc::State final : private session::Listener::Handler {
 public:
  State(const Config& config, TmcKeys keys, KeyHolderOutput& output, TakeSignals take_signals)
      : sites_(config.sites),
        take_signals_(std::move(take_signals)),
        key_holder_(config, keys.he_secret_key, output, drops_),
        port_(tune(config, Hop::kBackhaul), output, drops_, 0),
        listener_(
            port_,
            pq::Responder(*config.handshake.suite, std::move(keys.identity), keys.trust,
                          pq::Kind::kRsu, config.handshake.freshness, config.handshake.rotation),
            *this) {
    listener_.admit(pq::Kind::kSignals);
  }

 private:
  friend class Tmc;

  bool handle_opened(Session session, const pq::Peer& peer, std::uint32_t /*link*/) override {
    // The suite `none` shows no certificate, so there the name must do.
    if (peer.kind ? peer.kind == pq::Kind::kSignals : peer.subject == kSignalsSubject) {
      return true;
    }
    const auto site = std::find_if(sites_.begin(), sites_.end(),
                                   [&](const Site& each) { return each.name == peer.subject; });
    if (site == sites_.end()) {
      drops_.count(Drop::kUnknownRsu);
      port_.output.warn(Drop::kUnknownRsu, "RSU " + peer.subject + " is not in the scenario");
      return false;
    }
    site_of_[session] = site - sites_.begin();
    return true;
  }

  void handle_closed(Session session) override { site_of_.erase(session); }

  ByteView status(Session session) override {
    return is_rsu(session) ? ByteView(key_holder_.status(site_of_.at(session))) : ByteView();
  }

  /// Any other link is one for signal phases.
  bool is_rsu(Session session) const { return site_of_.count(session) > 0; }

  void handle_message(Session session, const link::Received& received, Time now) override {
    Reader reader(*received.message);
    const Type type = read_type(reader);
    if (!is_rsu(session)) {
      if (type != Type::kSignals) {
        drops_.count(session::Drop::kMalformedMessage);
      } else if (take_signals_) {
        take_signals_(reader.rest());
      }
      return;
    }
    const Round round = reader.u64();
    const std::uint32_t reporters = reader.u32();
    if ((type != Type::kSum && type != Type::kProbe) || !reader.ok()) {
      drops_.count(session::Drop::kMalformedMessage);
      return;
    }
    const KeyHolder::Answer answer = key_holder_.handle_sum(
        site_of_.at(session), round, reporters, reader.rest(), type == Type::kProbe, now);
    if (answer.verdict) {
      listener_.send(session, answer.verdict->encode(), {}, now);
    } else if (answer.new_status) {
      listener_.send(session, status(session), {}, now);
    }
  }

  const std::vector<Site> sites_;
  const TakeSignals take_signals_;
  Drops drops_;
  KeyHolder key_holder_;
  session::Port port_;
  session::Listener listener_;
  std::unordered_map<Session, std::size_t> site_of_;
};

Tmc::Tmc(const Config& config, TmcKeys keys, KeyHolderOutput& output, TakeSignals take_signals)
    : state_(std::make_unique<State>(config, std::move(keys), output, std::move(take_signals))) {}

Tmc::~Tmc() = default;

void Tmc::handle_packet(std::uint64_t peer, ByteView packet, Time now) {
  state_->listener_.handle_packet(peer, packet, now);
}

void Tmc::handle_trust(const pq::Trust& trust, Time now) {
  state_->listener_.handle_trust(trust, now);
}

void Tmc::handle_timeout(Time now) { state_->listener_.handle_timeout(now); }

Time Tmc::next_deadline() const { return state_->listener_.next_deadline(); }

std::optional<he::Values> Tmc::decrypt_total(std::size_t site,
                                             const std::vector<he::Subtotal>& sums) {
  return state_->key_holder_.decrypt_total(site, sums);
}

bool Tmc::notify(std::size_t site, const Notice& notice, Time expires, Time now) {
  Bytes message;
  compose(message, notice.type).u64(notice.round).raw(notice.body);
  bool sent = false;
  for (const auto& [session, its_site] : state_->site_of_) {
    if (its_site == site) {
      state_->listener_.send(session, message, {link::Priority::kUrgent, expires, false}, now);
      sent = true;
    }
  }
  return sent;
}

Counters Tmc::counters() const {
  Counters counters = state_->key_holder_.counters();
  counters["links"] = state_->listener_.size();
  return counters;
}

const Drops& Tmc::drops() const { return state_->drops_; }

}  // namespace cipherlane::roles
