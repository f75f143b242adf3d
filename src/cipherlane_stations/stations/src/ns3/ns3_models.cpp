// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "ns3_models.hpp"

#include <set>
#include <sstream>

#include "ns3_radio.hpp"

namespace cipherlane::stations {
namespace {

/// With its headers, it fills an 802.11 frame.
constexpr int kLargestPayload = 2268;

/// The headers of 802.11, LLC, IPv4 and UDP, and the bits that open and close a frame.
constexpr double kWifiHeaderBits = 66 * 8 + 22;
constexpr double kWifiPreambleUs = 40;
/// A frame is filled up to whole symbols.
constexpr double kWifiSymbolUs = 8;
/// In the voice class, a sender waits for this much silence. After a frame of its own, or if it
/// found the air busy, it waits for up to 3 slots more.
constexpr double kWifiAifsUs = 32 + 2 * 13;
constexpr double kWifiBackoffUs = 3 * 13;
/// The way from one edge of an RSU's range to the other.
constexpr double kWifiFlightUs = 2;
/// The gap before an acknowledgement, and that frame at 6 Mbit/s.
constexpr double kWifiAckUs = 32 + 64;

/// What the uplink carries when it is full, and the headers of IPv4, UDP and LTE at that rate.
constexpr double kLteMbps = 36;
constexpr double kLteOverheadUs = 32 * 8 / kLteMbps;
/// A vehicle has to ask for the uplink before it sends, and waits twice as long among 200.
constexpr double kLteDelayMs = 12;
constexpr double kLteJitterMs = 12;

void pass(Ns3Config& config, const std::string& name, double value) {
  std::ostringstream argument;
  argument.precision(12);
  argument << name << '=' << value;
  config.arguments.push_back(argument.str());
}

/// Adds what both radios have. `own` begins the names of the radio's own keys.
radio::Model complete(const radio::Keys& keys, const std::string& own, Ns3Config config,
                      radio::Traits traits) {
  config.arguments.push_back("radio=" + keys.text("radio"));
  config.mtu = traits.mtu = static_cast<std::size_t>(keys.number("mtu", 256, kLargestPayload));
  const double lifetime_ms = keys.number(own + "lifetime_ms", 1, 600'000);
  config.lifetime = from_seconds(lifetime_ms / 1e3);
  pass(config, "lifetime_ms", lifetime_ms);
  pass(config, "queue_packets", keys.number("queue_packets", 1, 1'000'000));
  pass(config, "power_dbm", keys.number(own + "power_dbm", -10, 50));
  const bool background = keys.values.count("background.rate_hz") > 0;
  pass(config, "background_hz", background ? keys.number("background.rate_hz", 0, 10'000) : 0);
  pass(config, "background_bytes",
       background ? keys.number("background.bytes", 0, kLargestPayload) : 0);
  return {traits, [config](const auto& sites) { return start_ns3(config, sites); }};
}

}  // namespace

radio::Model read_80211p(const radio::Keys& keys) {
  const std::string own = "ieee80211p.";
  radio::Traits traits;
  traits.bit_rate_mbps = keys.number(own + "bit_rate_mbps");
  keys.require(std::set<double>{3, 4.5, 6, 9, 12, 18, 24, 27}.count(traits.bit_rate_mbps) > 0,
               own + "bit_rate_mbps", "3, 4.5, 6, 9, 12, 18, 24 or 27");
  traits.loss = keys.number(own + "expected_loss");
  keys.require(traits.loss >= 0 && traits.loss < 1, own + "expected_loss",
               "at least 0 and under 1");
  const double retries = keys.number(own + "retries", 0, 15);
  // A frame in a slot finds that the one before has ended an AIFS ago, and so needs no backoff.
  traits.slot_overhead_us = kWifiPreambleUs + kWifiHeaderBits / traits.bit_rate_mbps +
                            kWifiSymbolUs + kWifiFlightUs + kWifiAifsUs +
                            (retries > 0 ? kWifiAckUs : 0);
  traits.overhead_us = traits.slot_overhead_us + kWifiBackoffUs;

  Ns3Config config;
  pass(config, "bit_rate_mbps", traits.bit_rate_mbps);
  pass(config, "retries", retries);
  pass(config, "shortcut", 1);
  pass(config, "sensitivity_dbm", keys.number(own + "sensitivity_dbm", -100, -65));
  pass(config, "rsu_height_m", keys.number(own + "rsu_height_m", 1, 100));
  return complete(keys, own, config, traits);
}

radio::Model read_lte(const radio::Keys& keys) {
  radio::Traits traits;
  traits.bit_rate_mbps = kLteMbps;
  traits.overhead_us = kLteOverheadUs;
  traits.delay_ms = kLteDelayMs;
  traits.jitter_ms = kLteJitterMs;
  traits.copies_broadcasts = true;
  return complete(keys, "lte.", {}, traits);
}

}  // namespace cipherlane::stations
