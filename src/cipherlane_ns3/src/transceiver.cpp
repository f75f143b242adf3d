// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only

#include "transceiver.hpp"

#include <ns3/channel-access-manager.h>
#include <ns3/error-rate-model.h>
#include <ns3/interference-helper.h>
#include <ns3/llc-snap-header.h>
#include <ns3/mobility-model.h>
#include <ns3/simulator.h>
#include <ns3/wifi-mac.h>
#include <ns3/wifi-net-device.h>
#include <ns3/wifi-psdu.h>
#include <ns3/wifi-utils.h>

#include <algorithm>

namespace adapter {
namespace {

constexpr double kLightMetresPerS = 299'792'458;
/// A frame is forgotten this long after its end, unless it is among the last few.
constexpr int kMemoryUs = 500;
constexpr std::size_t kLastFew = 4;

ns3::Time now() { return ns3::Simulator::Now(); }

/// An acknowledgement has none here, as whoever waits for one still has its frame queued.
Party addressee_of(const ns3::WifiPsdu& psdu) {
  return psdu.GetHeader(0).IsData() ? label_of(**psdu.begin()).to : kNobody;
}

}  // namespace

Label label_of(const ns3::WifiMpdu& frame) {
  const ns3::Ptr<ns3::Packet> packet = frame.GetPacket()->Copy();
  packet->RemoveAtStart(ns3::LLC_SNAP_HEADER_LENGTH);
  return Label::of(*packet);
}

ns3::TypeId Transceiver::GetTypeId() {
  static const ns3::TypeId id =
      ns3::TypeId("adapter::Transceiver").SetParent<YansWifiPhy>().AddConstructor<Transceiver>();
  return id;
}

void Transceiver::join(Air& air) {
  air_ = &air;
  air.transceivers.push_back(this);
  known_ = air.frames;
  const ns3::Ptr<ns3::WifiMac> mac = GetDevice()->GetMac();
  queues_ = {mac->GetTxopQueue(ns3::AC_VO), mac->GetTxopQueue(ns3::AC_BE)};
}

void Transceiver::StartTx(ns3::Ptr<const ns3::WifiPpdu> ppdu) {
  catch_up();
  std::deque<Frame>& recent = air_->recent;
  const ns3::Time forgotten = now() - ns3::MicroSeconds(kMemoryUs);
  while (recent.size() > kLastFew &&
         recent[0].start + recent[0].duration + recent[0].reserved < forgotten) {
    recent.pop_front();
  }

  const ns3::WifiPsdu& psdu = *ppdu->GetPsdu();
  const Party to = addressee_of(psdu);
  const Frame frame{.number = air_->frames + 1,
                    .ppdu = ppdu,
                    .origin = GetMobility()->GetPosition(),
                    .sent_dbm = GetTxPowerForTransmission(ppdu),
                    .start = now(),
                    .duration = ppdu->GetTxDuration(),
                    .reserved = psdu.GetDuration()};
  known_ = frame.number;
  attends_until_ = std::max(attends_until_, now() + frame.duration);
  for (Transceiver* other : air_->transceivers) {
    const bool addressed = other->owner != kNobody && (to == kEveryVehicle || to == other->owner);
    if (other != this && (addressed || other->attends())) {
      other->catch_up();
      other->known_ = frame.number;
      const Signal signal = other->signal_of(frame);
      other->receive(signal);
      if (addressed) {
        other->attends_until_ = std::max(other->attends_until_, signal.end + frame.reserved);
      }
    }
  }
  recent.push_back(frame);
  air_->frames = frame.number;
}

bool Transceiver::attends() const {
  return is_rsu || !air_->shortcut || now() < attends_until_ ||
         std::ranges::any_of(queues_, [](const auto& queue) { return queue->GetNPackets() > 0; });
}

Transceiver::Signal Transceiver::signal_of(const Frame& frame) const {
  const ns3::Vector here = GetMobility()->GetPosition();
  const ns3::Time start =
      frame.start + ns3::Seconds(ns3::CalculateDistance(frame.origin, here) / kLightMetresPerS);
  return {&frame, start, start + frame.duration,
          ns3::DbmToW(frame.sent_dbm - air_->path.loss_db(frame.origin, here))};
}

void Transceiver::receive(const Signal& signal) {
  if (signal.watts < ns3::DbmToW(GetRxSensitivity() - kHalfWidthDb)) {
    return;
  }
  const auto arrive = [this, ppdu = signal.frame->ppdu, watts = signal.watts,
                       duration = signal.frame->duration] {
    if (now() < occupied_until_) {
      interfere(ppdu, watts, duration);
    } else {
      ns3::RxPowerWattPerChannelBand power{{GetBand(GetChannelWidth()), watts}};
      StartReceivePreamble(ppdu, power, duration);
    }
  };
  ns3::Simulator::Schedule(std::max(signal.start, now()) - now(), arrive);
}

void Transceiver::interfere(const ns3::Ptr<const ns3::WifiPpdu>& ppdu, double watts,
                            const ns3::Time& duration) {
  ns3::RxPowerWattPerChannelBand power{{GetBand(GetChannelWidth()), watts}};
  m_interference->Add(ppdu, duration, power, GetCurrentFrequencyRange());
  SwitchMaybeToCcaBusy(ppdu);
}

void Transceiver::catch_up() {
  if (known_ >= air_->frames) {
    return;
  }
  std::vector<Signal> missed;
  for (const Frame& frame : air_->recent) {
    if (frame.number > known_) {
      const Signal signal = signal_of(frame);
      if (now() < signal.start + GetPreambleDetectionDuration()) {
        receive(signal);  // It is too early to have noticed this one.
      } else {
        missed.push_back(signal);
      }
    }
  }
  known_ = air_->frames;
  // The time may lie in the past. The MAC counts its AIFS and its slots from there.
  GetDevice()->GetMac()->GetChannelAccessManager()->NotifyNavStartNow(follow(missed) - now());
  for (const Signal& signal : missed) {
    if (signal.end > now()) {
      interfere(signal.frame->ppdu, signal.watts, signal.end - now());
    }
  }
}

/// Finds the frames that the receiver would have locked on to, and gives the time until which the
/// MAC would have taken the medium to be busy.
ns3::Time Transceiver::follow(const std::vector<Signal>& missed) {
  const double sensitivity_w = ns3::DbmToW(GetCcaSensitivityThreshold() - kHalfWidthDb);
  ns3::Time busy_until;
  for (const Signal& signal : missed) {
    if (signal.watts < sensitivity_w) {
      continue;
    }
    // Against the noise and the other frames that begin before `time`.
    const auto ratio = [&](const ns3::Time& time) {
      double watts = ns3::DbmToW(kNoiseDbm);
      for (const Signal& other : missed) {
        if (&other != &signal && other.start < time && other.end > signal.start) {
          watts += other.watts;
        }
      }
      return signal.watts / watts;
    };
    ns3::Time silence;
    if (signal.start >= occupied_until_ &&
        ratio(signal.start + GetPreambleDetectionDuration()) >= ns3::DbToRatio(kPreambleDb)) {
      occupied_until_ = signal.end;
      const ns3::WifiPpdu& ppdu = *signal.frame->ppdu;
      const double decoded = m_interference->GetErrorRateModel()->GetChunkSuccessRate(
          ppdu.GetTxVector().GetMode(), ppdu.GetTxVector(), ratio(signal.end),
          8 * ppdu.GetPsdu()->GetSize());
      // A frame with errors is followed by EIFS, which leaves time for an acknowledgement.
      silence = decoded > 0.5 ? signal.frame->reserved : GetSifs() + GetAckTxTime();
    }
    busy_until = std::max(busy_until, signal.end + silence);
  }
  return busy_until;
}

}  // namespace adapter
