# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What was true of all vehicles in each zone and round, and what was made of it, step by step.

Each step adds one cause of error to the step before, and the last gives what was published.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario.applications import Congestion, Queues
from cipherlane_scenario.rsus import Zone
from cipherlane_tools.analysis.figures.completion import summarize_end
from cipherlane_tools.analysis.figures.correctness import plaintext_sum
from cipherlane_tools.analysis.figures.equipped import assumed_share, whole
from cipherlane_tools.analysis.figures.first_join import FirstJoin
from cipherlane_tools.analysis.reading.run import (
    COUNT,
    EXACT_SPEED,
    SPEED,
    STOPPED,
    Record,
    Round,
    Run,
)
from cipherlane_tools.analysis.stats import Floats

QUANTITIES = ("count", "speed_mps", "queue_m", "congested")
CAUSES = ("rounding", "equipped", "radio", "min_cohort", "noise")

Values = dict[str, Floats]
"""By quantity: a row for each round and a column for each zone, with NaN where there is none."""

_ROUNDING_MPS = 1e-9  # 28 steps of 0.1 come to more than 2.8.


@dataclass(frozen=True)
class Estimates:
    """Of one RSU's zones."""

    rsu: str
    rounds: NDArray[np.int64]
    first_join: NDArray[np.bool_]  # of each round
    true: Values
    steps: dict[str, Values]  # by their cause; none if the bags do not tell what was counted
    published: Values


def filled(quantity: str, values: Floats) -> Floats:
    """What is believed where nothing is published: the zone's last speed, and otherwise 0."""
    if quantity == "speed_mps":
        rows = np.where(np.isfinite(values), np.arange(len(values))[:, np.newaxis], 0)
        values = np.take_along_axis(values, np.maximum.accumulate(rows), axis=0)
    return np.where(np.isfinite(values), values, 0)


def queue_m(keys: Queues | None, zones: Sequence[Zone], stopped: Floats) -> Floats:
    """The application's rule. The zones are along the last axis."""
    if not keys:
        return np.full_like(stopped, np.nan)
    in_longest_lane: Floats = np.ceil(
        whole(stopped) / [zone.lanes or keys.lanes or np.nan for zone in zones]
    )
    return in_longest_lane * keys.spacing_m


