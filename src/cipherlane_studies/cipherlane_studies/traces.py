# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Traffic that is simulated or made up once, and then replayed in many runs."""

import csv
import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from cipherlane_tools.errors import UserError
from cipherlane_traffic import TrafficError, sources

_STAY_S = 10
_RANGE_MARGIN_M = 10


class Point(NamedTuple):
    """A row of a trace."""

    time: float
    id: int
    x: float
    y: float
    speed: float


def write_trace(file: Path, points: Iterable[Point]) -> None:
    with file.open("x", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(Point._fields)
        writer.writerows([round(value, 3) for value in point] for point in points)


def read_traffic(path: Path, vehicles: int, seed: int) -> list[Point]:
    """A point a second from a SUMO scenario or a trace, far enough for `first_vehicles`.

    Vehicles are numbered from 0 as they appear. Raises UserError if there are too few.
    """
    source = "sumo" if path.is_dir() or path.name.endswith((".sumocfg", ".sumo.cfg")) else "file"
    numbers: dict[str, int] = {}
    points: list[Point] = []
    end_s = math.inf
    try:
        traffic = sources.resolve({"source": source, "path": str(path)}, Path.cwd())
        scenario = {
            "traffic": traffic,
            "duration_s": None,
            "seed": seed,
            "reporting": {"rate_hz": 1},
        }
        with closing(sources.frames(scenario)) as frames:
            for frame in frames:
                if frame.time_s > end_s:
                    break
                states = zip(frame.x.tolist(), frame.y.tolist(), frame.speed.tolist(), strict=True)
                for name, state in zip(frame.ids, states, strict=True):
                    points.append(
                        Point(frame.time_s, numbers.setdefault(name, len(numbers)), *state)
                    )
                if len(numbers) >= vehicles:
                    end_s = min(end_s, frame.time_s + _STAY_S)
    except TrafficError as error:
        raise UserError(f"--traffic: {error}") from None
    if len(numbers) < vehicles:
        raise UserError(f"--vehicles {vehicles}: {path} has only {len(numbers)} vehicles")
    return points


def first_vehicles(points: Sequence[Point], vehicles: int) -> list[Point]:
    """The first vehicles to appear, until the last of them has had time to join."""
    end_s = next(point.time for point in points if point.id == vehicles - 1) + _STAY_S
    return [point for point in points if point.id < vehicles and point.time <= end_s]


def covering_rsu(points: Sequence[Point]) -> dict[str, Any]:
    """An entry of `rsus` in the middle of the traffic, with all of it in range."""
    xs, ys = [point.x for point in points], [point.y for point in points]
    x, y = round((min(xs) + max(xs)) / 2), round((min(ys) + max(ys)) / 2)
    farthest = max(math.hypot(point.x - x, point.y - y) for point in points)
    return {"name": "centre", "position": [x, y], "range_m": math.ceil(farthest) + _RANGE_MARGIN_M}
