// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "cipherlane/udp/recorder_loop.hpp"

#include <algorithm>

#include "cipherlane/net/clock.hpp"
#include "cipherlane/udp/drop_report.hpp"

namespace cipherlane::udp {
namespace {

/// How long clients get to send their last records and leave.
constexpr Duration kClosingTime = std::chrono::seconds(2);

}  // namespace

void run_recorder(const stations::Settings& settings, const records::RunInfo& info, bus::Hub& hub,
                  recording::BagWriter& bag, process::Waiter& waiter) {
  recording::Recorder recorder(settings, info, bag, net::unix_now());
  DropReport drop_report("recorder");

  const bus::FrameHandler record = [&](const bus::Frame& frame) {
    for (const Bytes& metrics : recorder.handle_record(frame.topic, frame.time, frame.payload)) {
      hub.publish({records::RoundMetrics::kTopic, frame.time, metrics});
    }
  };
  const auto record_drops = [&] {
    if (const auto status = drop_report.make({&hub.drops(), &recorder.drops()})) {
      record({records::RoleStatus::kTopic, net::unix_now(), records::to_cdr(*status)});
    }
  };
  const auto serve_until = [&](Time deadline) {
    std::vector<pollfd> interests = hub.interests();
    waiter.wait(interests, std::min(deadline, bag.next_tick()));
    hub.serve(record);
    const Time now = net::unix_now();
    if (now >= bag.next_tick()) {
      record_drops();
    }
    bag.tick(now);
  };

  while (!waiter.stop_requested()) {
    serve_until(kNever);
  }
  hub.begin_closing();
  const Time give_up = net::unix_now() + kClosingTime;
  while (hub.has_clients() && net::unix_now() < give_up) {
    serve_until(give_up);
  }
  record_drops();
  bag.close();
}

}  // namespace cipherlane::udp
