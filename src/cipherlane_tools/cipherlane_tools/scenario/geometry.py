# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The plane geometry that checking a zone needs."""

import math
from collections.abc import Sequence
from itertools import combinations

Point = Sequence[float]
Edge = tuple[Point, Point]


def without_repeats(polygon: Sequence[Point]) -> list[Point]:
    """Drops each point that equals the one before, and a last point that closes the ring."""
    points = [point for at, point in enumerate(polygon) if at == 0 or point != polygon[at - 1]]
    return points[:-1] if len(points) > 1 and points[0] == points[-1] else points


def area(polygon: Sequence[Point]) -> float:
    """The area of a polygon that does not cross itself."""
    return abs(sum(_turn(polygon[0], a, b) for a, b in _edges(polygon))) / 2


def is_flat(polygon: Sequence[Point]) -> bool:
    """Whether all points lie on one line."""
    return all(_turn(polygon[0], a, b) == 0 for a, b in _edges(polygon))


def crossing(polygon: Sequence[Point]) -> tuple[Edge, Edge] | None:
    """Two edges that are not neighbours and yet cross or touch, if there are any."""
    edges = _edges(polygon)
    for first, second in combinations(range(len(edges)), 2):
        if second - first not in (1, len(edges) - 1) and _meet(edges[first], edges[second]):
            return edges[first], edges[second]
    return None


def distance(point: Point, polygon: Sequence[Point]) -> float:
    """From a point to the nearest part of a polygon; 0 from inside."""
    x, y = point
    crossings = sum(
        (a[1] > y) != (b[1] > y) and x < a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1])
        for a, b in _edges(polygon)
    )
    return 0.0 if crossings % 2 else min(_to_edge(point, edge) for edge in _edges(polygon))


def _edges(polygon: Sequence[Point]) -> list[Edge]:
    return list(zip(polygon, [*polygon[1:], polygon[0]], strict=True))


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _meet(first: Edge, second: Edge) -> bool:
    (a, b), (c, d) = first, second
    if _turn(a, b, c) * _turn(a, b, d) > 0 or _turn(c, d, a) * _turn(c, d, b) > 0:
        return False
    # Edges on one line pass the test above, and meet only if their extents overlap.
    return all(
        min(a[axis], b[axis]) <= max(c[axis], d[axis])
        and min(c[axis], d[axis]) <= max(a[axis], b[axis])
        for axis in (0, 1)
    )


def _to_edge(point: Point, edge: Edge) -> float:
    a, b = edge
    dx, dy = b[0] - a[0], b[1] - a[1]
    along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy or 1.0)
    along = min(1.0, max(0.0, along))
    return math.dist(point, (a[0] + along * dx, a[1] + along * dy))
