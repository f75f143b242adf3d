# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Which node processes a scenario needs, and the arguments of each."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_RESULTS = "/cipherlane/results"
_TMC_ROUTE = "tmc"
_CHANNEL_KEYS = ("loss", "delay_ms", "jitter_ms", "reorder", "bit_rate_mbps", "overhead_us")


@dataclass(frozen=True)
class Process:
    """An executable of cipherlane_nodes."""

    executable: str
    name: str
    namespace: str
    arguments: Sequence[str]


def plan_processes(
    scenario: Mapping[str, Any], scenario_file: Path, bag: Path, role: str | None
) -> list[Process]:
    """The recorder, then every role of the resolved scenario, or only the one named."""
    shared = _parameter("scenario", str(scenario_file))
    recorder = ["--ros-args", *shared, *_parameter("bag", str(bag))]
    roles = _roles(scenario, shared)
    return [
        Process("recorder", "recorder", "cipherlane", recorder),
        *(process for name, process in roles if role in (None, name)),
    ]


def own_records(role: Process, topics: Iterable[str]) -> list[tuple[str, str]]:
    """Remappings that keep a lone role's records to its own recorder.

    Otherwise every machine of a DDS domain would record every role, and a report on their bags
    would count each round several times. Only the TMC has results, so those keep their topic.
    """
    kept = _RESULTS if role.executable == "tmc" else None
    return [
        (topic, f"/{role.namespace}/{role.name}{topic.removeprefix('/cipherlane')}")
        for topic in topics
        if topic != kept
    ]


def _roles(scenario: Mapping[str, Any], shared: Sequence[str]) -> Iterator[tuple[str, Process]]:
    def station(
        executable: str,
        node: str,
        *,
        name: str | None = None,
        namespace: str = "cipherlane",
        listens: Sequence[str] = (),
        dials: Sequence[str] = (),
    ) -> tuple[str, Process]:
        radio = executable == "rsu" and any(scenario["link"][key] for key in _CHANNEL_KEYS)
        companions = ["--radio"] if radio else []
        rules = [*shared, *_parameter("wait_for_recorder", True)]
        if name is not None:
            rules += _parameter("name", name)
        if scenario["transport"] == "udp":
            for flag, routes in (("--listen", listens), ("--dial", dials)):
                for route in routes:
                    companions += [flag, route]
            rules += _private_topics(f"/{namespace}/{node}", dials)
        process = Process(executable, node, namespace, [*companions, "--ros-args", *rules])
        return name or executable, process

    slugs = [rsu["slug"] for rsu in scenario["derived"]["rsus"]]
    air = [f"rsu/{slug}" for slug in slugs]
    yield station("tmc", "tmc", listens=[_TMC_ROUTE])
    for rsu, slug, route in zip(scenario["rsus"], slugs, air, strict=True):
        yield station("rsu", f"rsu_{slug}", name=rsu["name"], listens=[route], dials=[_TMC_ROUTE])
    yield station("fleet", "fleet", dials=air)
    for guest in scenario["keys"]["guests"]:
        # A ROS name cannot begin with a digit.
        namespace = f"vehicle_{guest}" if guest[0].isdigit() else guest
        yield station("vehicle", "vehicle", name=guest, namespace=namespace, dials=air)


def _parameter(name: str, value: str | bool) -> list[str]:
    """ROS reads the value as YAML, so a string is quoted: `y`, `1e3` and `007` stay text."""
    return ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]


def _private_topics(node: str, routes: Sequence[str]) -> Iterator[str]:
    """Moves a dialer and its bridge off the listener's topics: the socket is then the only way."""
    for route in routes:
        for direction in ("uplink", "downlink"):
            yield "-r"
            yield f"/cipherlane/{route}/{direction}:={node}/udp/{route}/{direction}"
