# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs one scenario: the roles, the traffic and a recorder, and then writes the report."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from cipherlane_bringup.run import start_run
from launch import LaunchDescription

ARGUMENTS = {
    "scenario": ("demo", "A scenario file, or the name of one in config/scenarios"),
    "transport": ("", "dds or udp; by default the scenario's"),
    "set": ("", 'Changes to the scenario, as in set:="link.loss=0.1 duration_s=10"'),
    "role": ("", "Start only tmc, fleet, or the RSU or guest of this name, with a recorder"),
    "out": ("", "The folder for the bag and the report; by default a new one"),
}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_run)])
