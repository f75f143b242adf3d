# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Circles, and the triangles that RViz needs to fill a polygon."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cipherlane_traffic.geometry import circle

__all__ = ["Point", "circle", "label_place", "triangles"]

Point = tuple[float, float]


def triangles(polygon: Sequence[Point]) -> Iterator[Point]:
    """Three corners each, anticlockwise. Each strip between two corners' x holds trapezoids."""
    edges = list(pairwise([*polygon, polygon[0]]))
    for west, east in pairwise(sorted({x for x, _ in polygon})):
        across = [(a, b) for a, b in edges if min(a[0], b[0]) <= west < max(a[0], b[0])]
        heights = sorted(((_y(a, b, west), _y(a, b, east)) for a, b in across), key=sum)
        for low, high in zip(heights[::2], heights[1::2], strict=True):
            yield from ((west, low[0]), (east, low[1]), (east, high[1]))
            yield from ((west, low[0]), (east, high[1]), (west, high[0]))


def label_place(polygon: Sequence[Point]) -> Point:
    """The middle of the polygon's largest triangle, which is inside even a bent one."""
    corners = list(triangles(polygon))
    a, b, c = max(
        zip(corners[::3], corners[1::3], corners[2::3], strict=True),
        key=lambda triangle: _doubled_area(*triangle),
    )
    return (a[0] + b[0] + c[0]) / 3, (a[1] + b[1] + c[1]) / 3


def _doubled_area(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _y(a: Point, b: Point, x: float) -> float:
    return a[1] + (x - a[0]) * (b[1] - a[1]) / (b[0] - a[0])
