# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Catches a trace in the wrong units, by holding its first movements against its speeds."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.step import State, Step

DEGREES = (
    "x and y are degrees of longitude and latitude, not metres; "
    "project them, or run SUMO without --fcd-output.geo"
)

_ENOUGH_MOVES = 1000
_MOST_SAMPLES = 100_000


class _Move(NamedTuple):
    """From one sample of a vehicle to its next."""

    seconds: float
    start: State
    end: State

    def overstatement(self) -> float | None:
        """The distance by its speeds over that by its positions; None if it hardly moves."""
        moved = math.dist(self.start[:2], self.end[:2])
        speed = (self.start[2] + self.end[2]) / 2
        return speed * self.seconds / moved if moved > 0 and speed > 1 else None


def check_units(steps: Iterator[Step], name: str, longest_gap_s: float) -> Iterator[Step]:
    """Returns the same steps, or raises TrafficError.

    That also happens if no vehicle has two samples within `longest_gap_s`, because vehicles would
    then only flash up at their samples' times.
    """
    head, moves = _read_head(steps)
    ratios = [ratio for move in moves if (ratio := move.overstatement()) is not None]

    def mostly(low: float, high: float) -> bool:
        return sum(low <= ratio <= high for ratio in ratios) > 0.8 * len(ratios)

    # A degree is 111 km, and one of longitude less away from the equator.
    if mostly(2e4, 3e5) and all(abs(m.end[0]) <= 180 and abs(m.end[1]) <= 180 for m in moves):
        raise TrafficError(f"{name}: {DEGREES}", "traffic.path")
    for ratio, suspect in ((3.6, "speeds are in km/h"), (1000, "times are in milliseconds")):
        if mostly(0.95 * ratio, 1.05 * ratio):
            raise TrafficError(
                f"{name}: the speeds are {ratio} times what the positions and times show, as if "
                f"the {suspect}; the units are seconds, metres and m/s",
                "traffic.path",
            )
    shortest = min((move.seconds for move in moves), default=0.0)
    if shortest > longest_gap_s:
        raise TrafficError(
            f"a vehicle's samples in {name} are {shortest:g} s or more apart, and gaps over "
            f"{longest_gap_s:g} s are not bridged; raise this key if the times are seconds",
            "traffic.max_gap_s",
        )
    return chain(head, steps)


def _read_head(steps: Iterator[Step]) -> tuple[list[Step], list[_Move]]:
    head: list[Step] = []
    moves: list[_Move] = []
    latest: dict[str, tuple[int, State]] = {}
    samples = 0
    for step in steps:
        head.append(step)
        for vehicle, state in step.vehicles.items():
            if vehicle in latest:
                time_ns, start = latest[vehicle]
                moves.append(_Move((step.time_ns - time_ns) / NS_PER_S, start, state))
            latest[vehicle] = step.time_ns, state
        samples += len(step.vehicles) + 1
        if len(moves) >= _ENOUGH_MOVES or samples >= _MOST_SAMPLES:
            break
    return head, moves
