# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What was true of all vehicles in each zone and round, and what was made of it, step by step.

Each step adds one cause of error to the step before, and the last gives what was published.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario.applications import Congestion, Queues
from cipherlane_scenario.rsus import Zone
from cipherlane_tools.analysis.figures.completion import summarize_end
from cipherlane_tools.analysis.figures.equipped import assumed_share, whole
from cipherlane_tools.analysis.figures.first_join import FirstJoin
from cipherlane_tools.analysis.reading.rounds import (
    COUNT,
    EXACT_SPEED,
    SPEED,
    STOPPED,
    Rounds,
    zone_sums,
)
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Floats, Ints

QUANTITIES = ("count", "speed_mps", "queue_m", "congested")
CAUSES = ("rounding", "equipped", "radio", "min_cohort", "noise")

Values = dict[str, Floats]
"""By quantity: a row for each round and a column for each zone, with NaN where there is none."""

_ROUNDING_MPS = 1e-9  # 28 steps of 0.1 come to more than 2.8.


@dataclass(frozen=True)
class Estimates:
    """Of one RSU's zones."""

    rsu: str
    rounds: Ints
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
        self._queue_m = self._recorded("Queues", "length_m")
        self._warned = self._recorded("Congestion", "congested")

    def of(self, rsu: str) -> Estimates:
        """It has no rounds if the key holder was not recorded."""
        run = self._run
        count = len(self._numbers) * (run.key_holder_of(rsu) in run.recorded_until_ns)
        rounds = self._numbers[:count]
        own = run.rounds[rsu].at(rounds)

        def values(sums: Floats, share: float, speed: int = SPEED) -> Values:
            return self._values(rsu, rounds, sums, share, speed)

        everyone, results = own.of_all, own.results
        equipped = np.where(own.has_traffic[:, np.newaxis, np.newaxis], own.of_equipped, np.nan)
        published = {
            "count": results[..., COUNT] / self._share,
            "speed_mps": results[..., SPEED],
            "queue_m": self._queue_m[rsu][:count],
            "congested": self._warned[rsu][:count],
        }
        steps = {}
        told = rsu not in run.unrecorded_rsus() and (np.isnan(equipped) <= np.isnan(everyone)).all()
        if told and (counted := self._counted(own)) is not None:
            shown = self._withhold(own, counted)
            chain = [values(each, self._share) for each in (equipped, counted, shown)]
            steps = dict(zip(CAUSES, [values(everyone, 1), *chain, published], strict=True))
        first_join = (self._joining[0] <= rounds) & (rounds < self._joining[1])
        true = values(everyone, 1, EXACT_SPEED)
        return Estimates(rsu, rounds, first_join, true, steps, published)

    def _values(self, rsu: str, rounds: Ints, sums: Floats, share: float, speed: int) -> Values:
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
        self, keys: Congestion | None, rounds: Ints, count: Floats, mean_mps: Floats
    ) -> Floats:
        """The application's rule, with 1 for a warning."""
        if not keys:
            return np.full_like(count, np.nan)
        cause = (whole(count) >= keys.min_vehicles) & ~(mean_mps > keys.below_mps + _ROUNDING_MPS)
        hold = keys.hold_s and max(1, int(keys.hold_s * 1e9 / self._run.period_ns + 0.5))
        now = rounds[:, np.newaxis]
        last_cause = np.maximum.accumulate(np.where(cause, now, -np.inf))
        return np.where(np.isfinite(count), now - last_cause <= hold, np.nan)

    def _recorded(self, kind: str, field: str) -> dict[str, Floats]:
        """By RSU, with NaN where a record is missing or does not fit the zones."""
        rows = {number: row for row, number in enumerate(self._numbers.tolist())}
        rsus = self._run.rsus.items()
        values = {name: np.full((len(rows), len(rsu.zones)), np.nan) for name, rsu in rsus}
        for each in self._run.records[kind]:
            own, given = values.get(each.rsu), getattr(each, field)
            if own is not None and each.round in rows and len(given) == own.shape[1]:
                own[rows[each.round]] = given
        return values

    def _counted(self, own: Rounds) -> Floats | None:
        """The exact sums of the counted reports, but NaN where they were lost on the way."""
        # With noise, a round that closed without reports has a result too.
        has_reports = (own.counted > 0) | (own.published & ~own.closed)
        if (has_reports & ~own.is_known).any():
            return None
        sums = zone_sums(own.plain_counted, self._run.scenario)
        sums[has_reports & ~own.published & ~own.withheld] = np.nan
        return sums

    def _withhold(self, own: Rounds, counted: Floats) -> Floats:
        """Takes out what the run did withhold: whole sums, and the means of small zones."""
        shown, count = counted.copy(), own.results[..., COUNT]
        small = (count > 0) & (count < self._run.scenario.reporting.min_cohort)
        small &= not self._run.scenario.private  # There the noisy count decides, not the cohort.
        shown[small & np.isnan(own.results[..., SPEED]), SPEED:] = np.nan
        shown[own.withheld] = np.nan
        return shown


def _played_rounds(run: Run) -> Ints:
    """Traffic is recorded ahead, so a run that was cut short counts up to its last closed round."""
    if run.info.is_round_trip:
        return np.empty(0, np.int64)
    is_whole = summarize_end(run)["complete"] and not run.missing
    return run.traffic_rounds(None if is_whole else run.last_played())
