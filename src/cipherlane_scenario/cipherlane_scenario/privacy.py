# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of differential privacy."""

from cipherlane_scenario.keys import Section, key


class Privacy(Section):
    epsilon: float = key(
        4.0, "The most that the results tell of one vehicle. Less is more private.", ge=0.01, le=1e6
    )
    window_s: float = key(
        30.0,
        "The guarantee covers what a vehicle reports in any time this long.",
        ge=0.01,
        le=86_400,
    )
    delta: float = key(1e-5, "The chance that the guarantee fails.", ge=1e-9, le=0.01)
