# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Degrees as metres, against the formulas of WGS 84."""

import math

import pytest

from cipherlane_traffic import TrafficError
from cipherlane_traffic.traces.positions import project
from cipherlane_traffic.traces.samples import Block, from_rows
from cipherlane_traffic.traces.step import Row


def metres(points, origin):
    """Takes (latitude, longitude) for each second."""
    rows = (Row(t * 10**9, t, "a", (*point[::-1], 0.0)) for t, point in enumerate(points))
    blocks = (Block(each.time_ns, each, False) for each in from_rows(rows))
    return [(x, y) for block in project(blocks, origin, "trace") for x, y, _ in block.samples.state]


def east_and_north(point, origin):
    def meridian_point(latitude):
        squared = (2 - 1 / 298.257223563) / 298.257223563
        normal = 6378137.0 / math.sqrt(1 - squared * math.sin(latitude) ** 2)
        return normal * math.cos(latitude), normal * (1 - squared) * math.sin(latitude)

    latitude, turn = math.radians(origin[0]), math.radians(point[1] - origin[1])
    (out, up), (out_0, up_0) = meridian_point(math.radians(point[0])), meridian_point(latitude)
    north = math.cos(latitude) * (up - up_0) - math.sin(latitude) * (out * math.cos(turn) - out_0)
    return out * math.sin(turn), north


@pytest.mark.parametrize("origin", [(49.57, 11.03), (-33.9, 151.2), (0, 179.99), (89.5, -70)])
def test_the_plane_is_the_topocentric_one(origin):
    offsets = (0, 0), (0.001, -0.002), (-0.4, 0.3)
    points = [(origin[0] + north, (origin[1] + east + 180) % 360 - 180) for north, east in offsets]
    assert metres(points, origin) == [
        pytest.approx(east_and_north(point, origin), abs=1e-6) for point in points
    ]


def test_the_first_position_stays_the_origin_and_its_meridian_is_at_exactly_zero():
    points = [(49.57 + second * 1e-4, 11.03) for second in range(2100)]
    x, y = zip(*metres(points, None), strict=True)
    assert ({*x}, y[0]) == ({0}, 0)
    assert y[-1] == pytest.approx(east_and_north(points[-1], points[0])[1], abs=1e-6)


@pytest.mark.parametrize(
    ("point", "cause"),
    [((91, 0), "latitude 91"), ((0, math.nan), "longitude nan"), ((0, 180), ".* is 12756 km")],
)
def test_a_point_off_the_globe_or_far_away_is_refused(point, cause):
    with pytest.raises(TrafficError, match=f"vehicle 'a' at 1.0 s: {cause}"):
        metres([(0, 0), point], None)
