// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only

// IEEE 802.11p outside the context of a BSS: all RSUs and vehicles share one channel of 10 MHz.

#include <ns3/boolean.h>
#include <ns3/config.h>
#include <ns3/constant-position-mobility-model.h>
#include <ns3/double.h>
#include <ns3/node.h>
#include <ns3/qos-txop.h>
#include <ns3/queue-size.h>
#include <ns3/simulator.h>
#include <ns3/socket.h>
#include <ns3/string.h>
#include <ns3/uinteger.h>
#include <ns3/wifi-mac-queue.h>
#include <ns3/wifi-mac.h>
#include <ns3/wifi-mpdu.h>
#include <ns3/wifi-net-device.h>
#include <ns3/yans-wifi-channel.h>
#include <ns3/yans-wifi-helper.h>

#include <deque>
#include <map>
#include <set>
#include <string>

#include "busy_meter.hpp"
#include "network.hpp"
#include "transceiver.hpp"

namespace adapter {
namespace {

constexpr std::uint32_t kIpAndUdpBytes = 28;
constexpr std::uint16_t kIpv4 = 0x0800;
/// The standard's threshold for energy without a preamble, in 10 MHz.
constexpr double kEnergyDetectionDbm = -65;
/// The user priority that selects the voice class.
constexpr std::uint8_t kVoicePriority = 6;
/// Out of everyone's reach.
constexpr double kParkedAtM = 1e9;

std::string mode_of(const std::string& mbps) {
  if (!std::set<std::string>{"3", "4.5", "6", "9", "12", "18", "24", "27"}.contains(mbps)) {
    throw std::invalid_argument("bit_rate_mbps=" + mbps + " is not a rate of 802.11p");
  }
  return "OfdmRate" + (mbps == "4.5" ? "4_5" : mbps) + "MbpsBW10MHz";
}

/// Sets a class of access as the standard does outside a BSS, where it sends one frame at a time.
void set_access(ns3::QosTxop& access, std::uint8_t aifsn, std::uint32_t least_window,
                std::uint32_t greatest_window) {
  access.SetAifsn(aifsn);
  access.SetMinCw(least_window);
  access.SetMaxCw(greatest_window);
  access.SetTxopLimit({});
}

struct TransceiverHelper : ns3::YansWifiPhyHelper {
  TransceiverHelper() {
    m_phys.front().SetTypeId(Transceiver::GetTypeId());
    SetChannel(ns3::CreateObject<ns3::YansWifiChannel>());  // ns-3 wants one. It carries nothing.
  }
};

class Wifi final : public Network {
 public:
  Wifi(const Settings& settings, Listener& listener)
      : listener_(listener),
        retries_(settings.number("retries", 0, 15)),
        rsu_height_m_(settings.number("rsu_height_m", 1.0, 100.0)),
        lifetime_(ns3::Seconds(settings.number("lifetime_ms", 0.001, 1e9) / 1e3)) {
    const auto packets = settings.number<std::uint32_t>("queue_packets", 1, 1'000'000);
    ns3::Config::SetDefault("ns3::WifiMacQueue::MaxDelay", ns3::TimeValue(lifetime_));
    ns3::Config::SetDefault("ns3::WifiMacQueue::MaxSize",
                            ns3::QueueSizeValue({ns3::QueueSizeUnit::PACKETS, packets}));

    air_.shortcut = settings.number("shortcut", 0, 1) == 1;
    phy_.Set("ChannelSettings", ns3::StringValue("{178, 10, BAND_5GHZ, 0}"));
    const ns3::DoubleValue power(settings.number("power_dbm", -10.0, 50.0));
    phy_.Set("TxPowerStart", power);
    phy_.Set("TxPowerEnd", power);
    phy_.Set("RxNoiseFigure", ns3::DoubleValue(kNoiseFigureDb));
    // A weaker frame is not received, and nobody waits for it, but it still interferes.
    const double sensitivity_dbm = settings.number("sensitivity_dbm", -100.0, -65.0);
    phy_.SetPreambleDetectionModel("ns3::ThresholdPreambleDetectionModel", "MinimumRssi",
                                   ns3::DoubleValue(sensitivity_dbm), "Threshold",
                                   ns3::DoubleValue(kPreambleDb));
    phy_.Set("CcaSensitivity", ns3::DoubleValue(sensitivity_dbm + kHalfWidthDb));
    phy_.Set("CcaEdThreshold", ns3::DoubleValue(kEnergyDetectionDbm));

    mac_.SetType("ns3::AdhocWifiMac", "QosSupported", ns3::BooleanValue(true), "FrameRetryLimit",
                 ns3::UintegerValue(retries_ + 1));
    const ns3::StringValue mode(mode_of(settings.text("bit_rate_mbps")));
    wifi_.SetStandard(ns3::WIFI_STANDARD_80211p);
    wifi_.SetRemoteStationManager("ns3::ConstantRateWifiManager", "DataMode", mode, "ControlMode",
                                  mode, "NonUnicastMode", mode);
  }

  void add_rsu(Party rsu, Point position, double /*range_m*/) override {
    Device& device = take_device(rsu);
    device.mobility->SetPosition({position.x, position.y, rsu_height_m_});
    device.phy->is_rsu = true;
    device.phy->RegisterListener(meters_[rsu] = std::make_shared<BusyMeter>());
  }

