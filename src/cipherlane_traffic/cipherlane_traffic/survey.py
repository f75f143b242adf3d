# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A look through the traffic before a run, to size keys and buffers and to catch bad input."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import compress
from typing import Any

from cipherlane_traffic.frame import Frame
from cipherlane_traffic.geometry import in_range
from cipherlane_traffic.sources import frames

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Survey:
    rounds: int  # frames looked at
    complete: bool  # whether those are all of the run's frames
    peak: list[int]  # for each RSU, the most vehicles in range at once
    visits: list[int]  # for each RSU, the entries into its range
    bounds: Bounds | None  # min x, min y, max x, max y of all vehicles; None if there were none


def survey(scenario: Mapping[str, Any], budget_s: float) -> Survey:
    """Reads the scenario's traffic until it ends or `budget_s` has passed since its first frame.

    Raises TrafficError if that part of the traffic is bad.
    """
    rsus = scenario["rsus"]
    present: list[set[str]] = [set() for _ in rsus]
    peak = [0] * len(rsus)
    visits = [0] * len(rsus)
    bounds = None
    rounds = 0
    give_up = None
    with closing(frames(scenario)) as traffic:
        for frame in traffic:
            if give_up is None:
                give_up = time.monotonic() + budget_s
            elif time.monotonic() >= give_up:
                return Survey(rounds, False, peak, visits, bounds)
            rounds += 1
            bounds = _widen(bounds, frame)
            for index, rsu in enumerate(rsus):
                now = set(compress(frame.ids, in_range(rsu, frame.x, frame.y).tolist()))
                peak[index] = max(peak[index], len(now))
                visits[index] += len(now - present[index])
                present[index] = now
    return Survey(rounds, True, peak, visits, bounds)


def _widen(bounds: Bounds | None, frame: Frame) -> Bounds | None:
    if not frame.ids:
        return bounds
    new = float(frame.x.min()), float(frame.y.min()), float(frame.x.max()), float(frame.y.max())
    old = bounds or new
    return min(old[0], new[0]), min(old[1], new[1]), max(old[2], new[2]), max(old[3], new[3])
