# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of the radios on ns-3. The manual's page on ns-3 gives reasons for their defaults."""

from typing import Annotated

from cipherlane_scenario.keys import Rule, Section, holding, key, must_be

RADIOS = ("80211p", "lte")

_RATES_MBPS = (3, 4.5, 6, 9, 12, 18, 24, 27)
_Rate = Annotated[
    float, must_be("3, 4.5, 6, 9, 12, 18, 24 or 27"), holding(lambda mbps: mbps in _RATES_MBPS)
]
_DEADLINE = Rule("the deadline", lambda scenario, _: max(1.0, scenario.reporting.deadline_ms))
_STALE = "A packet that has waited longer leaves the queue."


class Ieee80211p(Section):
    bit_rate_mbps: _Rate = key(6.0, "The rate of every frame.")
    power_dbm: float = key(33.0, "The power of every vehicle and RSU.", ge=-10, le=50)
    sensitivity_dbm: float = key(
        -92.0, "A weaker frame is not received, and nobody waits for it.", ge=-100, le=-65
    )
    rsu_height_m: float = key(5.0, "Of an RSU's antenna. A vehicle's is at 1.5.", ge=1, le=100)
    retries: int = key(
        0, "How often a frame is sent again. With 0 no frame is acknowledged.", ge=0, le=15
    )
    lifetime_ms: float = key(_DEADLINE, _STALE, ge=1, le=600_000)
    expected_loss: float = key(
        Rule(
            "0, or 0.1 with `link.background`",
            lambda scenario, _: 0.0 if scenario.link.background is None else 0.1,
        ),
        "The loss that parity is sized for. It loses no packet itself.",
        ge=0,
        lt=1,
    )


class Lte(Section):
    power_dbm: float = key(23.0, "The highest power of a vehicle.", ge=-10, le=50)
    lifetime_ms: float = key(_DEADLINE, _STALE, ge=1, le=600_000)
