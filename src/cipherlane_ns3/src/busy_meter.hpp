// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <ns3/simulator.h>
#include <ns3/wifi-phy-listener.h>

#include <algorithm>
#include <vector>

namespace adapter {

/// Adds up the time for which a PHY sends, receives or finds the air busy.
class BusyMeter final : public ns3::WifiPhyListener {
 public:
  ns3::Time total() const { return counted_ - ahead(); }

  void NotifyRxStart(ns3::Time duration) override { add(duration); }
  void NotifyTxStart(ns3::Time duration, ns3::dBm_u /*power*/) override { add(duration); }
  void NotifyCcaBusyStart(ns3::Time duration, ns3::WifiChannelListType /*channel*/,
                          const std::vector<ns3::Time>& /*per_20_mhz*/) override {
    add(duration);
  }
  void NotifyRxEndOk() override {}
  void NotifyRxEndError() override {}
  void NotifySwitchingStart(ns3::Time /*duration*/) override {}
  void NotifySleep() override {}
  void NotifyOff() override {}
  void NotifyWakeup() override {}
  void NotifyOn() override {}

 private:
  ns3::Time ahead() const { return std::max(until_ - ns3::Simulator::Now(), ns3::Time()); }

  void add(const ns3::Time& duration) {
    if (duration > ahead()) {
      counted_ += duration - ahead();
      until_ = ns3::Simulator::Now() + duration;
    }
  }

  ns3::Time counted_;  ///< Up to `until_`.
  ns3::Time until_;
};

}  // namespace adapter
