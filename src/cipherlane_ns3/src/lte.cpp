// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: GPL-2.0-only

// One LTE cell of 10 MHz each way, in the middle of the RSUs. The RSUs have no radio: they are a
// server that is wired to the base station.

#include <ns3/boolean.h>
#include <ns3/config.h>
#include <ns3/constant-position-mobility-model.h>
#include <ns3/double.h>
#include <ns3/inet-socket-address.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-address-helper.h>
#include <ns3/ipv4-static-routing-helper.h>
#include <ns3/lte-amc.h>
#include <ns3/lte-enb-mac.h>
#include <ns3/lte-enb-net-device.h>
#include <ns3/lte-helper.h>
#include <ns3/point-to-point-epc-helper.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/simulator.h>
#include <ns3/string.h>
#include <ns3/udp-socket-factory.h>
#include <ns3/uinteger.h>

#include <cmath>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "network.hpp"

namespace adapter {
namespace {

constexpr std::uint16_t kPort = 5000;
constexpr std::uint16_t kResourceBlocks = 50;
constexpr double kMastHeightM = 35;
constexpr double kMastPowerDbm = 46;
constexpr double kMastGainDb = 15;
/// Each modem has one millisecond of this period for its sounding signal, so it is also the most
/// modems that a cell can have. ns-3 has no longer period.
constexpr std::uint32_t kSoundingMs = 320;
constexpr int kCqiMs = 40;
/// Modems that are connected ahead of need, as a vehicle's is before it comes near an RSU.
constexpr std::size_t kSpareModems = 8;
/// How long a modem is left to empty its buffers before it serves another vehicle.
constexpr int kRestMs = 500;
constexpr std::uint32_t kFullPacketBytes = 1500;

class Lte final : public Network {
 public:
  Lte(const Settings& settings, Listener& listener) : listener_(listener), modems_(kSoundingMs) {
    const auto packets = settings.number<std::uint32_t>("queue_packets", 1, 1'000'000);
    using ns3::Config::SetDefault;
    SetDefault("ns3::LteRlcUm::MaxTxBufferSize", ns3::UintegerValue(packets * kFullPacketBytes));
    const double lifetime_ms = settings.number("lifetime_ms", 0.001, 1e9);
    SetDefault("ns3::LteRlcUm::DiscardTimerMs", ns3::UintegerValue(std::ceil(lifetime_ms)));
    SetDefault("ns3::LteEnbRrc::SrsPeriodicity", ns3::UintegerValue(kSoundingMs));
    SetDefault("ns3::LteEnbPhy::TxPower", ns3::DoubleValue(kMastPowerDbm));
    const ns3::DoubleValue power(settings.number("power_dbm", -10.0, 50.0));
    SetDefault("ns3::LteUePhy::TxPower", power);
    SetDefault("ns3::LteUePowerControl::Pcmax", power);
    // ns-3 would have each modem work out the channel's quality every millisecond.
    SetDefault("ns3::LteUePhy::DownlinkCqiPeriodicity", ns3::TimeValue(ns3::MilliSeconds(kCqiMs)));
    // A modem that loses the cell would otherwise go idle, and never come back.
    SetDefault("ns3::LteUePhy::EnableRlfDetection", ns3::BooleanValue(false));
    internet_.SetIpv6StackInstall(false);
    // This comes before the first event, but after the RSUs have been added.
    ns3::Simulator::ScheduleNow([this] { make_cell(); });
  }

  void add_rsu(Party rsu, Point position, double range_m) override {
    rsus_[rsu] = {position, range_m};
  }

  void place(Party vehicle, Point position) override {
    Modem*& modem = vehicles_[vehicle];
    if (modem == nullptr) {
      modem = &take_modem();
      modem->owner = vehicle;
    }
    modem->mobility->SetPosition({position.x, position.y, kVehicleHeightM});
  }

  /// ns-3 cannot take a modem out of a cell, so it stays connected for another vehicle.
  void remove(Party vehicle) override {
    Modem* const modem = vehicles_.extract(vehicle).mapped();
    modem->owner = kNobody;
    resting_.emplace_back(ns3::Simulator::Now() + ns3::MilliSeconds(kRestMs), modem);
  }

