// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "cipherlane/nodes/run.hpp"

namespace cipherlane::nodes {

/// One for each executable.
MakeNode make_vehicle_node, make_fleet_node, make_radio_node, make_rsu_node, make_tmc_node,
    make_udp_bridge_node, make_recorder_node;

}  // namespace cipherlane::nodes
