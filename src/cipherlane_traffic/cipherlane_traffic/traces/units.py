# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Refuses a trace in which speeds and positions disagree, by judging each vehicle on its own."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain
from statistics import median

import numpy as np

from cipherlane_traffic.errors import FileError, TrafficError, quote
from cipherlane_traffic.frame import NS_PER_S, Floats
from cipherlane_traffic.traces.samples import Block, Flags, Samples, join, lengths, shifted
from cipherlane_traffic.traces.spans import Event, Spans

LOOK_LIKE_DEGREES = (
    "x and y look like degrees, not metres; if x is the longitude and y the latitude, "
    "set units: {position: deg}, else name them with columns: {latitude: ..., longitude: ...}"
)
AS_IS = "if the file is right as it is, set as_is: true"

# By how much a wrong unit overstates the speeds, what that means, and the value of `units` for it.
_SUSPECTS = (
    (3.6, "speeds are in km/h", "speed: km/h"),
    (1 / 0.44704, "speeds are in mph", "speed: mph"),
    (1 / 0.3048, "speeds are in ft/s", "speed: ft/s"),
    (3600 / 1852, "speeds are in knots", "speed: kn"),
    (100, "speeds are in cm/s", "speed: cm/s"),
    (0.3048, "positions are in feet", "position: ft"),
    (0.01, "positions are in centimetres", "position: cm"),
    (0.3048 / 0.44704, "positions are in feet and speeds in mph", "position: ft, speed: mph"),
    (1e3, "times are in milliseconds", "time: ms"),
    (1e6, "times are in microseconds", "time: us"),
    (1e9, "times are in nanoseconds", "time: ns"),
)
_AGREES = 0.72, 1.5  # a right angle within a span gives 1.41
_SPANS_KEPT = 9
_HEAD_SAMPLES = 20_000
_HEAD_PACES = 1000


class _Judge:
    def __init__(self, name: str) -> None:
        self._name = name
        self._own: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_SPANS_KEPT))
        self._ratios: deque[float] = deque(maxlen=200)  # of all vehicles
        self._unsure: deque[float] = deque(maxlen=200)  # of spans that noise could explain

    def take(self, events: Iterable[tuple[int, str, float]]) -> None:
        for event, vehicle, ratio in events:
            if event == Event.SURE:
                self._own[vehicle].append(ratio)
                self._ratios.append(ratio)
                if _disagree(self._own[vehicle], 4):
                    raise self._refusal(self._own[vehicle], vehicle)
            elif event == Event.UNSURE:
                self._unsure.append(ratio)
            elif event == Event.GONE:
                # One or two spans are enough only if they point to a unit.
                ratios = self._own.pop(vehicle, None)
                if ratios and _disagree(ratios, 1) and _suspects(median(ratios), 1.04):
                    raise self._refusal(ratios, vehicle)
            elif _disagree(self._ratios, 2):
                raise self._refusal(self._ratios, None)

    def finish(self) -> None:
        # A very short trace is refused only for a unit's own ratio, or for an absurd one.
        ratios = self._ratios or self._unsure
        if _disagree(ratios, 1) and all(_suspects(r, 1.02) or r < 1e-3 for r in ratios):
            raise self._refusal(ratios, None)

    def _refusal(self, ratios: Iterable[float], vehicle: str | None) -> TrafficError:
        ratio = median(ratios)
        whose = "the speeds" if vehicle is None else f"the speeds of vehicle {quote(vehicle)}"
        guesses = [
            f"if the {cause}, set units: {{{units}}}" for cause, units in _suspects(ratio, 1.25)
        ]
        if 2e4 < ratio < 3e5:  # a degree is 111 km, and one of longitude is less
            guesses = [LOOK_LIKE_DEGREES]
        hints = "; ".join([*(guesses or ["check the keys units and columns"]), AS_IS])
        if vehicle is not None and not _disagree(self._ratios, 1):
            hints += ". Files in different units each need their own entry in traffic"
        return FileError(
            f"{self._name}: {whose} are {ratio:.3g} times what the positions and times show; "
            f"{hints}"
        )


def _disagree(ratios: deque[float], fewest: int) -> bool:
    if len(ratios) < fewest:
        return False
    ranked, most = sorted(ratios), int(0.7 * len(ratios))
    return ranked[most] < _AGREES[0] or ranked[-1 - most] > _AGREES[1]


def _suspects(ratio: float, leeway: float) -> list[tuple[str, str]]:
    """The likeliest first."""
    near = sorted((abs(math.log(ratio / factor)), cause, to) for factor, cause, to in _SUSPECTS)
    return [(cause, units) for off, cause, units in near if off < math.log(leeway)]


def check_units(blocks: Iterable[Block], name: str) -> Iterator[Block]:
    """The same blocks. Later stages read ahead, so a refusal comes before what it is about."""
    judge, spans = _Judge(name), Spans()
    for block in blocks:
        if not block.complete:  # SUMO's are right, though a mesoscopic vehicle moves by leaps
            judge.take(spans.take(block))
        yield block
    judge.take(spans.finish())
    judge.finish()


def find_degrees(blocks: Iterator[Block]) -> tuple[bool | None, Iterator[Block]]:
    """Whether x and y move as degrees do, if they move at all, and the same blocks."""
    head: list[Block] = []
    for block in blocks:
        head.append(block)
        paces, on_globe = _first_paces(join(each.samples for each in head))
        size = sum(len(each.samples) + len(each.steps) for each in head)
        if len(paces) >= _HEAD_PACES or size >= _HEAD_SAMPLES:
            break
    # In metres, traffic would be slower than 2 mm a second.
    degrees = bool(np.median(paces) < 2e-3 and on_globe.mean() > 0.5) if len(paces) else None
    return degrees, chain(head, blocks)


def _first_paces(samples: Samples) -> tuple[Floats, Flags]:
    """Of the first moves, and whether each ends at what could be degrees."""
    ways = samples[samples.by_vehicle()]
    moved, speed = lengths(ways.state - shifted(ways.state)), ways.state[:, 2]
    at = np.flatnonzero(~ways.firsts() & (moved > 0) & ~((speed >= 0) & (speed < 0.5)))
    if len(at) > _HEAD_PACES:
        at = at[ways.time_ns[at] <= np.sort(ways.time_ns[at])[_HEAD_PACES - 1]]
    paces = moved[at] * NS_PER_S / (ways.time_ns[at] - ways.time_ns[at - 1])
    return paces, np.abs(ways.state[at, :2]).max(axis=1) <= 180