  /// ns-3 has no broadcast in LTE, so an RSU's goes to each vehicle in its range in turn.
  void send(Party from, Label label, std::uint32_t bytes) override {
    const auto rsu = rsus_.find(from);
    if (rsu == rsus_.end()) {
      send_on(*vehicles_.at(from)->socket, server_address_, label, bytes);
      return;
    }
    const auto& [centre, range_m] = rsu->second;
    for (const auto& [vehicle, modem] : vehicles_) {
      const ns3::Vector at = modem->mobility->GetPosition();
      const bool in_range = std::hypot(at.x - centre.x, at.y - centre.y) <= range_m;
      if (label.to == kEveryVehicle ? in_range : label.to == vehicle) {
        send_on(*server_, modem->address, label, bytes);
      }
    }
  }

  /// Each uplink resource block that is granted counts as its share of a millisecond.
  ns3::Time busy(Party /*rsu*/) const override {
    return ns3::MicroSeconds(granted_blocks_ * 1000 / kResourceBlocks);
  }

 private:
  struct Modem {
    ns3::Ptr<ns3::NetDevice> device;
    ns3::Ptr<ns3::MobilityModel> mobility;
    ns3::Ptr<ns3::Socket> socket;
    ns3::Ipv4Address address;
    Party owner = kNobody;
  };
  struct Rsu {
    Point position;
    double range_m = 0;
  };

  static void send_on(ns3::Socket& socket, ns3::Ipv4Address to, Label label, std::uint32_t bytes) {
    socket.SendTo(label.on_packet_of(bytes), 0, ns3::InetSocketAddress(to, kPort));
  }

  /// `receive` takes the label of each packet.
  template <typename Receive>
  static ns3::Ptr<ns3::Socket> listen(const ns3::Ptr<ns3::Node>& node, Receive receive) {
    auto socket = ns3::Socket::CreateSocket(node, ns3::UdpSocketFactory::GetTypeId());
    socket->Bind(ns3::InetSocketAddress(ns3::Ipv4Address::GetAny(), kPort));
    socket->SetRecvCallback([receive](const ns3::Ptr<ns3::Socket>& ready) {
      while (const ns3::Ptr<ns3::Packet> packet = ready->Recv()) {
        receive(Label::of(*packet));
      }
    });
    return socket;
  }

  static void route_by(const ns3::Ptr<ns3::Node>& node, ns3::Ipv4Address gateway) {
    const ns3::Ipv4StaticRoutingHelper routing;
    routing.GetStaticRouting(node->GetObject<ns3::Ipv4>())->SetDefaultRoute(gateway, 1);
  }

  ns3::Ptr<ns3::Node> node_at_mast(double height_m) const {
    auto node = ns3::CreateObject<ns3::Node>();
    const auto mobility = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
    mobility->SetPosition({mast_.x, mast_.y, height_m});
    node->AggregateObject(mobility);
    return node;
  }

  void make_cell() {
    for (const auto& [party, rsu] : rsus_) {
      mast_.x += rsu.position.x / static_cast<double>(rsus_.size());
      mast_.y += rsu.position.y / static_cast<double>(rsus_.size());
    }
    core_ = ns3::CreateObject<ns3::PointToPointEpcHelper>();
    lte_ = ns3::CreateObject<ns3::LteHelper>();
    lte_->SetEpcHelper(core_);
    // The default, proportional fair, gives one modem a whole millisecond however small its packet.
    lte_->SetSchedulerType("ns3::RrFfMacScheduler");
    // This is 128.1 + 37.6 log10(km), the usual path loss of a macro cell at 2 GHz.
    lte_->SetAttribute("PathlossModel", ns3::StringValue("ns3::LogDistancePropagationLossModel"));
    lte_->SetPathlossModelAttribute("Exponent", ns3::DoubleValue(3.76));
    lte_->SetPathlossModelAttribute("ReferenceLoss", ns3::DoubleValue(15.3));
    lte_->SetEnbAntennaModelAttribute("Gain", ns3::DoubleValue(kMastGainDb));
    lte_->SetEnbDeviceAttribute("DlBandwidth", ns3::UintegerValue(kResourceBlocks));
    lte_->SetEnbDeviceAttribute("UlBandwidth", ns3::UintegerValue(kResourceBlocks));
    base_station_ = lte_->InstallEnbDevice(node_at_mast(kMastHeightM)).Get(0);
    base_station_->GetObject<ns3::LteEnbNetDevice>()->GetMac()->TraceConnectWithoutContext(
        "UlScheduling", ns3::MakeCallback(&Lte::granted, this));

    const auto server = ns3::CreateObject<ns3::Node>();
    internet_.Install(server);
    ns3::PointToPointHelper wire;
    wire.SetDeviceAttribute("DataRate", ns3::StringValue("10Gb/s"));
    ns3::Ipv4AddressHelper addresses("192.0.2.0", "255.255.255.0");
    const auto ends = addresses.Assign(wire.Install(core_->GetPgwNode(), server));
    route_by(server, ends.GetAddress(0));
    server_address_ = ends.GetAddress(1);
    server_ = listen(server, [this](Label label) {
      if (rsus_.contains(label.to)) {
        listener_.heard(label, label.to);
      }
    });
    // ns-3 makes modems only at time 0. One that is not connected costs little.
    for (Modem& modem : modems_) {
      install(modem);
    }
    connect_spares();
  }

