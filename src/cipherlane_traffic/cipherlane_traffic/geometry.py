# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Which points an RSU's range and a zone's polygon hold, by the rules that vehicles use."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_traffic.frame import Floats


def in_range(rsu: Mapping[str, Any], x: Floats, y: Floats) -> NDArray[np.bool_]:
    centre_x, centre_y = rsu["position"]
    distance: Floats = np.hypot(x - centre_x, y - centre_y)
    return distance <= float(rsu["range_m"])


def circle(centre: Sequence[float], radius: float, corners: int = 64) -> list[tuple[float, float]]:
    """A range as a polygon, to draw it."""
    angles = (math.tau * corner / corners for corner in range(corners))
    return [(centre[0] + radius * math.cos(a), centre[1] + radius * math.sin(a)) for a in angles]


def in_polygon(polygon: Sequence[Sequence[float]], x: Floats, y: Floats) -> NDArray[np.bool_]:
    """The even-odd crossing test."""
    inside = np.zeros(len(x), dtype=np.bool_)
    for (x0, y0), (x1, y1) in zip(polygon, [*polygon[1:], polygon[0]], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
