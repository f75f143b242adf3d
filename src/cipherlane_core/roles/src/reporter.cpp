// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "reporter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cipherlane/base/locality.hpp"
#include "cipherlane/roles/privacy.hpp"
#include "repairs.hpp"

namespace cipherlane::roles {
namespace {

using namespace std::chrono_literals;
using session::Use;

/// For so long after its goodbye, a vehicle repeats it if it is asked.
constexpr Duration kLinger = 150ms;
constexpr Duration kFurthestAhead = 5s;

}  // namespace

Reporter::Reporter(Garage& garage, std::size_t site, std::string_view vehicle,
                   pq::Identity pseudonym, session::ClockOffset& clock, session::Gate& gate,
                   HeKeys& keys, Time now)
    : garage_(garage),
      port_(garage.port),
      site_(site),
      encrypted_values_(garage.config.encrypted_values(site)),
      vehicle_(vehicle),
      clock_(clock),
      gate_(gate),
      keys_(keys),
      joining_since_(now),
      dialer_(port_, site, garage.config.sites[site].name,
              pq::Initiator(*garage.config.handshake.suite, std::move(pseudonym), garage.trust,
                            pq::Kind::kRsu, garage.config.sites[site].name),
              clock, &gate) {}

void Reporter::take_turn(Time now) {
  if (link_) {
    link_->supply.take_turn(now);
  } else {
    dialer_.take_turn(now);
  }
}

void Reporter::handle_packet(const link::Header& header, ByteView packet, Time now) {
  const bool broadcast = header.link_id == link::kEveryLink;
  const std::optional<ByteView> message = broadcast ? dialer_.handle_broadcast(header, packet, now)
                                                    : dialer_.handle_packet(header, packet, now);
  if (message && !(broadcast ? handle_broadcast(*message, now) : handle_message(*message, now))) {
    port_.drops.count(session::Drop::kMalformedMessage);
  }
  follow_dialer(now);
}

void Reporter::handle_trust(Time now) {
  dialer_.handle_trust(garage_.trust);
  follow_dialer(now);
}

void Reporter::handle_timeout(Time now) {
  dialer_.handle_timeout(now);
  follow_dialer(now);
  if (!link_) {
    return;
  }
  if (link_->waiting && now >= link_->waiting->slot) {
    send_waiting(now);
  }
  link_->supply.handle_timeout(now);
  follow_dialer(now);
}

Time Reporter::next_deadline() const {
  if (!link_) {
    return dialer_.next_deadline();
  }
  return std::min({dialer_.next_deadline(), link_->supply.next_deadline(),
                   link_->waiting ? link_->waiting->slot : kNever});
}

void Reporter::prefetch(session::Dialer::Path path) const {
  if (agreed()) {
    dialer_.endpoint(session::Dialer::Path::kLink).prefetch();
    if (path != session::Dialer::Path::kLink) {
      dialer_.endpoint(path).prefetch();
    }
    link_->supply.encryptor().prefetch();
    cipherlane::prefetch(link_->said.data(), sizeof(Said));
  }
}

void Reporter::prefetch_keys(session::Dialer::Path path) const {
  if (!agreed()) {
    return;
  }
  dialer_.endpoint(path).prefetch_keys();
  if (path == session::Dialer::Path::kLink) {
    link_->supply.encryptor().prefetch_keys();
    for (const Said& said : link_->said) {
      cipherlane::prefetch(said.message.data(), said.message.size());
    }
  }
}

SentReport Reporter::report(Round round, he::Values values, Time now) {
  send_waiting(now);
  WorkTimes times = port_.timer();
  const Reporting& reporting = garage_.config.reporting;
  values.resize(encrypted_values_);
  const Bytes ciphertext = reporting.noise ? link_->supply.encrypt(weigh(reporting, values), times)
                                           : link_->supply.encrypt(values, times);
  compose(port_.scratch, Type::kReport).u64(round).raw(ciphertext);
  const link::Transmission sent = say(round, slot_in(round).value(), now, times);
  ++garage_.reports_sent;
  return {link_->id, sent, times[Work::kEncrypt], times[Work::kSerialize], times[Work::kFragment],
          vehicle_};
}

void Reporter::pass(Round round, Time now) {
  if (!link_ || (!link_->announced && !ready())) {
    return;
  }
  compose(port_.scratch, Type::kPass).u64(round);
  const std::optional<Time> slot = slot_in(round);
  if (slot && link_->announced) {
    WorkTimes times = port_.timer();
    say(round, *slot, now, times);
  } else if (!link_->seat && now >= link_->announce_at) {
    dialer_.send_scratch(now);
    link_->announced = true;
    link_->announce_at = now + port_.tuning.retry_after;
  }
}

Time Reporter::leave(Round round, Time now) {
  dialer_.leave(now);
  if (!link_) {
    return now;
  }
  compose(port_.scratch, session::Type::kClose);
  const std::optional<Time> slot = slot_in(round);
  if (!slot || now >= deadline_of(round)) {
    dialer_.send_scratch(now);
    return now + kLinger;
  }
  WorkTimes times = port_.timer();
  say(round, *slot, now, times);
  return std::max(now, *slot) + kLinger;
}

std::optional<Time> Reporter::slot_in(Round round) const {
  const Slots& slots = garage_.slots;
  if (!link_->seat) {
    return slots.unseated_reports ? std::optional(start_of(round)) : std::nullopt;
  }
  const std::optional<std::size_t> slot = slots.of_seat(*link_->seat, link_->size, round);
  return slot ? std::optional(start_of(round) + slots.report_at(*slot)) : std::nullopt;
}

/// Sends the message in the port's `scratch`.
link::Transmission Reporter::say(Round round, Time slot, Time now, WorkTimes& times) {
  link_->announced = true;
  std::vector<Said>& said = link_->said;
  Bytes message;
  while (!said.empty() && deadline_of(said.front().round) <= now) {
    message = std::move(said.front().message);  // For its memory.
    said.erase(said.begin());
  }
  message = port_.scratch;
  if (now < slot) {
    if (const link::Transmission planned = port_.tuning.plan(message.size()); planned.packets > 1) {
      link_->waiting = {round, std::move(message), slot};
      return planned;
    }
  }
  const link::Transmission sent = send(round, message, Use::kReport, slot, now, times);
  if (sent.packets == 1 && link_->seat && port_.tuning.repairs()) {
    said.push_back({round, *link_->seat, std::move(message), std::max(now, slot)});
  }
  return sent;
}

link::Transmission Reporter::send(Round round, ByteView message, Use use, Time slot, Time now,
                                  WorkTimes& times) {
  const Slots& slots = garage_.slots;
  const bool chooses = use == Use::kReport && slots.window > Duration::zero();
  gate_.set_slot(slot, chooses ? slots.end(link_->size) : Duration::zero());
  return dialer_.send(message, for_use(use, deadline_of(round)), now, times);
}

void Reporter::send_waiting(Time now) {
  if (const std::optional<Waiting> waiting = std::exchange(link_->waiting, std::nullopt)) {
    WorkTimes times = port_.timer();
    send(waiting->round, waiting->message, Use::kReport, now, now, times);
  }
}

/// Or nearly. What is taken for a later round would keep out all that come before it.
bool Reporter::has_begun(Round round, Time now) const {
  return round <= garage_.config.reporting.round_at(clock_.to_remote(now) + kFurthestAhead);
}

Time Reporter::start_of(Round round) const {
  return clock_.to_local(garage_.config.reporting.start_of(round));
}

Time Reporter::deadline_of(Round round) const {
  return start_of(round) + garage_.config.reporting.deadline;
}

/// Starts afresh with each new link, and notes when one is fit for reports.
void Reporter::follow_dialer(Time now) {
  if (link_ && !dialer_.connected()) {
    link_.reset();
    joining_since_ = now;
  }
  if (dialer_.idle() && gate_.link_id() == dialer_.link_id()) {
    gate_.set_linked(false);
    dialer_.ask_for_turn(now);
  }
  if (!link_ && dialer_.connected()) {
    link_.emplace(Link{dialer_.link_id(), Supply(garage_, site_, dialer_, gate_, keys_)});
  }
  if (ready() && !std::exchange(link_->joined, true)) {
    session::LinkEvent joined = dialer_.event(session::LinkEvent::Step::kJoined);
    joined.duration = now - joining_since_;
    port_.output.link_event(joined);
  }
}

bool Reporter::handle_message(ByteView message, Time now) {
  Reader reader(message);
  const Type type = read_type(reader);
  if (type != Type::kStatus && type != Type::kWideStatus) {
    return link_->supply.handle_message(type, reader, now);
  }
  const std::optional<Status> status = Status::decode(type, reader);
  if (status) {
    link_->supply.handle_terms(status->terms, now);
    link_->seating = 0;  // In case the last was forged, with a number that the RSU will not reach.
    take_advisory(*status, now);
  }
  return status.has_value();
}

/// Any vehicle with a link could have made it. So it never changes what is encrypted, or for whom.
bool Reporter::handle_broadcast(ByteView message, Time now) {
  Reader reader(message);
  const Type type = read_type(reader);
  if (type == Type::kSeating) {
    return handle_seating(reader, now);
  }
  if (type == Type::kMissing) {
    return handle_missing(reader, now);
  }
  return is_notice(type) && handle_notice(type, reader, now);
}

bool Reporter::handle_seating(Reader& reader, Time now) {
  const std::optional<Seating> seating = Seating::decode(reader);
  if (!seating || seating->size.slots > garage_.slots.most) {
    return false;
  }
  if (seating->number > link_->seating) {
    link_->seating = seating->number;
    link_->size = seating->size;
    std::optional<std::size_t>& seat = link_->seat;
    for (const Seating::Move& move : seating->moves) {
      if (move.link == link_->id) {
        seat = move.seat;
      } else if (seat == move.seat) {
        seat.reset();
      }
    }
    if (seat >= link_->size.seats) {
      seat.reset();
    }
    if (seat || !link_->announced) {
      dialer_.confirm(now);
    }
  }
  if (reader.done()) {
    return true;
  }
  const std::optional<Status> status = Status::decode(read_type(reader), reader);
  if (status && status->terms.zones == garage_.config.sites[site_].zones.size()) {
    take_advisory(*status, now);
  }
  return status.has_value();
}

bool Reporter::handle_missing(Reader& reader, Time now) {
  const std::optional<Missing> missing = Missing::decode(reader);
  if (!missing) {
    return false;
  }
  const Slots& slots = garage_.slots;
  // A request that comes sooner than this has crossed the report on its way.
  const Duration crossed =
      port_.tuning.delay() * (port_.tuning.air.collides() ? 1 : 2) + lull(port_.tuning, slots) / 2;
  for (Said& said : link_->said) {
    if (said.round != missing->round || now - said.sent_at < crossed) {
      continue;
    }
    const std::optional<std::size_t> place = missing->place_of(said.seat);
    for (std::size_t copy = 0; place && copy < missing->copies; ++copy) {
      const Time slot = now + slots.start(*place * missing->copies + copy);
      if (slot < deadline_of(said.round)) {
        WorkTimes times = port_.timer();
        send(said.round, said.message, Use::kRepair, slot, now, times);
        said.sent_at = now + slots.start(*place * missing->copies);
        ++garage_.reports_repeated;
      }
    }
  }
  return true;
}

bool Reporter::handle_notice(Type type, Reader& reader, Time now) {
  Notice notice{static_cast<std::uint8_t>(type), reader.u64(), reader.rest().to_bytes()};
  if (reader.ok() && link_->supply.agreed() && has_begun(notice.round, now) &&
      notice.round > link_->notices[notice.type].round) {
    link_->notices[notice.type] = std::move(notice);
  }
  return reader.ok();
}

void Reporter::take_advisory(const Status& status, Time now) {
  if (link_->supply.agreed() && status.round > link_->advised && has_begun(status.round, now) &&
      !status.speed_mmps.empty()) {
    link_->advised = status.round;
    Advisory advisory{site_, vehicle_, status.round, {}};
    for (const std::uint32_t speed : status.speed_mmps) {
      advisory.speed_mps.push_back(speed == Status::kWithheld ? std::nan("") : speed / 1e3);
    }
    garage_.output.advised(advisory);
  }
}

}  // namespace cipherlane::roles
