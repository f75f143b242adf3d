# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Which vehicles are in range and in which zone, worked out apart from the roles' own code."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Zone:
    name: str
    polygon: tuple[tuple[float, float], ...] | None  # None: the whole range

    def holds(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        """The even-odd rule, for points that are in range."""
        if self.polygon is None:
            return np.ones(len(x), np.bool_)
        inside = np.zeros(len(x), np.bool_)
        ends = self.polygon[1:] + self.polygon[:1]
        for (x0, y0), (x1, y1) in zip(self.polygon, ends, strict=True):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < (x1 - x0) * (y - y0) / (y1 - y0) + x0)
        return inside


@dataclass(frozen=True)
class Rsu:
    name: str
    x: float
    y: float
    range_m: float
    zones: tuple[Zone, ...]

    @classmethod
    def from_scenario(cls, entry: Mapping[str, Any]) -> Rsu:
        zones = tuple(
            Zone(
                str(zone["name"]),
                tuple((float(x), float(y)) for x, y in zone["polygon"] or ()) or None,
            )
            for zone in entry["zones"]
        )
        x, y = entry["position"]
        return cls(str(entry["name"]), float(x), float(y), float(entry["range_m"]), zones)

    def in_range(self, x: Floats, y: Floats) -> NDArray[np.intp]:
        """The indices of the points in range."""
        dx, dy = x - self.x, y - self.y
        near = np.flatnonzero((np.abs(dx) <= self.range_m) & (np.abs(dy) <= self.range_m))
        return near[np.hypot(dx[near], dy[near]) <= self.range_m]
