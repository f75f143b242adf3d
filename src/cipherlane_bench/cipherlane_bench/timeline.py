# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The reports of a run second by second, for figures that cover only a part of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cipherlane_tools.analysis import Analysis
from cipherlane_tools.analysis.stats import rows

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
    (rsu, covered), *others = analysis.coverages.items()
    if others or not len(numbers := covered["round"]):
        return []
    second = (numbers - numbers[0]) * analysis.run.period_ns // 10**9
    seconds = []
    for own in (rows(covered, second == each) for each in range(second[-1] + 1)):
        zones = analysis.zone_counts[rsu][own["row"]].sum(axis=0).tolist()
        counted, due = int(own["counted"].sum()), int(own["in_range"].sum())
        seconds.append(Second(len(own["row"]), counted, due, *zones))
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
