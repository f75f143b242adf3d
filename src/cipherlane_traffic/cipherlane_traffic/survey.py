# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Looks at the traffic before a run and during it, for bad input and likely mistakes."""

import math
import time
from collections import deque
from dataclasses import dataclass
from itertools import compress

from cipherlane_scenario import Scenario
from cipherlane_scenario.geometry import in_range
from cipherlane_traffic.errors import warn
from cipherlane_traffic.fields import in_steps
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.sources import has_live_frames, is_guest, open_traffic

Bounds = tuple[float, float, float, float]

_LIVE_PATIENCE_S = 10
_RUSH_S = 10


@dataclass(frozen=True)
class Survey:
    rounds: int  # frames looked at
    complete: bool  # whether those are all of the run's frames
    peak: list[int]  # for each RSU, the most equipped vehicles in range at once
    visits: list[int]  # for each RSU, the entries into its range
    bounds: Bounds | None  # min x, min y, max x, max y of all vehicles; None if there were none
    at_start: list[int]  # for each RSU, the vehicles in range in the first frame
    arrivals_per_s: list[float]  # for each RSU, the later entries in its busiest 10 s
    top_speed_mps: float = 0.0  # of the vehicles in range
    speed_lost: float = 0.0  # the share of their speeds that reporting.max_speed_mps cuts off


def survey(scenario: Scenario, budget_s: float) -> Survey:
    """Reads the scenario's traffic until it ends or `budget_s` has passed since its first frame.

    Live entries are passed over. Raises TrafficError if that part of the traffic is bad.
    """
    rsus = scenario.rsus
    present: list[set[str]] = [set() for _ in rsus]
    peak = [0] * len(rsus)
    visits = [0] * len(rsus)
    at_start = [0] * len(rsus)
    rush = [0] * len(rsus)
    rush_rounds = math.ceil(_RUSH_S * scenario.reporting.rate_hz)
    earlier_visits = [deque[int](maxlen=rush_rounds + 1) for _ in rsus]
    bounds = None
    top_mps = all_mps = cut_mps = 0.0
    rounds = 0
    give_up = None
    complete = True
    with open_traffic(scenario, left_out=lambda entry: entry.LIVE) as traffic:
        for frame in traffic:
            if give_up is None:
                give_up = time.monotonic() + budget_s
            elif time.monotonic() >= give_up:
                complete = False
                break
            rounds += 1
            in_steps(scenario, frame)
            bounds = _widen(bounds, frame)
            seen = frame.of_equipped()
            for index, rsu in enumerate(rsus):
                near = in_range(rsu, seen.x, seen.y)
                now, speeds = set(compress(seen.ids, near.tolist())), seen.speed[near]
                top_mps, all_mps = speeds.max(initial=top_mps), all_mps + speeds.sum()
                cut_mps += (speeds - scenario.reporting.max_speed_mps).clip(0).sum()
                peak[index] = max(peak[index], len(now))
                visits[index] += len(now - present[index])
                present[index] = now
                earlier_visits[index].append(visits[index])
                rush[index] = max(rush[index], visits[index] - earlier_visits[index][0])
            if rounds == 1:
                at_start = list(peak)
    rush_s = max(min(rounds - 1, rush_rounds), 1) / scenario.reporting.rate_hz
    arrivals, lost = [n / rush_s for n in rush], cut_mps / (all_mps or 1)
    return Survey(rounds, complete, peak, visits, bounds, at_start, arrivals, top_mps, lost)


class RangeWatch:
    """Warns of traffic that never comes in range of an RSU, which no survey can rule out.

    It does so when closed, or after a while if the traffic is live and may never end.
    """

    def __init__(self, scenario: Scenario) -> None:
        self._rsus = scenario.rsus
        self._rate_hz = scenario.reporting.rate_hz
        self._live = has_live_frames(scenario)
        self._settled = all(map(is_guest, scenario.sources.values()))
        self._rounds = 0
        self._bounds: Bounds | None = None

    def see(self, frame: Frame) -> None:
        if self._settled:
            return
        self._rounds += 1
        self._bounds = _widen(self._bounds, frame)
        self._settled = any(in_range(rsu, frame.x, frame.y).any() for rsu in self._rsus)
        if self._live and self._rounds >= _LIVE_PATIENCE_S * self._rate_hz:
            self.close()

    def close(self) -> None:
        if self._settled or not self._rounds:
            return
        self._settled = True
        played = f"{self._rounds / self._rate_hz:g} s"
        if self._bounds is None:
            warn(f"the traffic has had no vehicle in {played}")
            return
        x, y = zip(*(rsu.position for rsu in self._rsus), strict=True)
        warn(
            f"no vehicle has come in range of any RSU in {played}: the traffic spans "
            f"{span(self._bounds)}, and the RSUs {span((min(x), min(y), max(x), max(y)))}"
        )


def span(bounds: Bounds) -> str:
    left, bottom, right, top = bounds
    return f"x {left:.0f} to {right:.0f} and y {bottom:.0f} to {top:.0f}"


def _widen(bounds: Bounds | None, frame: Frame) -> Bounds | None:
    if not frame.ids:
        return bounds
    new = float(frame.x.min()), float(frame.y.min()), float(frame.x.max()), float(frame.y.max())
    old = bounds or new
    return min(old[0], new[0]), min(old[1], new[1]), max(old[2], new[2]), max(old[3], new[3])
