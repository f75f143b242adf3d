# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Looks for a rate and a deadline that fit, and words them as options."""

import math
from collections.abc import Callable, Iterator, Mapping

from cipherlane_scenario.reporting import MAX_DEADLINE_PERIODS, Reporting

ADVISED_SHARE = 0.7
"""Of a limit that is only roughly known. The rest is for bad luck."""

_RATES_HZ = [step * 10.0**power for power in range(1, -3, -1) for step in (5, 2, 1)]


def advise(
    reporting: Reporting, deadline_at: Callable[[float], float | None], otherwise: str
) -> str:
    return worded(next(fitting(reporting, deadline_at, {}), {}), otherwise)


def fitting(
    reporting: Reporting, deadline_at: Callable[[float], float | None], given: Mapping[str, float]
) -> Iterator[dict[str, float]]:
    """Changes to `reporting` that fit and include those `given`, the highest rate first.

    `deadline_at` gives the deadline in ms that a rate needs, or None if the rate cannot fit.
    """
    for rate_hz in [reporting.rate_hz, *(each for each in _RATES_HZ if each < reporting.rate_hz)]:
        needed_ms = deadline_at(rate_hz)
        if needed_ms is None or math.ceil(needed_ms) > MAX_DEADLINE_PERIODS * 1000 / rate_hz:
            continue
        changes = {"rate_hz": rate_hz} if rate_hz < reporting.rate_hz else {}
        if needed_ms > reporting.deadline_ms:
            changes["deadline_ms"] = math.ceil(needed_ms)
        if changes or given:
            yield {**changes, **given}


def worded(changes: Mapping[str, float], otherwise: str) -> str:
    options = " ".join(f"--set reporting.{key}={value:g}" for key, value in changes.items())
    return f"this fits: {options}" if options else f"no rate fits, so {otherwise}"