  /// ns-3 tells a grant's size, from which its blocks follow.
  void granted(std::uint32_t /*frame*/, std::uint32_t /*subframe*/, std::uint16_t /*modem*/,
               std::uint8_t mcs, std::uint16_t bytes, std::uint8_t /*carrier*/) {
    int blocks = 1;
    while (blocks < kResourceBlocks && sizes_->GetUlTbSizeFromMcs(mcs, blocks) / 8 < bytes) {
      ++blocks;
    }
    granted_blocks_ += blocks;
  }

  void install(Modem& modem) {
    const ns3::Ptr<ns3::Node> node = node_at_mast(kVehicleHeightM);
    modem.mobility = node->GetObject<ns3::MobilityModel>();
    modem.device = lte_->InstallUeDevice(node).Get(0);
    internet_.Install(node);
    modem.address = core_->AssignUeIpv4Address(modem.device).GetAddress(0);
    route_by(node, core_->GetUeDefaultGatewayAddress());
    modem.socket =
        listen(node, [this, &modem](Label label) { listener_.heard(label, modem.owner); });
  }

  void connect_spares() {
    for (; spare_.size() < kSpareModems && connected_ < modems_.size(); ++connected_) {
      lte_->Attach(modems_[connected_].device, base_station_);
      spare_.push_back(&modems_[connected_]);
    }
  }

  Modem& take_modem() {
    for (; !resting_.empty() && resting_.front().first <= ns3::Simulator::Now();
         resting_.pop_front()) {
      spare_.push_back(resting_.front().second);
    }
    if (spare_.empty()) {
      throw std::runtime_error("all " + std::to_string(modems_.size()) +
                               " modems of the LTE cell are in use, and another vehicle has come");
    }
    Modem& modem = *spare_.front();
    spare_.pop_front();
    connect_spares();
    return modem;
  }

  Listener& listener_;
  std::map<Party, Rsu> rsus_;
  std::map<Party, Modem*> vehicles_;
  Point mast_;
  ns3::InternetStackHelper internet_;
  ns3::Ptr<ns3::PointToPointEpcHelper> core_;
  ns3::Ptr<ns3::LteHelper> lte_;
  ns3::Ptr<ns3::NetDevice> base_station_;
  ns3::Ptr<ns3::Socket> server_;
  ns3::Ipv4Address server_address_;
  ns3::Ptr<ns3::LteAmc> sizes_ = ns3::CreateObject<ns3::LteAmc>();
  std::uint64_t granted_blocks_ = 0;
  std::vector<Modem> modems_;
  std::size_t connected_ = 0;  ///< How many of the first modems are.
  std::deque<Modem*> spare_;
  std::deque<std::pair<ns3::Time, Modem*>> resting_;  ///< Each with the time when it is spare.
};

}  // namespace

std::unique_ptr<Network> make_lte(const Settings& settings, Listener& listener) {
  return std::make_unique<Lte>(settings, listener);
}

}  // namespace adapter
