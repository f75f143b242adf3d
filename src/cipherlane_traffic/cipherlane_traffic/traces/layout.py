# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a scenario says about a trace's columns and units, for its reader."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from cipherlane_scenario.units import UNITS


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, str]  # a heading, a number or ABSENT
    units: Mapping[str, str]
    where: Mapping[str, str]  # heading -> the value of wanted rows
    frame_rate_hz: float | None  # if the time column counts frames
    kinds: Collection[str]
    fields: Sequence[str]  # the columns whose values follow the speed in each state
    supplied: Callable[[Collection[str]], Collection[str]]
    """Gives the fields among the names that a file offers, or refuses the file. Others are 0."""
    max_gap_s: float

    def factor(self, quantity: str) -> float:
        return UNITS[quantity].get(self.units.get(quantity, ""), 1.0)

    @property
    def is_complete(self) -> bool:
        """Whether it names the time and the position, so that the rest need not be there."""
        return "time" in self.columns and any(
            self.columns.keys() >= pair for pair in ({"x", "y"}, {"latitude", "longitude"})
        )
