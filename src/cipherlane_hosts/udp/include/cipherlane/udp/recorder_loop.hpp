// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/bus/hub.hpp"
#include "cipherlane/process/waiter.hpp"
#include "cipherlane/recording/bag_writer.hpp"

namespace cipherlane::udp {

/// Serves the bus and records it until a signal comes. Then ends the bus, records what the roles
/// still had to say, and closes the bag.
void run_recorder(const stations::Settings& settings, const records::RunInfo& info, bus::Hub& hub,
                  recording::BagWriter& bag, process::Waiter& waiter);

}  // namespace cipherlane::udp
