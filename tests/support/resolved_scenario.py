# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A resolved scenario for tests that start no station."""

from pathlib import Path

from cipherlane_scenario import Derived, Resolved, Scenario, lay_out
from cipherlane_scenario.topology import topics_of


def resolved(scenario: Scenario) -> Resolved:
    derived = Derived(
        period_ns=round(1e9 / scenario.reporting.rate_hz),
        stations=lay_out(scenario),
        topics=[topic.name for topic in topics_of(scenario)],
        pseudonyms=[1] * len(scenario.rsus),
        keys_dir=Path("keys"),
        spare_keys=None,
        keys_from_s=0,
        burst_packets=1,
        burst_bytes=0,
        costs_us={},
        bus=None,
    )
    return Resolved.of(scenario, derived)
