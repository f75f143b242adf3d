# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Looks at the traffic before a run and during it, for bad input and likely mistakes."""

import json
import math
import time
import zlib
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario import Scenario
from cipherlane_scenario.geometry import in_range
from cipherlane_scenario.rsus import Rsu
from cipherlane_scenario.sources import Source
from cipherlane_traffic.caches import cache_folder, make_room
from cipherlane_traffic.errors import noting_warnings, warn, warn_once
from cipherlane_traffic.fields import in_steps
from cipherlane_traffic.frame import Floats, Frame
from cipherlane_traffic.progress import Watcher, unwatched, watched_by
from cipherlane_traffic.sources import has_live_frames, is_guest, open_traffic, recipes
from cipherlane_traffic.tapes import name_for

Bounds = tuple[float, float, float, float]
Counts = NDArray[np.int64]

_LIVE_PATIENCE_S = 10
RUSH_S = 10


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
    early_visits: Sequence[list[int]] = ()  # `visits`, by the end of each of the first 10 s


def survey(scenario: Scenario, budget_s: float, watch: Watcher = unwatched) -> Survey:
    """Reads the scenario's traffic until it ends or `budget_s` has passed since its first frame.

    Live entries are passed over. Raises TrafficError if that part of the traffic is bad.
    A complete survey is kept in the cache, with its warnings, for the next run of the scenario.
    """
    with watched_by(watch):
        made_of = scenario.record.truth and recipes(scenario)
    if not made_of:
        return _survey(scenario, budget_s, watch)
    note = cache_folder("surveys") / name_for(made_of, scenario.document())
    with suppress(OSError, zlib.error):
        fields, given = json.loads(zlib.decompress(note.read_bytes()))
        note.touch()  # The least recently used goes first.
        for warning in given:
            warn_once(warning)
        return Survey(**fields | {"bounds": fields["bounds"] and tuple(fields["bounds"])})
    with noting_warnings() as warnings:
        seen = _survey(scenario, budget_s, watch)
    if seen.complete and recipes(scenario) == made_of:  # A file may have been changed.
        with suppress(OSError):
            make_room(note.parent)
            text = json.dumps([vars(seen), warnings])
            note.write_bytes(zlib.compress(text.encode()))  # for its checksum
    return seen


def _survey(scenario: Scenario, budget_s: float, watch: Watcher) -> Survey:
    rate_hz, ranges = scenario.reporting.rate_hz, _Ranges(scenario.rsus)
    peak = visits = at_start = rush = np.zeros(len(scenario.rsus), np.int64)
    rush_rounds = math.ceil(RUSH_S * rate_hz)
    earlier_visits: deque[Counts] = deque(maxlen=rush_rounds + 1)
    early: dict[int, Counts] = {}
    bounds = None
    top_mps = all_mps = cut_mps = 0.0
    rounds = 0
    complete = True
    with ExitStack() as stack:
        with watched_by(watch):
            traffic = stack.enter_context(
                open_traffic(scenario, with_tapes=True, left_out=_is_live)
            )
        start = time.monotonic()
        for frame in traffic:
            if rounds:
                if (spent_s := time.monotonic() - start) >= budget_s:
                    complete = False
                    break
                played = rounds / rate_hz / (scenario.duration_s or math.inf)
                watch("Checking the traffic", max(played, spent_s / budget_s))
            rounds += 1
            in_steps(scenario, frame)
            bounds = _widen(bounds, frame)
            present, entered, speeds = ranges.see(frame.of_equipped())
            top_mps, all_mps = speeds.max(initial=top_mps), all_mps + speeds.sum()
            cut_mps += (speeds - scenario.reporting.max_speed_mps).clip(0).sum()
            peak, visits = np.maximum(peak, present), visits + entered
            earlier_visits.append(visits)
            rush = np.maximum(rush, visits - earlier_visits[0])
            if (second := int((rounds - 1) / rate_hz)) < RUSH_S:
                early[second] = visits
            if rounds == 1:
                at_start = peak
        if complete:
            traffic.end()  # which leaves the tapes for the run
    arrivals = rush / (max(min(rounds - 1, rush_rounds), 1) / rate_hz)
    counts = peak.tolist(), visits.tolist(), bounds, at_start.tolist(), arrivals.tolist()
    by_second = [each.tolist() for each in early.values()]
    return Survey(rounds, complete, *counts, top_mps, cut_mps / (all_mps or 1), by_second)


def _is_live(entry: Source) -> bool:
    return entry.LIVE


class _Ranges:
    """Follows who is in range of which RSU."""

    def __init__(self, rsus: Sequence[Rsu]) -> None:
        self._x, self._y, self._range_m = np.array([(*rsu.position, rsu.range_m) for rsu in rsus]).T
        self._ids: Sequence[str] = []
        self._near = np.zeros((len(rsus), 1), np.bool_)  # the last column is for a new vehicle

    def see(self, frame: Frame) -> tuple[Counts, Counts, Floats]:
        """How many each RSU has in range and how many of them are new, and all their speeds."""
        # Strips that are a little wider than the ranges rule out most pairs at little cost.
        west, east = (self._x + side * (self._range_m + 1) for side in (-1, 1))
        strips = (west[:, None] < frame.x) & (frame.x < east[:, None])
        rsu, vehicle = np.divmod(np.flatnonzero(strips), len(frame.ids) or 1)
        away_m = np.hypot(frame.x[vehicle] - self._x[rsu], frame.y[vehicle] - self._y[rsu])
        is_near = away_m <= self._range_m[rsu]
        rsu, vehicle = rsu[is_near], vehicle[is_near]
        before = vehicle
        if frame.ids != self._ids:
            places = dict(zip(self._ids, count()))
            before = np.fromiter(map(places.get, frame.ids, repeat(-1)), np.int64)[vehicle]
        entered = rsu[~self._near[rsu, before]]
        rsus = len(self._x)
        self._ids, self._near = frame.ids, np.zeros((rsus, len(frame.ids) + 1), np.bool_)
        self._near[rsu, vehicle] = True
        counts = np.bincount(rsu, minlength=rsus), np.bincount(entered, minlength=rsus)
        return *counts, frame.speed[vehicle]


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
        self._bounds = _widen(self._bounds, frame)
        self._settled = any(in_range(rsu, frame.x, frame.y).any() for rsu in self._rsus)
        self._rounds += 1  # last, as a signal may close it at any point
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