  void place(Party vehicle, Point position) override {
    const auto known = in_use_.find(vehicle);
    const Device& device = known != in_use_.end() ? *known->second : take_device(vehicle);
    device.mobility->SetPosition({position.x, position.y, kVehicleHeightM});
  }

  /// ns-3 cannot take a device off a channel. So it is parked far away until its queue has run out,
  /// and then serves another vehicle.
  void remove(Party vehicle) override {
    Device* const device = in_use_.extract(vehicle).mapped();
    device->phy->owner = kNobody;
    device->mobility->SetPosition({0, kParkedAtM, kVehicleHeightM});
    parked_.emplace_back(ns3::Simulator::Now() + lifetime_, device);
  }

  /// Only a frame to the broadcast address goes without an acknowledgement.
  void send(Party from, Label label, std::uint32_t bytes) override {
    const auto to = in_use_.find(label.to);
    const Device& device = *in_use_.at(from);
    ns3::WifiNetDevice& sender = *device.net;
    const bool acknowledged = retries_ > 0 && to != in_use_.end();
    const ns3::Ptr<ns3::Packet> packet = label.on_packet_of(bytes + kIpAndUdpBytes);
    const bool background = label.to == kBackground;
    if (!background) {
      ns3::SocketPriorityTag priority;
      priority.SetPriority(kVoicePriority);
      packet->AddPacketTag(priority);
    }
    const ns3::WifiMacQueue& queue =
        *sender.GetMac()->GetTxopQueue(background ? ns3::AC_BE : ns3::AC_VO);
    const std::uint32_t accepted = queue.GetTotalReceivedPackets();
    device.phy->catch_up();
    sender.Send(packet, acknowledged ? to->second->net->GetAddress() : sender.GetBroadcast(),
                kIpv4);
    if (queue.GetTotalReceivedPackets() == accepted) {
      listener_.unsent(label, false);  // A full queue calls no trace.
    }
  }

  ns3::Time busy(Party rsu) const override { return meters_.at(rsu)->total(); }

 private:
  struct Device {
    ns3::Ptr<ns3::WifiNetDevice> net;
    ns3::Ptr<ns3::MobilityModel> mobility;
    ns3::Ptr<Transceiver> phy;
  };

  Device& take_device(Party owner) {
    Device* device = nullptr;
    if (!parked_.empty() && parked_.front().first < ns3::Simulator::Now()) {
      device = parked_.front().second;
      parked_.pop_front();
    } else {
      device = &make_device();
    }
    device->phy->owner = owner;
    return *(in_use_[owner] = device);
  }

  Device& make_device() {
    Device& device = devices_.emplace_back();
    const auto node = ns3::CreateObject<ns3::Node>();
    device.mobility = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
    node->AggregateObject(device.mobility);
    device.net = ns3::DynamicCast<ns3::WifiNetDevice>(wifi_.Install(phy_, mac_, node).Get(0));
    set_access(*device.net->GetMac()->GetQosTxop(ns3::AC_VO), 2, 3, 7);
    set_access(*device.net->GetMac()->GetQosTxop(ns3::AC_BE), 6, 15, 1023);
    device.phy = ns3::DynamicCast<Transceiver>(device.net->GetPhy());
    device.phy->join(air_);
    // It may have to send, or hear, before the event that would initialise it.
    node->Initialize();

    device.net->SetReceiveCallback([this, &device](const ns3::Ptr<ns3::NetDevice>& /*net*/,
                                                   const ns3::Ptr<const ns3::Packet>& packet,
                                                   std::uint16_t /*protocol*/,
                                                   const ns3::Address& /*from*/) {
      listener_.heard(Label::of(*packet), device.phy->owner);
      return true;
    });
    device.net->GetMac()->TraceConnectWithoutContext(
        "DroppedMpdu", ns3::Callback<void, ns3::WifiMacDropReason, ns3::Ptr<const ns3::WifiMpdu>>(
                           [this](auto reason, const auto& frame) { dropped(reason, *frame); }));
    return device;
  }

  /// A frame that has been on the air is not unsent: it was lost, or it has arrived.
  void dropped(ns3::WifiMacDropReason reason, const ns3::WifiMpdu& frame) {
    if (reason == ns3::WIFI_MAC_DROP_EXPIRED_LIFETIME && !frame.GetHeader().IsRetry()) {
      listener_.unsent(label_of(frame), true);
    }
  }

  Listener& listener_;
  int retries_;
  double rsu_height_m_;
  ns3::Time lifetime_;
  Air air_;
  TransceiverHelper phy_;
  ns3::WifiMacHelper mac_;
  ns3::WifiHelper wifi_;
  std::map<Party, std::shared_ptr<BusyMeter>> meters_;
  std::deque<Device> devices_;
  std::map<Party, Device*> in_use_;
  std::deque<std::pair<ns3::Time, Device*>> parked_;  ///< Each with the time when it is free.
};

}  // namespace

std::unique_ptr<Network> make_wifi(const Settings& settings, Listener& listener) {
  return std::make_unique<Wifi>(settings, listener);
}

}  // namespace adapter
