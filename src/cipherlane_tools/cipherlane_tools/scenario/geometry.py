# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The plane geometry that checking a zone needs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise, product
from typing import Any

Point = Sequence[float]
Edge = tuple[Point, Point]
Disc = tuple[Point, float]
Span = tuple[float, float]

_TOUCHING_M = 1e-6  # a thinner overlap is rounding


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


def overlap(
    rsu: Mapping[str, Any],
    zone: Mapping[str, Any],
    other_rsu: Mapping[str, Any],
    other_zone: Mapping[str, Any],
) -> Point | None:
    """A point inside both zones, or None if they are apart or only touch.

    A zone is the part of its polygon within its RSU's range, or the whole range. Between two
    neighbouring x at which outlines bend or cross, their order from south to north is fixed, so
    one north-south line in each such strip decides.
    """
    discs = [(each["position"], each["range_m"]) for each in (rsu, other_rsu)]
    if math.dist(discs[0][0], discs[1][0]) >= discs[0][1] + discs[1][1]:
        return None
    polygons = [each["polygon"] for each in (zone, other_zone) if each["polygon"] is not None]
    (west, east), (south, north) = (_shared_extent(discs, polygons, axis) for axis in (0, 1))
    if west >= east or south >= north:
        return None
    outlines = [_edges(polygon) for polygon in polygons]
    cuts = {west, east, *(x for x in _events(discs, outlines) if west < x < east)}
    for left, right in pairwise(sorted(cuts)):
        x = (left + right) / 2
        shapes = [[_chord(disc, x)] for disc in discs] + [_spans(edges, x) for edges in outlines]
        for spans in product(*shapes):
            low, high = max(low for low, _ in spans), min(high for _, high in spans)
            if min(high - low, right - left) > _TOUCHING_M:
                return x, (low + high) / 2
    return None


def _shared_extent(discs: Sequence[Disc], polygons: Sequence[Sequence[Point]], axis: int) -> Span:
    extents = [[centre[axis] - radius, centre[axis] + radius] for centre, radius in discs]
    extents += [[point[axis] for point in polygon] for polygon in polygons]
    return max(map(min, extents)), min(map(max, extents))


def _events(discs: Sequence[Disc], outlines: Sequence[Sequence[Edge]]) -> Iterator[float]:
    """The x of every corner, and of every place where two outlines cross."""
    (first, radius), (second, other_radius) = discs
    if apart := math.dist(first, second):
        along = (apart**2 + radius**2 - other_radius**2) / (2 * apart)
        across = math.sqrt(max(radius**2 - along**2, 0))
        dx, dy = (second[0] - first[0]) / apart, (second[1] - first[1]) / apart
        yield from (first[0] + along * dx + side * across * dy for side in (-1, 1))
    for a, b in (edge for edges in outlines for edge in edges):
        yield a[0]
        if length := math.dist(a, b):
            dx, dy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
            for centre, reach in discs:
                along = (centre[0] - a[0]) * dx + (centre[1] - a[1]) * dy
                half = math.sqrt(max(reach**2 - (_turn(a, b, centre) / length) ** 2, 0))
                yield from (
                    a[0] + at * dx for at in (along - half, along + half) if 0 < at < length
                )
    for edges, other_edges in combinations(outlines, 2):
        for (a, b), (c, d) in product(edges, other_edges):
            before, after = _turn(c, d, a), _turn(c, d, b)
            if before * after < 0 and _meet((a, b), (c, d)):
                yield a[0] + (b[0] - a[0]) * before / (before - after)


def _chord(disc: Disc, x: float) -> Span:
    centre, radius = disc
    half = math.sqrt(max(radius**2 - (x - centre[0]) ** 2, 0))
    return centre[1] - half, centre[1] + half


def _spans(edges: Sequence[Edge], x: float) -> list[Span]:
    """Where the north-south line at `x` is inside the outline."""
    ys = sorted(
        a[1] + (x - a[0]) * (b[1] - a[1]) / (b[0] - a[0])
        for a, b in edges
        if (a[0] > x) != (b[0] > x)
    )
    return list(zip(ys[::2], ys[1::2], strict=True))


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
