// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <sys/utsname.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <string>
#include <thread>

#include "cipherlane/he/context.hpp"
#include "cipherlane/link/packet.hpp"
#include "cipherlane/round_trip/trial.hpp"
#include "cipherlane/stations/factory.hpp"
#include "role_settings.hpp"

namespace cipherlane::stations {
namespace {

bool has_sender(const Settings& settings) {
  return settings.station("fleet").role == Role::kSender;
}

records::EncryptionInfo encryption_info(const Settings& settings) {
  const roles::Config& config = settings.roles->config;
  const he::Parameters p =
      has_sender(settings) ? round_trip::he_parameters(config) : config.he_parameters();
  return {p.profile,           p.scheme,    p.ring_dimension,  p.log2_q,
          p.plaintext_modulus, p.word_bits, p.security_level,  p.capacity,
          p.ciphertext_bytes,  p.pad_bytes, p.reports_per_pad, p.tolerance};
}

std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.rfind("model name", 0) == 0 && colon != std::string::npos) {
      return line.substr(colon + 2);
    }
  }
  return "unknown";
}

std::string system_name() {
  utsname system{};
  uname(&system);
  return std::string(system.sysname) + " " + system.release + " " + system.machine;
}

}  // namespace

records::RunInfo make_run_info(const Settings& settings, std::string_view runtime,
                               std::string_view rmw) {
  records::RunInfo info;
  info.format_version = records::RunInfo::FORMAT_VERSION;
  info.runtime = runtime;
  info.modelled = runtime == "sim";
  info.scenario = settings.text;
  info.encryption = encryption_info(settings);
  info.properties = {{"cipherlane", CIPHERLANE_VERSION},
                     {"wire_format", std::to_string(link::kWireVersion)},
                     {"openfhe", he::openfhe_version()},
                     {"openfhe_threads", std::to_string(he::openfhe_threads())},
                     {"liboqs", pq::liboqs_version()},
                     {"openssl", pq::openssl_version()},
                     {"build_type", CIPHERLANE_BUILD_TYPE},
                     {"compiler", CIPHERLANE_COMPILER},
                     {"cpu", cpu_model()},
                     {"cpu_count", std::to_string(std::thread::hardware_concurrency())},
                     {"system", system_name()}};
  for (const auto& each : YAML::Load(settings.text)["derived"]["properties"]) {
    info.properties.push_back({each.first.Scalar(), each.second.Scalar()});
  }
  if (!rmw.empty()) {
    info.properties.push_back({"rmw", std::string(rmw)});
  }
  return info;
}

std::string describe(const Settings& settings) {
  const records::EncryptionInfo info = encryption_info(settings);
  const roles::Config& config = settings.roles->config;
  const roles::Footprint footprint =
      has_sender(settings) ? round_trip::trial_footprint(config) : roles::footprint(config);
  YAML::Node root;
  YAML::Node encryption = root["encryption"];
  encryption["profile"] = info.profile;
  encryption["scheme"] = info.scheme;
  encryption["ring_dimension"] = info.ring_dimension;
  encryption["log2_q"] = info.log2_q;
  encryption["plaintext_modulus"] = info.plaintext_modulus;
  encryption["word_bits"] = info.word_bits;
  encryption["security_level"] = info.security_level;
  encryption["capacity"] = info.capacity;
  encryption["ciphertext_bytes"] = info.ciphertext_bytes;
  encryption["pad_bytes"] = info.pad_bytes;
  encryption["reports_per_pad"] = info.reports_per_pad;
  encryption["tolerance"] = info.tolerance;
  root["report_packets"] = footprint.report.packets;
  root["report_bytes"] = footprint.report.bytes;
  root["pad_packets"] = footprint.pad.packets;
  const radio::Traits& radio = config.radio.channel;
  root["radio"] = std::map<std::string, double>{{"bit_rate_mbps", radio.bit_rate_mbps},
                                                {"overhead_us", radio.overhead_us},
                                                {"delay_ms", radio.delay_ms},
                                                {"jitter_ms", radio.jitter_ms},
                                                {"loss", radio.loss}};
  if (!has_sender(settings)) {
    const roles::Slots slots = roles::Slots::of(config);
    root["air"]["slot_us"] = to_seconds(slots.length) * 1e6;
    root["air"]["slots"] = std::min<std::size_t>(slots.most, UINT32_MAX);
    root["air"]["stride"] = slots.stride;
    root["air"]["handshake_us"] = to_seconds(footprint.handshake_turn) * 1e6;
    root["air"]["pad_us"] = to_seconds(footprint.pad_turn) * 1e6;
    root["air"]["collides"] = radio.collides();
  }
  return YAML::Dump(root) + "\n";
}

}  // namespace cipherlane::stations
