# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Refuses a sound scenario that this runtime, or this one station, cannot run."""

import os

from cipherlane_scenario import Scenario, ScenarioError, Station, lay_out
from cipherlane_scenario.errors import show, suggest
from cipherlane_scenario.sources import Cams, Carla, Topics
from cipherlane_tools.errors import UserError


def check_run(scenario: Scenario, runtime: str, role: str | None) -> None:
    _check_sources(scenario, runtime, role)
    stations = {station.name: station for station in lay_out(scenario)}
    if role is not None:
        if runtime == "sim":
            raise UserError(
                "--role needs the runtime ros or udp; sim runs all stations in one process"
            )
        _check_lone(scenario, stations, role)
    if scenario.keys.dir is None or runtime == "sim":
        return
    for name, station in stations.items():
        if name == role or (role is None and station.role != "vehicle"):
            for file in station.key_files:
                if not os.access(scenario.keys.dir / file, os.R_OK):
                    raise ScenarioError(
                        "keys.dir",
                        f"{scenario.keys.dir} has no readable {file}, which {name} needs; "
                        "`cipherlane keys make` makes it",
                    )


def _check_sources(scenario: Scenario, runtime: str, role: str | None) -> None:
    for key, source in scenario.sources.items():
        needs_ros = isinstance(source, Cams) and role in (None, "fleet")
        if runtime != "ros" and (needs_ros or (isinstance(source, Topics) and role is None)):
            problem = f"{source.source} is a ROS 2 node, so it needs the runtime ros, not {runtime}"
            raise ScenarioError(f"{key}.source", problem)
        if isinstance(source, Topics) and not source.external and scenario.reporting.own_fields:
            raise ScenarioError(
                key,
                "the vehicle's node supplies no field of your own in reporting.fields; "
                "set external: true, and start a node that does",
            )
        if isinstance(source, Carla) and runtime == "sim" and not source.tick:
            from cipherlane_traffic.sources.carla import NEEDS_TICK  # slow to import

            raise ScenarioError(f"{key}.tick", NEEDS_TICK)


def _check_lone(scenario: Scenario, stations: dict[str, Station], role: str) -> None:
    if role not in stations:
        hint = "nothing is sent to a TMC in it" if role == "tmc" else suggest(role, stations)
        raise ScenarioError("--role", f"there is no station {show(role)}; {hint}")
    if missing := [name for name, it in stations.items() if it.listens and not it.listens.port]:
        raise ScenarioError("hosts", f"--role needs a HOST:PORT for {', '.join(missing)}")
    if scenario.keys.dir is None:
        raise ScenarioError("keys.dir", "--role needs a folder from `cipherlane keys make`")
