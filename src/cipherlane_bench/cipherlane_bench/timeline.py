# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The reports of a run second by second, for figures that cover only a part of it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cipherlane_tools.analysis import Analysis

FULL_COVERAGE = 0.99


class Second(NamedTuple):
    rounds: int
    counted: int
    due: int
    zones_counted: Sequence[int]
    zones_due: Sequence[int]


Timeline = Sequence[Second]


def timeline_of(analysis: Analysis) -> list[Second]:
    """From the first round with anybody in range. It is empty unless there is just one RSU."""
    if len(analysis.run.rsus) != 1 or not analysis.coverages:
        return []
    (rsu,) = analysis.run.rsus.values()
    first = min(each.number for each in analysis.coverages)
    by_second = defaultdict(list)
    for each in analysis.coverages:
        by_second[(each.number - first) * analysis.run.period_ns // 10**9].append(each)
    seconds = []
    for rounds in (by_second[second] for second in range(max(by_second) + 1)):
        zones = np.zeros((2, len(rsu.zones)), np.int64)
        for each in rounds:
            if (counts := analysis.zone_counts.get((each.rsu, each.number))) is not None:
                zones += counts
        counted, due = sum(each.counted for each in rounds), sum(each.in_range for each in rounds)
        seconds.append(Second(len(rounds), counted, due, zones[0].tolist(), zones[1].tolist()))
    return seconds


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def coverage(seconds: Timeline) -> float:
    return share(sum(each.counted for each in seconds), sum(each.due for each in seconds))


def counted_a_round(seconds: Timeline) -> float:
    return share(sum(each.counted for each in seconds), sum(each.rounds for each in seconds))


def due_a_round(seconds: Timeline) -> float:
    return share(sum(each.due for each in seconds), sum(each.rounds for each in seconds))


def zone_gap(seconds: Timeline) -> float:
    """The coverage of the best zone less that of the worst. Empty zones are left out."""
    counted = map(sum, zip(*(each.zones_counted for each in seconds), strict=True))
    due = map(sum, zip(*(each.zones_due for each in seconds), strict=True))
    shares = [part / whole for part, whole in zip(counted, due, strict=True) if whole]
    return max(shares) - min(shares) if shares else math.nan


def seconds_until_full(seconds: Timeline) -> float:
    """Until a second begins that has full coverage, both alone and with all that follow it."""
    for start, second in enumerate(seconds):
        if coverage([second]) >= FULL_COVERAGE and coverage(seconds[start:]) >= FULL_COVERAGE:
            return start
    return math.inf if seconds else math.nan
