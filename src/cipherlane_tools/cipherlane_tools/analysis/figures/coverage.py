# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Coverage: the share of the equipped vehicles in range whose report was counted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cipherlane_scenario.reporting import FIRST_JOIN_LIMIT_S
from cipherlane_tools.analysis.reading.placing import longest_range_m
from cipherlane_tools.analysis.reading.rounds import COUNT, DISTANCE_BINS, Rounds
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Ints, Table, ratio, rows

FIRST_JOIN_LIMIT_NS = FIRST_JOIN_LIMIT_S * 1_000_000_000
_RECORDING_DELAY_NS = 100_000_000  # allowed between a deadline and its RsuRound reaching the bag


def share_counted(coverage: Table) -> float | None:
    return ratio(int(coverage["counted"].sum()), int(coverage["in_range"].sum()))


def round_coverage(run: Run, rsu: str) -> Table:
    """Every round with ground truth and somebody in range that had time to close.

    Columns: round, its row in `Rounds`, in_range, sent and counted. An RSU that is in none of the
    bags has no round: nothing is known of what it counted.
    """
    own, end_ns = run.rounds[rsu], run.recorded_until_ns.get(("rsu", rsu))
    covered = np.zeros(len(own), np.bool_)
    in_range = own.guests + own.in_range
    if end_ns is not None and not run.info.is_round_trip:
        deadline_ns = round(run.scenario.reporting.deadline_ms * 1e6)
        latest_start_ns = end_ns - deadline_ns - _RECORDING_DELAY_NS
        last = (latest_start_ns - time_of_round_zero(run, rsu, end_ns)) // run.period_ns
        # A round that was published did close. One that a damaged bag knows only from the
        # traffic, which is recorded ahead, may have.
        had_time = (own.number <= last) & ~own.published & (own.sent | (not run.missing))
        covered = (in_range > 0) & (had_time | own.closed)
    in_range = np.maximum(in_range, own.counted)
    table = {"round": own.number, "row": np.arange(len(own)), "in_range": in_range}
    sent = np.clip(own.reports_sent, own.counted, in_range)
    return rows(table | {"sent": sent, "counted": own.counted}, covered)


def zone_counts(run: Run, own: Rounds) -> Ints:
    """For each round, two rows: the vehicles that were counted in each zone, and the equipped ones
    in it. Both are 0 where nothing tells them.
    """
    present, published = own.of_equipped[..., COUNT], own.results[..., COUNT]
    is_exact = np.isfinite(published) & (not run.scenario.private)
    counted = np.where(is_exact, published, own.plain_counted[..., COUNT])
    is_told = is_exact | (own.has_plaintexts | (own.counted == 0))[:, np.newaxis]
    counts = np.where(is_told & np.isfinite(present), [counted, np.fmax(present, counted)], 0)
    return counts.astype(np.int64).swapaxes(0, 1)


def coverage_by_distance(run: Run, coverages: Mapping[str, Table]) -> dict[str, Any]:
    """Shares out these rounds' reports. What fits no bin is `unplaced`, so the totals stay."""
    parts = [run.rounds[rsu].by_distance[each["row"]].sum(0) for rsu, each in coverages.items()]
    totals, longest_m = np.sum(parts, axis=0), longest_range_m(run.scenario)
    return {
        "bins": [
            {
                "from_m": longest_m * index / DISTANCE_BINS,
                "to_m": longest_m * (index + 1) / DISTANCE_BINS,
                "in_range": due,
                "counted": counted,
                "coverage": ratio(counted, due),
            }
            for index, (counted, due) in enumerate(totals.T.tolist())
        ],
        "unplaced": {
            name: sum(int(each[name].sum()) for each in coverages.values()) - int(totals[at].sum())
            for name, at in (("in_range", 1), ("counted", 0))
        },
    }


def time_of_round_zero(run: Run, rsu: str, end_ns: int) -> int:
    """Rounds are a period apart, but only the records tell where they lie on the bag's clock.

    Vehicles sample as a round starts. If none ever reached this RSU, those of the others serve.
    """
    for name in (rsu, *run.rsus):
        own = run.rounds[name]
        for row in np.flatnonzero(own.reports_sent)[:1]:
            start_ns = run.clocks.rsu_to_tmc(name, int(own.sampled_ns[row]))
            return start_ns - int(own.number[row]) * run.period_ns
    return end_ns  # nobody reported anywhere, so no round can be placed before the end
