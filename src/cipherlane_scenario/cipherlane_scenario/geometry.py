# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Which points an RSU's range and a zone hold, and whether zones are sound and apart."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from cipherlane_scenario.rsus import Rsu, Zone

Floats = NDArray[np.float64]
Points = Sequence[Sequence[float]]

_TOUCHING_M = 1e-6  # a thinner overlap is rounding
_SURELY_IN_RANGE = 0.7  # of a range, along both axes: just under the square root of a half
_QUARTER_CORNERS = 256  # of a range as a polygon, which then misses 5 parts in a million of it


def in_range(rsu: Rsu, x: Floats, y: Floats) -> NDArray[np.bool_]:
    dx, dy = np.abs(x - rsu.position[0]), np.abs(y - rsu.position[1])
    near: NDArray[np.bool_] = (dx <= rsu.range_m) & (dy <= rsu.range_m)  # far faster than hypot
    unsure = np.flatnonzero(near & (np.maximum(dx, dy) > _SURELY_IN_RANGE * rsu.range_m))
    near[unsure] = np.hypot(dx[unsure], dy[unsure]) <= rsu.range_m
    return near


def in_zone(rsu: Rsu, zone: Zone, x: Floats, y: Floats) -> NDArray[np.bool_]:
    """As a vehicle decides it: on an edge, it is in the zone to its east, or else to its north."""
    return in_range(rsu, x, y) & in_polygon(zone, x, y)


def in_polygon(zone: Zone, x: Floats, y: Floats) -> NDArray[np.bool_]:
    """`in_zone`, for points that are known to be in range."""
    if zone.polygon is None:
        return np.ones(len(x), np.bool_)
    polygon, nudge, (west, south, east, north), fills_bounds = _measured(*map(tuple, zone.polygon))
    x, y = x + 4096 * nudge, y + nudge
    # Shapely takes as long for a point that is far away, so those are ruled out first.
    inside: NDArray[np.bool_] = (west < x) & (x < east) & (south < y) & (y < north)
    if not fills_bounds:
        inside[inside] = shapely.contains_xy(polygon, x[inside], y[inside])
    return inside


@lru_cache(maxsize=4096)
def _measured(*corners: Sequence[float]) -> tuple[Any, float, Sequence[float], bool]:
    polygon = shapely.Polygon(corners)
    west, south, east, north = bounds = polygon.bounds
    fills_bounds = polygon.area == (east - west) * (north - south)
    return polygon, np.spacing(np.abs(corners).max()), bounds, fills_bounds


def outline(rsu: Rsu, zone: Zone | None = None) -> Points:
    """The corners of a zone, or of the RSU's range, to draw them."""
    if zone and zone.polygon:
        return zone.polygon
    return list(shapely.Point(rsu.position).buffer(rsu.range_m).exterior.coords[:-1])


def shape(rsu: Rsu, zone: Zone) -> Any:
    """Where a zone counts vehicles: the part of its polygon in range, or the whole range."""
    if zone.polygon and in_range(rsu, *np.transpose(zone.polygon)).all():
        return shapely.Polygon(zone.polygon)
    disc = shapely.Point(rsu.position).buffer(rsu.range_m, _QUARTER_CORNERS)
    return disc & shapely.Polygon(zone.polygon) if zone.polygon else disc


def overlap(shapes: Sequence[Any]) -> tuple[int, int, Sequence[float]] | None:
    """The first two shapes that do more than touch, and a point that is in both."""
    tree = shapely.STRtree(shapes)
    for first, one in enumerate(shapes):
        for second in sorted(at for at in tree.query(one, "intersects") if at > first):
            if shared := (one & shapes[second]).buffer(-_TOUCHING_M / 2):
                return first, int(second), shared.representative_point().coords[0]
    return None


def depth(shapes: Sequence[Any]) -> int:
    """The most shapes that one point is in. Those that only touch do not count."""
    inner = shapely.buffer(shapes, -_TOUCHING_M / 2, join_style="mitre")
    tree = shapely.STRtree(inner)
    first, second = tree.query(inner, "intersects")
    overlapping = inner[np.unique(first[first != second])]
    # Their outlines cut the plane into faces, and all points of a face are in the same shapes.
    faces = shapely.polygonize([shapely.union_all(shapely.boundary(overlapping))])
    points = shapely.point_on_surface(shapely.get_parts(faces))
    return int(np.bincount(tree.query(points, "intersects")[0]).max(initial=1))


def crossing(polygon: Points) -> tuple[Points, Points] | None:
    """Two edges that are not neighbours and yet cross or touch, unless the polygon is flat."""
    if shapely.Polygon(polygon).is_valid or not shapely.MultiPoint(polygon).convex_hull.area:
        return None
    edges = list(pairwise(point for point, _ in groupby([*polygon, polygon[0]])))
    lines = shapely.linestrings(edges)
    for first, second in sorted(shapely.STRtree(lines).query(lines, "intersects").T.tolist()):
        if 1 < second - first < len(edges) - 1:
            return edges[first], edges[second]
    return None
