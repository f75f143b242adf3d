// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <ns3/wifi-mac-queue.h>
#include <ns3/yans-wifi-phy.h>

#include <cstdint>
#include <deque>
#include <vector>

#include "network.hpp"
#include "winner_b1.hpp"

namespace adapter {

/// ns-3 takes some thresholds as those of 20 MHz, and lowers them by this for 10 MHz.
inline constexpr double kHalfWidthDb = 3.0103;
inline constexpr double kNoiseFigureDb = 9;
/// With the thermal noise of 10 MHz.
inline constexpr double kNoiseDbm = -104 + kNoiseFigureDb;
/// A preamble is detected if it is this far above noise and interference. It is ns-3's default.
inline constexpr double kPreambleDb = 4;

/// Of a data frame.
Label label_of(const ns3::WifiMpdu& frame);

class Transceiver;

/// A frame that is in the air, or was lately.
struct Frame {
  std::uint64_t number = 0;
  ns3::Ptr<const ns3::WifiPpdu> ppdu;
  ns3::Vector origin;
  double sent_dbm = 0;
  ns3::Time start;
  ns3::Time duration;
  ns3::Time reserved;  ///< How long after its end it asks others to be silent.
};

/// The channel that all transceivers share.
struct Air {
  bool shortcut = true;  ///< Without it, every transceiver attends to every frame.
  WinnerB1 path;
  std::vector<Transceiver*> transceivers;
  std::deque<Frame> recent;
  std::uint64_t frames = 0;
};

/// ns-3's PHY, spared the frames that cannot matter to it. A vehicle attends to the air only while
/// it has something to send, or a frame for it is arriving. When it begins to, it catches up.
class Transceiver final : public ns3::YansWifiPhy {
 public:
  static ns3::TypeId GetTypeId();

  void join(Air& air);
  /// Tells ns-3 what the frames that it was spared have left behind: interference, a busy medium
  /// and an occupied receiver. Call it before a packet is queued.
  void catch_up();
  void StartTx(ns3::Ptr<const ns3::WifiPpdu> ppdu) override;

  Party owner = kNobody;
  bool is_rsu = false;

 private:
  /// A frame as it is at this antenna.
  struct Signal {
    const Frame* frame;
    ns3::Time start;
    ns3::Time end;
    double watts;
  };

  bool attends() const;
  Signal signal_of(const Frame& frame) const;
  void receive(const Signal& signal);
  void interfere(const ns3::Ptr<const ns3::WifiPpdu>& ppdu, double watts,
                 const ns3::Time& duration);
  ns3::Time follow(const std::vector<Signal>& missed);

  Air* air_ = nullptr;
  std::vector<ns3::Ptr<ns3::WifiMacQueue>> queues_;
  std::uint64_t known_ = 0;  ///< The number of the last frame that it has been told of.
  ns3::Time attends_until_;
  ns3::Time occupied_until_;  ///< By a frame whose start it was spared.
};

}  // namespace adapter
