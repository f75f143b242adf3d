# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Looks for a rate and a deadline that fit, and words them as options."""

import math
from collections.abc import Callable

from cipherlane_scenario.reporting import MAX_DEADLINE_PERIODS, Reporting

ADVISED_SHARE = 0.7
"""Of a limit that is only roughly known. The rest is for bad luck."""

_RATES_HZ = [step * 10.0**power for power in range(1, -3, -1) for step in (5, 2, 1)]


def advise(
    reporting: Reporting, deadline_at: Callable[[float], float | None], otherwise: str
) -> str:
    """`deadline_at` gives the deadline in ms that a rate needs, or None if the rate cannot fit."""
    for rate_hz in [reporting.rate_hz, *(each for each in _RATES_HZ if each < reporting.rate_hz)]:
        needed_ms = deadline_at(rate_hz)
        if needed_ms is None or math.ceil(needed_ms) > MAX_DEADLINE_PERIODS * 1000 / rate_hz:
            continue
        options = [f"--set reporting.rate_hz={rate_hz:g}"] * (rate_hz < reporting.rate_hz)
        if needed_ms > reporting.deadline_ms:
            options.append(f"--set reporting.deadline_ms={math.ceil(needed_ms)}")
        if options:
            return f"this fits: {' '.join(options)}"
    return f"no rate fits, so {otherwise}"
