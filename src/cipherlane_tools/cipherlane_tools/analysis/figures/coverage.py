# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Coverage: the share of the equipped vehicles in range whose report was counted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario.reporting import FIRST_JOIN_LIMIT_S
from cipherlane_tools.analysis.reading.run import COUNT, DISTANCE_BINS, Round, Run
from cipherlane_tools.analysis.stats import positions, ratio

FIRST_JOIN_LIMIT_NS = FIRST_JOIN_LIMIT_S * 1_000_000_000
_RECORDING_DELAY_NS = 100_000_000  # allowed between a deadline and its RsuRound reaching the bag


@dataclass(frozen=True, slots=True)
class RoundCoverage:
    rsu: str
    number: int
    in_range: int
    counted: int
    sent: int


def share_counted(coverages: Sequence[RoundCoverage]) -> float | None:
    return ratio(sum(each.counted for each in coverages), sum(each.in_range for each in coverages))


def round_coverages(run: Run) -> Iterator[RoundCoverage]:
    """Every round with ground truth and somebody in range that had time to close.

    An RSU that is in none of the bags is left out: nothing is known of what it counted.
    """
    deadline_ns = round(run.scenario.reporting.deadline_ms * 1e6)
    for rsu in run.rsus:
        end_ns = run.recorded_until_ns.get(("rsu", rsu))
        if end_ns is None:
            continue
        origin_ns = time_of_round_zero(run, rsu, end_ns)
        latest_start_ns = end_ns - deadline_ns - _RECORDING_DELAY_NS
        for entry in run.rounds(rsu):
            had_time = origin_ns + entry.number * run.period_ns <= latest_start_ns
            # A round that was published did close. One that a damaged bag knows only from the
            # traffic, which is recorded ahead, may have.
            if entry.results is not None or (run.missing and not entry.sent):
                had_time = False
            in_range = entry.guests + (0 if entry.in_range is None else len(entry.in_range))
            if in_range and (had_time or entry.closed is not None):
                in_range = max(in_range, entry.counted)
                sent = min(max(entry.reports_sent, entry.counted), in_range)
                yield RoundCoverage(rsu, entry.number, in_range, entry.counted, sent)


def zone_counts(run: Run, entry: Round) -> NDArray[np.int64] | None:
    """Two rows: the vehicles that were counted in each zone, and the equipped ones in it."""
    if entry.of_equipped is None:
        return None
    present = entry.of_equipped[:, COUNT].astype(np.int64)
    counted = np.zeros_like(present)
    exact = not run.scenario.private
    if exact and entry.results is not None and len(entry.results.zones) == len(counted):
        counted[:] = [zone.count for zone in entry.results.zones]
    elif entry.closed is not None and entry.counted:
        if not entry.plaintexts:
            return None  # nothing tells in which zones they were counted
        for each in entry.plaintexts:
            reports = each.values[np.isin(each.link, entry.closed.link)]
            counted += reports[:, :: run.values_per_zone].sum(axis=0, dtype=np.int64)
    return np.array([counted, np.maximum(present, counted)])


def coverage_by_distance(run: Run, coverages: Sequence[RoundCoverage]) -> dict[str, Any]:
    """Shares out these rounds' reports. What fits no bin is `unplaced`, so the totals stay."""
    totals = np.zeros((2, DISTANCE_BINS), np.int64)
    for each in coverages:
        entry = run.round(each.rsu, each.number)
        if entry is None or entry.distance_bins is None:
            continue
        if (was_counted := _who_was_counted(entry)) is not None:
            totals[0] += np.bincount(entry.distance_bins[was_counted], minlength=DISTANCE_BINS)
            totals[1] += np.bincount(entry.distance_bins, minlength=DISTANCE_BINS)
    return {
        "bins": [
            {
                "from_m": run.longest_range_m * index / DISTANCE_BINS,
                "to_m": run.longest_range_m * (index + 1) / DISTANCE_BINS,
                "in_range": due,
                "counted": counted,
                "coverage": ratio(counted, due),
            }
            for index, (counted, due) in enumerate(totals.T.tolist())
        ],
        "unplaced": {
            "in_range": sum(each.in_range for each in coverages) - int(totals[1].sum()),
            "counted": sum(each.counted for each in coverages) - int(totals[0].sum()),
        },
    }


def _who_was_counted(entry: Round) -> NDArray[np.bool_] | None:
    """For each of `in_range`. None unless the bags name the vehicle of every counted report."""
    if entry.in_range is None:
        return None
    if entry.closed is None or not entry.counted:
        return np.zeros(len(entry.in_range), np.bool_)
    if not entry.plaintexts:
        return None
    rows = positions(entry.closed.link, np.concatenate([each.link for each in entry.plaintexts]))
    if (rows < 0).any():
        return None
    vehicles = np.concatenate([each.vehicles for each in entry.plaintexts])
    return np.isin(entry.in_range, vehicles[rows])


def time_of_round_zero(run: Run, rsu: str, end_ns: int) -> int:
    """Rounds are a period apart, but only the records tell where they lie on the bag's clock.

    Vehicles sample as a round starts. If none ever reached this RSU, those of the others serve.
    """
    for scope in (rsu, None):
        for entry in run.rounds(scope):
            for sent in entry.sent:
                if len(sent.sampled_ns):
                    start_ns = run.clocks.rsu_to_tmc(entry.rsu, int(sent.sampled_ns.min()))
                    return start_ns - entry.number * run.period_ns
    return end_ns  # nobody reported anywhere, so no round can be placed before the end
