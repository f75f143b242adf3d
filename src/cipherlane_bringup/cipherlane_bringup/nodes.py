# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The ROS node of each station, and its arguments."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cipherlane_records import TOPICS
from cipherlane_scenario import Resolved, Station
from cipherlane_scenario.sources import Topics
from cipherlane_tools.prepare import PreparedRun

Remappings = Sequence[tuple[str, str]]

# They only decide whether the radio gets a node of its own. An RSU without one applies it itself.
_RADIO_KEYS = ("loss", "delay_ms", "jitter_ms", "reorder", "bit_rate_mbps", "overhead_us")


@dataclass(frozen=True)
class Setting:
    """What all the nodes of a run have in common."""

    prefix: str = ""
    """The run's namespace, or nothing for the root."""
    sim_time: bool = False


@dataclass(frozen=True)
class Process:
    """An executable of cipherlane_nodes."""

    executable: str
    name: str
    namespace: str
    """From the root."""
    arguments: Sequence[str]
    reach: str
    """The scenario's `ros_topics`."""
    remappings: Remappings = ()

    @property
    def node(self) -> str:
        return f"{self.namespace}/{self.name}"


def setting_note(scenario: Resolved) -> Path | None:
    """The file from which a node that joins a launched run learns its Setting, in JSON."""
    bus = scenario.derived.bus
    return Path(bus).with_name("setting") if bus else None


def processes_of(run: PreparedRun, setting: Setting) -> list[Process]:
    """The recorder, and then each station that the run starts on this machine."""
    scenario, file = run.scenario, run.scenario_file
    rules = ["--ros-args", *_parameter("scenario", str(file)), *_parameter("bag", str(run.bag))]
    rules += common_rules(setting)
    namespace = f"{setting.prefix}/cipherlane"
    recorder = Process("recorder", "recorder", namespace, rules, scenario.ros_topics)
    guests = guest_entries(scenario)
    processes = [
        process_of(station, scenario, file, guests.get(station.name), setting)
        for station in run.stations
        if run.role or not (station.name in guests and guests[station.name].external)
    ]
    if run.role is None:
        return [recorder, *processes]
    (station,), (process,) = run.stations, processes
    moved = _own_records(station, scenario, process.node, setting.prefix)
    return [replace(recorder, remappings=moved), replace(process, remappings=moved)]


def process_of(
    station: Station, scenario: Resolved, file: Path, guest: Topics | None, setting: Setting
) -> Process:
    name, namespace = station.node, "cipherlane"
    companions: list[str] = []
    rules = [*_parameter("scenario", str(file)), *_parameter("wait_for_recorder", True)]
    if station.node == "rsu":
        name = f"rsu_{station.slug}"
        rules += _parameter("name", station.name)
        companions += ["--radio"] * any(getattr(scenario.link, key) for key in _RADIO_KEYS)
    if guest:
        # A ROS name cannot begin with a digit.
        namespace = f"vehicle_{guest.name}" if guest.name[0].isdigit() else guest.name
        rules += _guest_rules(guest)
        follows = guest.follows_sim_time or (setting.sim_time and guest.use_sim_time is None)
        setting = replace(setting, sim_time=follows)
    rules += common_rules(setting)
    if scenario.ros_topics == "public":
        rules.append("--disable-rosout-logs")  # a vehicle logs where it is
    if scenario.transport == "udp":
        companions += ["--listen", station.listens.route] if station.listens else []
        dialed = (each for each in scenario.derived.stations if each.name in station.dials)
        for route in (each.listens.route for each in dialed if each.listens):
            companions += ["--dial", route]
            # A dialer and its bridge move off the listener's topics, so the socket is the only way.
            for topic in (f"{route}/uplink", f"{route}/downlink"):
                rules += ["-r", f"{setting.prefix}/cipherlane/{topic}:={name}/udp/{topic}"]
    arguments = [*companions, "--ros-args", *rules]
    return Process(
        station.node, name, f"{setting.prefix}/{namespace}", arguments, scenario.ros_topics
    )


def common_rules(setting: Setting) -> list[str]:
    rules = _parameter("run_namespace", setting.prefix or "/")
    return rules + _parameter("use_sim_time", True) * setting.sim_time


def guest_entries(scenario: Resolved) -> dict[str, Topics]:
    """The `topics` entry of each guest. One that only `keys.guests` names has the defaults."""
    usual = {name: Topics(source="topics", name=name) for name in scenario.keys.guests}
    return usual | {entry.name: entry for entry in scenario.sources_of(Topics)}


def hidden_truth(scenario: Resolved) -> list[str]:
    """The records that a run would publish if its topics did not reach the network."""
    if scenario.ros_topics != "public":
        return []
    recorded = scenario.record.truth
    return [name for name, topic in TOPICS.items() if topic.truth and (recorded or topic.readers)]


def _guest_rules(guest: Topics) -> list[str]:
    rules = []
    for key in ("name", "type", "map_frame", "offset", "origin"):
        rules += _parameter(key, value) if (value := getattr(guest, key)) is not None else []
    own_topic = "odometry" if guest.type == "odometry" else "fix"
    if guest.input_topic != own_topic:
        rules += ["-r", f"{own_topic}:={guest.input_topic}"]
    return rules


def _own_records(station: Station, scenario: Resolved, node: str, prefix: str) -> Remappings:
    """Puts a lone station's records under its own node, apart from those of other machines.

    What only this station can publish, and others want to hear, keeps its topic: the signal phases
    that come with the traffic, and the results of the only key holder.
    """
    kept = {TOPICS["SignalPhases"].name} if station.node == "fleet" else set()
    if [each for each in scenario.derived.stations if each.decrypts] == [station]:
        results = (each for each in TOPICS.values() if each.writers in ({"tmc"}, {"decrypts"}))
        kept |= {topic.name for topic in results if not topic.truth}
    return [
        (prefix + topic.name, f"{node}{topic.name.removeprefix('/cipherlane')}")
        for topic in TOPICS.values()
        if topic.name not in kept
    ]


def _parameter(name: str, value: object) -> list[str]:
    """ROS reads the value as YAML, so a string is quoted: `y`, `1e3` and `007` stay text."""
    return ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
