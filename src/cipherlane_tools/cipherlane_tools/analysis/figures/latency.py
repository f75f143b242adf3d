# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The figures of the reports' latencies, which `reading.reducing` keeps in short tables."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from cipherlane_tools.analysis.reading.journeys import (
    TOTALLED,
    UNCERTAIN,
    journeys,
    sent_and_counted,
)
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.runs import read_rounds
from cipherlane_tools.analysis.stats import Floats, Sample, Table, distribution, joined

_ONCE_A_ROUND = ("backhaul", "decrypt", UNCERTAIN["backhaul"])
_JITTER_GAIN = 1 / 16  # RFC 3550, section 6.4.1


def sample(latencies: Table) -> Sample:
    return Sample(latencies["ms"], latencies["reports"])


def by_round(latencies: Table) -> Table:
    """Columns: round, mean_ms, max_ms, and the largest margin_ms."""
    order = np.argsort(latencies["round"], kind="stable")
    ms, reports, margins = (latencies[name][order] for name in ("ms", "reports", "margin_ms"))
    numbers, starts = np.unique(latencies["round"][order], return_index=True)
    return {
        "round": numbers,
        "mean_ms": np.add.reduceat(ms * reports, starts) / np.add.reduceat(reports, starts),
        "max_ms": np.maximum.reduceat(ms, starts),
        "margin_ms": np.maximum.reduceat(margins, starts),
    }


def uncertainty(latencies: Table) -> dict[str, float | None]:
    """How far each figure of the latencies' distribution may be off. None if that is unknown.

    No figure falls as a latency rises, so the true one is between those of the two extremes.
    """
    (values, counts), margins = sample(latencies), latencies["margin_ms"]
    if not len(values) or np.isnan(margins).any():
        return distribution([])
    low, given, high = (
        np.array(list(Sample(values + sign * margins, counts).distribution().values()))
        for sign in (-1, 0, 1)
    )
    return dict(zip(distribution([]), np.maximum(given - low, high - given).tolist(), strict=True))


def running_jitter(latencies: Sequence[float] | Floats) -> list[float]:
    """RFC 3550's estimate after each latency but the first."""
    differences = np.abs(np.diff(latencies)).tolist()
    estimates = accumulate(differences, lambda j, d: j + (d - j) * _JITTER_GAIN, initial=0.0)
    return list(estimates)[1:]


def stages_ms(run: Run, first_round: int) -> dict[str, float | None]:
    """From `first_round` on, the mean of each stage and of each UNCERTAIN column."""
    timed, totals_ns = (
        np.concatenate(
            [
                getattr(r, name)[(r.number >= first_round) & (r.timed > 0)]
                for r in run.rounds.values()
            ]
        )
        for name in ("timed", "stages_ns")
    )
    if not len(timed):
        return dict.fromkeys(TOTALLED)
    means_ns = {
        name: (totals / timed).mean() if name in _ONCE_A_ROUND else totals.sum() / timed.sum()
        for name, totals in zip(TOTALLED, totals_ns.T, strict=True)
    }
    return {name: None if math.isnan(ns) else float(ns) / 1e6 for name, ns in means_ns.items()}


def report_table(run: Run) -> Table:
    """A row for each report that was counted in a published round, the first join included.

    It reads the bags again.

    Columns: rsu, round, link, sampled_ns, packets, bytes, latency_ns and `<stage>_ns`. Times are
    corrected to the RSU's clock, to within latency_uncertainty_ns, transit_uncertainty_ns and
    backhaul_uncertainty_ns, which are NaN where an offset was not measured.
    """
    names = ["rsu", "round", "link", "sampled_ns", "packets", "bytes", "latency_ns"]
    names += [f"{stage}_ns" for stage in (*TOTALLED, "latency_uncertainty")]
    parts = [dict.fromkeys(names, np.empty(0, np.int64))]
    for rsu, entries in read_rounds(run, ["ReportsSent", "RsuRound", "ZoneResults"]).items():
        if len((part := journeys(entries, *sent_and_counted(entries), run.clocks))["row"]):
            part["rsu"] = np.full(len(part["row"]), rsu, object)
            part["round"] = np.array([each.number for each in entries])[part["row"]]
            parts.append(part)
    return joined(parts)
