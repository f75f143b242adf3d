# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What every source gives: all vehicles and lights at one instant."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

NS_PER_S = 1_000_000_000

MOTION = 3
"""A vehicle's row of values begins with x, y and speed. Its fields follow."""

Floats = NDArray[np.float64]

Window = tuple[float, float, float]
"""Seconds until a light's next green starts (0 while it is green) and ends, and its cycle."""

UNKNOWN: Window = (math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Signal:
    """The light of one approach. Times are in traffic seconds from its frame, NaN if unknown."""

    x: float  # on the stop line
    y: float
    green_from_s: float  # 0 while it is green
    green_until_s: float
    cycle_s: float


@dataclass(frozen=True, eq=False)
class Frame:
    """Parallel arrays, in metres (right-handed map frame) and m/s. Treat them as read-only."""

    time_s: float
    ids: Sequence[str]
    x: Floats
    y: Floats
    speed: Floats
    signals: Sequence[Signal] = ()  # only where the scenario asks for the traffic's lights
    fields: Mapping[str, Floats] = field(default_factory=dict)
    """An array for each name in `fields.wanted`, in the source's own unit."""
    equipped: NDArray[np.bool_] | None = None  # None if all are

    def of_equipped(self) -> "Frame":
        """Without the vehicles that do not report."""
        if (chosen := self.equipped) is None:
            return self
        ids = list(compress(self.ids, chosen.tolist()))
        fields = {name: values[chosen] for name, values in self.fields.items()}
        motion = self.x[chosen], self.y[chosen], self.speed[chosen]
        return Frame(self.time_s, ids, *motion, self.signals, fields)

    @staticmethod
    def empty(time_s: float) -> "Frame":
        return Frame(time_s, [], np.empty(0), np.empty(0), np.empty(0))

    @staticmethod
    def of_rows(
        time_ns: int,
        ids: Sequence[str],
        rows: Floats,
        fields: Iterable[str],
        signals: Sequence[Signal] = (),
    ) -> "Frame":
        x, y, speed, *values = rows.T.copy()
        named = dict(zip(fields, values, strict=True))
        return Frame(time_ns / NS_PER_S, ids, x, y, speed, signals, named)


def between(before: Floats, after: Floats, share: Floats | float) -> Floats:
    """Vehicles' rows, `share` of the way from one sample to the next. Fields do not change."""
    rows = before + (after - before) * share
    rows[:, MOTION:] = before[:, MOTION:]
    return rows


def next_green(greens: Sequence[tuple[int, int]], cycle_ns: int, now_ns: int) -> Window:
    """Of a light that repeats. `greens` holds the start and length of each green of a cycle."""
    waits = []
    for start_ns, length_ns in greens:
        since_ns = (now_ns - start_ns) % cycle_ns
        from_ns = -since_ns if since_ns < length_ns else cycle_ns - since_ns
        waits.append((max(from_ns, 0), from_ns + length_ns))
    from_ns, until_ns = min(waits)
    return from_ns / NS_PER_S, until_ns / NS_PER_S, cycle_ns / NS_PER_S


def to_ns(seconds: float) -> int:
    """Nanoseconds of the decimal number that was written, so that 0.1 is exactly 10**8."""
    return round(Fraction(str(seconds)) * NS_PER_S)


def offset_ns(index: int, rate_hz: float) -> int:
    """Traffic time from the first frame to frame `index`. Rounding does not accumulate."""
    return round(index * _period_ns(rate_hz))


@cache
def _period_ns(rate_hz: float) -> Fraction | int:
    period = NS_PER_S / Fraction(str(rate_hz))
    return period.numerator if period.denominator == 1 else period  # which is far faster
