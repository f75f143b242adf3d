# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""For how much of the traffic's time the air was busy, and what it was used for."""

from typing import Any

import numpy as np

from cipherlane_tools.analysis.figures.coverage import time_of_round_zero
from cipherlane_tools.analysis.reading.run import SENDERS, Role, Run

USES = ("reports", "repairs", "handshakes", "pads", "broadcasts", "upkeep")


def summarize_air(run: Run) -> dict[str, Any] | None:
    """None if the bags have no airtime, as on the ideal link."""
    if (span_ns := _traffic_span_ns(run)) is None:
        return None
    busy = {name: _share(run, ("radio", name), "busy_us", span_ns) for name in run.rsus}
    known = [share for share in busy.values() if share]
    uses = _uses(run, span_ns)
    if not known and uses is None:
        return None
    return {
        "busy_share": max(known, default=None),
        "rsus": [{"name": name, "busy_share": share} for name, share in busy.items()],
        "uses": uses,
    }


def _uses(run: Run, span_ns: tuple[int, int]) -> dict[str, float] | None:
    """The mean over the RSUs, as a fleet does not count for each. It takes both ends' records."""
    if run.unrecorded_rsus() or not any(run.counter(f"air_us_{use}", *SENDERS) for use in USES):
        return None
    stations = [role for role in run.lives if role[0] in (*SENDERS, "rsu")]
    return {
        use: sum(_share(run, role, f"air_us_{use}", span_ns) or 0 for role in stations)
        / len(run.rsus)
        for use in USES
    }


def _share(run: Run, role: Role, counter: str, span_ns: tuple[int, int]) -> float | None:
    """By how much a counter of microseconds rose, as a share of that time."""
    if role not in run.lives or not (series := run.lives[role].over_time(counter)):
        return None
    start_ns, end_ns = span_ns
    times_ns, totals_us = np.array(series).T
    before_us, after_us = np.interp([0, end_ns - start_ns], times_ns - start_ns, totals_us)
    return float(after_us - before_us) * 1000 / (end_ns - start_ns)


def _traffic_span_ns(run: Run) -> tuple[int, int] | None:
    """From the start of the first round to the end of the last, or of the recording."""
    if not len(run.numbers) or not run.recorded_until_ns:
        return None
    recorded_ns = max(run.recorded_until_ns.values())
    origin_ns = time_of_round_zero(run, next(iter(run.rsus)), recorded_ns)
    start_ns = origin_ns + int(run.numbers[0]) * run.period_ns
    end_ns = min(origin_ns + (int(run.numbers[-1]) + 1) * run.period_ns, recorded_ns)
    return (start_ns, end_ns) if start_ns < end_ns else None
