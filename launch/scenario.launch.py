# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs one scenario: the roles, the traffic and a recorder, and then writes the report."""

from launch.actions import OpaqueFunction

from cipherlane_bringup.run import declare_arguments, start_run
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare_arguments(), OpaqueFunction(function=start_run)])
