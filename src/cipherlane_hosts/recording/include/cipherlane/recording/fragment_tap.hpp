// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cipherlane/records/records.hpp"
#include "cipherlane/stations/station.hpp"

namespace cipherlane::recording {

/// Records an RSU's air packets as Fragments, in the runtimes where packets are not messages.
class FragmentTap {
 public:
  /// `host` must outlive the tap.
  FragmentTap(std::string_view slug, stations::Host& host)
      : host_(host),
        uplink_(records::uplink_topic(slug)),
        downlink_(records::downlink_topic(slug)) {}

  void received(stations::Route route, ByteView packet) { record(uplink_, route, packet); }
  void sent(stations::Route route, ByteView packet) { record(downlink_, route, packet); }

 private:
  void record(const std::string& topic, stations::Route route, ByteView packet) {
    if (route.medium != stations::Medium::kAir) {
      return;
    }
    fragment_.peer = route.peer;
    fragment_.data.assign(packet.begin(), packet.end());
    records::to_cdr(fragment_, cdr_);
    host_.record(topic, cdr_);
  }

  stations::Host& host_;
  std::string uplink_;
  std::string downlink_;
  records::Fragment fragment_;
  Bytes cdr_;
};

}  // namespace cipherlane::recording
