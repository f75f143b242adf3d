// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "green_light.hpp"

#include <algorithm>

#include "cipherlane/base/codec.hpp"
#include "yaml_field.hpp"

namespace cipherlane::stations {
namespace green_light {
namespace {

std::uint32_t to_thousandths(double value) {
  return static_cast<std::uint32_t>(std::clamp<double>(std::round(value * 1e3), 0, UINT32_MAX));
}

}  // namespace

Bytes encode(const std::vector<ZoneWindows>& zones) {
  Bytes body;
  Writer writer(body);
  for (const ZoneWindows& zone : zones) {
    writer.u8(static_cast<std::uint8_t>(zone.zone))
        .u8(static_cast<std::uint8_t>(zone.windows.size()));
    for (const Window& window : zone.windows) {
      writer.u32(to_thousandths(window.open_s)).u32(to_thousandths(window.close_s));
    }
  }
  return body;
}

std::optional<std::vector<ZoneWindows>> decode(ByteView body, std::size_t zones) {
  Reader reader(body);
  std::vector<ZoneWindows> all;
  while (reader.remaining() > 0) {
    ZoneWindows& zone = all.emplace_back();
    zone.zone = reader.u8();
    if (zone.zone >= zones || all.size() > zones) {
      return std::nullopt;
    }
    zone.windows.resize(reader.u8());
    for (Window& window : zone.windows) {
      window = {reader.u32() / 1e3, reader.u32() / 1e3};
    }
  }
  return reader.done() ? std::optional(std::move(all)) : std::nullopt;
}

}  // namespace green_light

StartApplication read_green_light(const Field& applications, roles::Config& config) {
  const Field light = applications["green_light"];
  const green_light::Keys keys{
      {light["min_speed_mps"].positive(), light["max_speed_mps"].positive(),
       light["headway_s"].number(), light["margin_s"].number(), light["accel_mps2"].positive(),
       light["yellow_s"].number()},
      needed_field(light, config, roles::kStopped),
      light["lanes"].count(),
      light["interval_s"].rounds(config.reporting.period)};
  return [keys](const Desk& desk) {
    return desk.tmc != nullptr ? start_planner(desk, keys) : start_adviser(desk, keys);
  };
}

}  // namespace cipherlane::stations
