# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Catches a trace in the wrong units, by holding its first movements against its speeds."""

import math
from collections.abc import Collection, Iterator
from itertools import chain
from statistics import median
from typing import NamedTuple

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.step import UNKNOWN_SPEED, State, Step, warn_once

DEGREES = (
    "x and y look like degrees, not metres; if x is the longitude and y the latitude, "
    "set units: {position: deg}, else name them with columns: {latitude: ..., longitude: ...}"
)

# By how much a wrong unit overstates the speeds, what that means, and the value of `units` for it.
_REFUSED = (
    (3.6, "speeds are in km/h", "speed: km/h"),
    (1e3, "times are in milliseconds", "time: ms"),
    (1e6, "times are in microseconds", "time: us"),
    (1e9, "times are in nanoseconds", "time: ns"),
)
# Traces that are off by these factors have always played, so they still do, with a warning.
_SUSPECTED = (
    (1 / 0.44704, "speeds are in mph", "speed: mph"),
    (1 / 0.3048, "speeds are in ft/s", "speed: ft/s"),
    (3600 / 1852, "speeds are in knots", "speed: kn"),
    (100, "speeds are in cm/s", "speed: cm/s"),
    (0.3048, "positions are in feet", "position: ft"),
    (0.01, "positions are in centimetres", "position: cm"),
    (0.3048 / 0.44704, "positions are in feet and speeds in mph", "position: ft, speed: mph"),
)

_FEWEST_MOVES = 10  # with fewer, only a gross mismatch is more than chance
_ENOUGH_MOVES = 1000
_MOST_SAMPLES = 100_000


class _Move(NamedTuple):
    """From one sample of a vehicle to its next."""

    seconds: float
    start: State
    end: State

    def overstatement(self) -> float | None:
        """The distance by its speeds over that by its positions; None if it hardly moves."""
        if UNKNOWN_SPEED in (self.start[2], self.end[2]):
            return None
        moved = math.dist(self.start[:2], self.end[:2])
        speed = (self.start[2] + self.end[2]) / 2
        return speed * self.seconds / moved if moved > 0 and speed > 1 else None


def find_degrees(steps: Iterator[Step]) -> tuple[bool, Iterator[Step]]:
    """Whether SUMO's x and y are degrees, which only its XML says, and the same steps."""
    head, moves = _read_head(steps)
    degrees = bool(head) and (head[0].degrees or (head[0].complete and _in_degrees(moves)))
    return degrees, chain(head, steps)


def check_units(
    steps: Iterator[Step], name: str, longest_gap_s: float, stated: Collection[str] = ()
) -> Iterator[Step]:
    """Returns the same steps, or raises TrafficError. `stated` has the keys of `units`.

    That also happens if no vehicle has two samples within `longest_gap_s`, because vehicles would
    then only flash up at their samples' times.
    """
    head, moves = _read_head(steps)
    if "position" not in stated and _in_degrees(moves):
        raise TrafficError(f"{name}: {DEGREES}", "traffic.path")
    ratios = _ratios(moves)
    for suspect in (*_REFUSED, *_SUSPECTED):
        ratio, cause, units = suspect
        if _mostly(ratios, 0.95 * ratio, 1.05 * ratio):
            message = (
                f"{name}: the speeds are {ratio:.4g} times what the positions and times show, as "
                f"if the {cause}; if so, set units: {{{units}}}"
            )
            if suspect in _REFUSED or stated:
                raise TrafficError(message, "traffic.path")
            warn_once(message)
            break
    else:
        ratio = median(ratios or [1])
        leeway = 4 / 3 if len(ratios) >= _FEWEST_MOVES else 20
        if not 1 / leeway < ratio < leeway:
            warn_once(
                f"{name}: the speeds are about {ratio:.3g} times what the positions and times "
                "show; check the keys units and columns"
            )
    _check_gaps(moves, name, longest_gap_s, "or set units: {time: ms} if times are milliseconds")
    return chain(head, steps)


def check_gaps(steps: Iterator[Step], name: str, longest_gap_s: float) -> Iterator[Step]:
    """The last part of `check_units` alone, for traffic whose units are certain."""
    head, moves = _read_head(steps)
    _check_gaps(moves, name, longest_gap_s, "or choose other topics")
    return chain(head, steps)


def _check_gaps(moves: list[_Move], name: str, longest_gap_s: float, otherwise: str) -> None:
    shortest = min((move.seconds for move in moves), default=0.0)
    if shortest > longest_gap_s:
        raise TrafficError(
            f"a vehicle's samples in {name} are {shortest:g} s or more apart, and gaps over "
            f"{longest_gap_s:g} s are not bridged; raise this key, {otherwise}",
            "traffic.max_gap_s",
        )


def _ratios(moves: list[_Move]) -> list[float]:
    return [ratio for move in moves if (ratio := move.overstatement()) is not None]


def _mostly(values: list[float], low: float, high: float) -> bool:
    return sum(low <= value <= high for value in values) > 0.8 * len(values)


def _in_degrees(moves: list[_Move]) -> bool:
    """A degree is 111 km, and one of longitude less away from the equator."""
    if any(abs(move.end[0]) > 180 or abs(move.end[1]) > 180 for move in moves):
        return False
    if any(move.end[2] != UNKNOWN_SPEED for move in moves):
        return _mostly(_ratios(moves), 2e4, 3e5)
    # With no speeds to go by: in metres, nothing would move faster than 2 mm a second.
    fastest = max((math.dist(m.start[:2], m.end[:2]) / m.seconds for m in moves), default=0.0)
    return 0 < fastest < 2e-3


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
