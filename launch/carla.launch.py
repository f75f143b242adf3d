# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs a scenario on the traffic of a CARLA server, which by default it only watches."""

from typing import Any

from launch.actions import OpaqueFunction

from cipherlane_bringup.actions import declare
from cipherlane_bringup.run import declare_arguments, start_run
from launch import LaunchDescription

# Each overrides the key of the same name in the scenario's `traffic`.
TRAFFIC_ARGUMENTS = {
    "host": ("", "The server's name or address; by default the scenario's, or this machine"),
    "port": ("", "The server's port; by default the scenario's, or 2000"),
    "town": ("", "Load this town, such as Town10HD_Opt"),
    "vehicles": ("", "Spawn so many vehicles under Traffic Manager, and remove them at the end"),
    "tick": ("", "true to tick the world in synchronous mode; no other client may"),
    "draw": ("", "true to draw the zones and their results in the world"),
}


def start(context: Any) -> list[Any]:
    given = context.launch_configurations
    changes = [f"traffic.{key}={given[key]}" for key in TRAFFIC_ARGUMENTS if given[key]]
    return start_run(context, changes)


def generate_launch_description() -> LaunchDescription:
    arguments = [*declare_arguments(scenario="carla"), *declare(TRAFFIC_ARGUMENTS)]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
