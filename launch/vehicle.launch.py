# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Adds one vehicle, fed by a topic, to a run that is going."""

from dataclasses import replace
from typing import Any

from launch.actions import LogInfo, OpaqueFunction
from launch_ros.utilities import prefix_namespace

from cipherlane_bringup.actions import PARAMS_FILE, declare, load_tools, node_action
from cipherlane_bringup.run import RUN_FOLDER
from launch import LaunchDescription

# Each overrides the key of the same name in the vehicle's `topics` entry.
ENTRY_ARGUMENTS = {
    "stack": ("", "autoware or carla-ros-bridge"),
    "topic": ("", "The input; by default the stack's, or else odometry or fix in the namespace"),
    "type": ("", "odometry or navsatfix"),
    "role_name": ("", "The vehicle's role in carla-ros-bridge's topics"),
    "map_frame": ("", "The coordinate frame into which tf brings odometry; by default map"),
    "offset": ("", 'Metres added to each position, as in offset:="[-81000, -50000]"'),
    "origin": ("", 'Latitude and longitude of the map\'s (0, 0), as in origin:="[48.1, 11.5]"'),
    "use_sim_time": ("", "Whether the input's stamps are simulated time"),
}
ARGUMENTS = {
    "run": ("", "The run's folder, or its scenario.yaml; by default the one run that is going"),
    "name": ("", "One of the run's guests; by default the only external one"),
    "namespace": ("", "The node's namespace; by default its name, in the run's namespace"),
    **ENTRY_ARGUMENTS,
    "vehicle_package": ("cipherlane_nodes", "The package of a vehicle node of your own"),
    "vehicle_executable": ("vehicle", "Its executable"),
    **PARAMS_FILE,
}


def start_vehicle(context: Any) -> list[Any]:
    given = context.launch_configurations
    load_tools()
    from cipherlane_bringup.vehicle import join_run

    keys = {key: given[key] for key in ENTRY_ARGUMENTS if given[key]}
    process, notes = join_run(given["run"] or given.get(RUN_FOLDER, ""), given["name"], keys)
    # A pushed namespace stands in for the run's.
    of_run, _, own = process.namespace.rpartition("/")
    namespace = prefix_namespace(
        given.get("ros_namespace") or of_run or "/", given["namespace"] or own
    )
    process = replace(process, executable=given["vehicle_executable"], namespace=namespace)
    node = node_action(context, process, given["vehicle_package"])
    return [*(LogInfo(msg=note) for note in notes), node]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare(ARGUMENTS), OpaqueFunction(function=start_vehicle)])