class Estimator:
    """Works on one RSU at a time, so that a large run takes little memory."""

    def __init__(self, run: Run, join: FirstJoin | None) -> None:
        self._run = run
        self._joining = (join.first_round, join.end_round) if join else (0, 0)
        self._share = assumed_share(run) or 1.0
        self._numbers = _played_rounds(run)
        self._records = {
            kind: {(each.rsu, each.round): each for each in run.records[kind]}
            for kind in ("Queues", "Congestion")
        }

    def of(self, rsu: str) -> Estimates:
        """It has no rounds if the key holder was not recorded."""
        run, zones = self._run, len(self._run.rsus[rsu].zones)
        numbers = self._numbers if run.key_holder_of(rsu) in run.recorded_until_ns else []
        entries = [run.round(rsu, number) or Round(rsu, number) for number in numbers]
        rounds = np.array(numbers, np.int64)

        def values(sums: Floats, share: float, speed: int = SPEED) -> Values:
            return self._values(rsu, rounds, sums, share, speed)

        everyone = stack((each.of_all for each in entries), zones, 4)
        equipped = stack((None if e.in_range is None else e.of_equipped for e in entries), zones, 4)
        results = stack(map(_results, entries), zones, 2)
        published = {
            "count": results[..., COUNT] / self._share,
            "speed_mps": results[..., SPEED],
            "queue_m": self._recorded(entries, "Queues", "length_m", zones),
            "congested": self._recorded(entries, "Congestion", "congested", zones),
        }
        steps = {}
        told = rsu not in run.unrecorded_rsus() and (np.isnan(equipped) <= np.isnan(everyone)).all()
        if told and (counted := self._counted(entries, zones)) is not None:
            shown = self._withhold(entries, counted, results)
            chain = [values(each, self._share) for each in (equipped, counted, shown)]
            steps = dict(zip(CAUSES, [values(everyone, 1), *chain, published], strict=True))
        first_join = (self._joining[0] <= rounds) & (rounds < self._joining[1])
        true = values(everyone, 1, EXACT_SPEED)
        return Estimates(rsu, rounds, first_join, true, steps, published)

    def _values(
        self, rsu: str, rounds: NDArray[np.int64], sums: Floats, share: float, speed: int
    ) -> Values:
        keys = self._run.scenario.applications
        count = sums[..., COUNT] / share
        mean_mps = sums[..., speed] / np.where(count > 0, sums[..., COUNT], np.nan)
        warned_by = np.where(np.isnan(mean_mps), sums[..., COUNT], count)
        return {
            "count": count,
            "speed_mps": mean_mps,
            "queue_m": queue_m(keys.queues, self._run.rsus[rsu].zones, sums[..., STOPPED] / share),
            "congested": self._congested(keys.congestion, rounds, warned_by, mean_mps),
        }

    def _congested(
        self, keys: Congestion | None, rounds: NDArray[np.int64], count: Floats, mean_mps: Floats
    ) -> Floats:
        """The application's rule, with 1 for a warning."""
        if not keys:
            return np.full_like(count, np.nan)
        cause = (whole(count) >= keys.min_vehicles) & ~(mean_mps > keys.below_mps + _ROUNDING_MPS)
        hold = keys.hold_s and max(1, int(keys.hold_s * 1e9 / self._run.period_ns + 0.5))
        now = rounds[:, np.newaxis]
        last_cause = np.maximum.accumulate(np.where(cause, now, -np.inf))
        return np.where(np.isfinite(count), now - last_cause <= hold, np.nan)

    def _recorded(self, entries: Sequence[Round], kind: str, field: str, zones: int) -> Floats:
        records = (self._records[kind].get((each.rsu, each.number)) for each in entries)
        return stack((each and getattr(each, field) for each in records), zones)

    def _counted(self, entries: Sequence[Round], zones: int) -> Floats | None:
        """The exact sums of the counted reports, but NaN where they were lost on the way."""
        sums = np.zeros((len(entries), zones, 4))
        for row, entry in zip(sums, entries, strict=True):
            # With noise, a round that closed without reports has a result too.
            if entry.counted or (entry.results is not None and entry.closed is None):
                if (reported := plaintext_sum(entry)) is None:
                    return None
                arrived = entry.results is not None or _is_withheld(entry)
                row[:] = self._run.zone_sums(reported) if arrived else np.nan
        return sums

    def _withhold(self, entries: Sequence[Round], counted: Floats, results: Floats) -> Floats:
        """Takes out what the run did withhold: whole sums, and the means of small zones."""
        shown, count = counted.copy(), results[..., COUNT]
        small = (count > 0) & (count < self._run.scenario.reporting.min_cohort)
        small &= not self._run.scenario.private  # There the noisy count decides, not the cohort.
        shown[small & np.isnan(results[..., SPEED]), SPEED:] = np.nan
        shown[np.array([_is_withheld(each) for each in entries], np.bool_)] = np.nan
        return shown


def _played_rounds(run: Run) -> list[int]:
    """Traffic is recorded ahead, so a run that was cut short counts up to its last closed round."""
    if run.info.is_round_trip:
        return []
    numbers = sorted({*run.traffic_time_s, *(entry.number for entry in run.rounds())})
    if summarize_end(run)["complete"] and not run.missing:
        return numbers
    last = max((each.number for each in run.rounds() if each.closed or each.results), default=-1)
    return [number for number in numbers if number <= last]


def _is_withheld(entry: Round) -> bool:
    return entry.closed is not None and bool(entry.closed.withheld)


def _results(entry: Round) -> list[tuple[float, float]] | None:
    zones: list[Record] | None = entry.results and entry.results.zones
    return zones and [(zone.count, zone.mean_speed_mps) for zone in zones]


def stack(rows: Iterable[Any], zones: int, *columns: int) -> Floats:
    """A row that is None, or does not fit the zones, becomes NaN."""
    blank = np.full((zones, *columns), np.nan)
    fitting = [row if row is not None and zones and len(row) == zones else blank for row in rows]
    return np.array(fitting, np.float64).reshape(len(fitting), *blank.shape)
