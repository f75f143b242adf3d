# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Whether a round trip fits its deadline and its period."""

import math
from collections.abc import Iterator, Mapping

from cipherlane_scenario import Scenario
from cipherlane_tools.host import Description
from cipherlane_tools.overload.advice import ADVISED_SHARE, advise
from cipherlane_tools.overload.air import airtime_s


def round_trip_warnings(
    scenario: Scenario, vehicles: int, sizes: Description, costs_us: Mapping[str, float]
) -> Iterator[str]:
    """The steps of a trial follow one another, so their times add up."""
    link, reporting = scenario.link.model_copy(update=sizes.radio), scenario.reporting
    for_each = sum(costs_us[work] for work in ("encrypt", "serialize", "deserialize", "add"))
    trial_us = min(vehicles, reporting.capacity) * for_each
    trial_us += costs_us["finish_sum"] + costs_us["decrypt"]
    # A sum is as large as a ciphertext together with its pad.
    size = 2 * sizes.report_bytes + sizes.encryption["pad_bytes"]
    airtime_us = 1e6 * airtime_s(link, size, 2 * sizes.report_packets + sizes.pad_packets)
    trial_us += max(airtime_us, size * 8 / (link.pace_mbps or math.inf))
    trial_ms = trial_us / 1000 + 2 * (link.delay_ms + link.jitter_ms)

    if late := trial_ms > reporting.deadline_ms:
        outcome = f"it will miss the deadline of {reporting.deadline_ms:g} ms"
    elif trial_ms * reporting.rate_hz > 1000:
        outcome = f"rounds at {reporting.rate_hz:g} Hz will go without one"
    else:
        return
    needed_ms = trial_ms / ADVISED_SHARE
    advice = advise(
        reporting,
        lambda rate_hz: needed_ms * late if needed_ms * rate_hz <= 1000 else None,
        "use fewer vehicles or a lighter profile",
    )
    yield f"a round trip takes about {trial_ms:.0f} ms, so {outcome}; {advice}"
