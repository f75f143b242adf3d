# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What passes between the conductor and its CARLA worker.

The worker gets a Job, then any number of Steps, Speeds and Labels; the end of its input makes it
clean up and leave. It sends a Ready, then Frames, and at any time Notices or a TrafficError. For a
Job without a scenario it sends an OpenDrive in place of the Ready, and ends. It also sends its
Changes, which another worker gets in its Job and undoes, should this one crash.
"""

import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Carla
from cipherlane_traffic.player import Advice

LOAD_TIMEOUT_S = 120.0
"""A town takes much longer to load than any other call."""

WITHOUT_CARLA = "Without CARLA, source sumo drives a town's .xodr file: see docs/how-to/carla.md"


@dataclass(frozen=True)
class Changes:
    episode: int
    spawned: Sequence[int]
    found: tuple[bool, float | None] | None  # synchronous mode and its step, if they were changed


@dataclass(frozen=True)
class Job:
    entry: Carla
    scenario: Scenario | None = None
    lockstep: bool = False
    undo: Changes | None = None


@dataclass(frozen=True)
class Step:
    """In lockstep: advance the world by one period, and send its frame."""


@dataclass(frozen=True)
class Speeds:
    advice: Advice


@dataclass(frozen=True)
class Labels:
    rsu: str
    texts: Mapping[str, str]  # by zone


@dataclass(frozen=True)
class Ready:
    """The world is as the scenario wants it."""


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class OpenDrive:
    text: str


def address(entry: Carla) -> str:
    return f"{entry.host}:{entry.port}"


def pip_command(version: str) -> str:
    return f"{shlex.quote(sys.executable)} -m pip install carla=={version}"


def changes_world(entry: Carla) -> bool:
    """Whether there is anything to undo at the end."""
    return bool(entry.tick or entry.vehicles)
