# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the programs share. An input's first byte picks one of its program's targets."""

import io
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, redirect_stderr, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cipherlane_records as records
from cipherlane_scenario import Scenario
from cipherlane_traffic import TrafficError, sources

_FRAMES = 12  # a few bytes can ask for a day of them


class Target(NamedTuple):
    read: Callable[[bytes, Path], bool]
    """Takes the bytes and an empty folder. Returns whether they were accepted, and never raises."""
    seeds: Callable[[Path], Iterable[bytes]]
    """Takes an empty folder, and makes inputs that are accepted."""


def feed(targets: Sequence[Target], data: bytes) -> bool:
    if not data:
        return False
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        return targets[data[0] % len(targets)].read(data[1:], Path(folder))


def seeds(targets: Sequence[Target]) -> Iterator[bytes]:
    for index, target in enumerate(targets):
        with tempfile.TemporaryDirectory() as folder:
            yield from (bytes([index]) + seed for seed in target.seeds(Path(folder)))


def play(entry: dict[str, Any], folder: Path) -> bool:
    """Whether the traffic plays. Its frames must be fit to publish."""
    rsu = {"name": "a", "position": [0, 0], "zones": [{"name": "z", "stop_line": [3, 4]}]}
    traffic = entry | {"path": str(folder / entry["path"])}
    scenario = Scenario.read({"traffic": traffic, "rsus": [rsu], "reporting": {"rate_hz": 2.0}})
    if entry["source"] == "bag":  # which may have the phases of its lights
        scenario.rsus[0].zones[0].signal = "traffic"
    with suppress(TrafficError):
        with closing(sources.frames(scenario)) as frames:
            for frame in islice(frames, _FRAMES):
                values = {"x": frame.x, "y": frame.y, "speed": frame.speed}
                assert all(len(each) == len(frame.ids) for each in values.values())
                assert all(math.isfinite(value) for each in values.values() for value in each)
                records.encode(
                    "TrafficFrame", round=0, time_s=frame.time_s, ids=frame.ids, **values
                )
        return True
    return False
