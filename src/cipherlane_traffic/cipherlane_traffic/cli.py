# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The conductor's command line."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from cipherlane_scenario import Resolved, ScenarioError, read_resolved
from cipherlane_traffic.bus import BusOutlet, PipeOutlet, end_mark
from cipherlane_traffic.conductor import OutletClosedError, RealTime, VirtualTime, conduct
from cipherlane_traffic.errors import TrafficError

if TYPE_CHECKING:
    from cipherlane_traffic.ros import RosOutlet
    from cipherlane_traffic.sim_time import Clock


def main(arguments: Sequence[str], scenario: Resolved | None = None) -> int:
    ours = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    options = _parser().parse_args(arguments[:ours])
    if options.stdout == bool(options.bus or options.ros):
        _parser().error("give --bus, --ros or both, or else --stdout")
    try:
        scenario = scenario or read_resolved(options.scenario)
        if options.stdout:
            pipe = PipeOutlet(sys.stdout.fileno(), options.ahead)
            conduct(scenario, pipe, VirtualTime(pipe))
        else:
            outlet, clock = _live_outlet(scenario, options, arguments[ours:])
            with closing(outlet):
                pace = RealTime(scenario, outlet, options.role == "fleet", on_clock=bool(clock))
                conduct(scenario, outlet, pace, clock)
            if options.ros and options.bus:
                end_mark(options.bus).touch()
    except OutletClosedError:
        pass
    except ScenarioError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except TrafficError as error:
        key = f"{error.key}: " if error.key not in (None, "traffic") else ""  # our name in a run
        print(f"error: {key}{error}", file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m cipherlane_traffic", description="Publishes a scenario's traffic to a run."
    )
    parser.add_argument("scenario", type=Path, help="the scenario.yaml in a run's folder")
    parser.add_argument("--bus", metavar="SOCKET", help="to the recorder's socket, in real time")
    parser.add_argument("--ros", action="store_true", help="to ROS 2 topics, in real time")
    parser.add_argument("--stdout", action="store_true", help="to a simulation, at its pace")
    parser.add_argument("--ahead", type=int, metavar="ROUNDS", help="of it at most, on a socket")
    parser.add_argument("--role", choices=["fleet"], help="wait only for the fleet")
    return parser


def _live_outlet(
    scenario: Resolved, options: argparse.Namespace, ros_arguments: Sequence[str]
) -> "tuple[RosOutlet | BusOutlet, Clock | None]":
    """With the clock that the traffic is to follow, if any."""
    if not options.ros:
        return BusOutlet(options.bus), None
    try:
        from cipherlane_traffic.ros import LaunchedOutlet, RosOutlet
    except ImportError as error:
        raise TrafficError(
            f"--ros needs ROS 2 and this workspace to be sourced: cannot import {error.name}"
        ) from None
    outlet = (
        LaunchedOutlet(scenario, options.bus, ros_arguments)
        if options.bus
        else RosOutlet(scenario, ros_arguments)
    )
    return outlet, outlet.node.clock
