# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import pytest

from cipherlane_traffic.geo import Plane


@pytest.mark.parametrize("origin", [(49.57, 11.03), (-33.9, 151.2), (0, 179.99), (89.5, -70)])
def test_the_plane_is_projs_topocentric_one(origin):
    pyproj = pytest.importorskip("pyproj")
    latitude, longitude = origin
    reference = pyproj.Transformer.from_pipeline(
        "+proj=pipeline +step +proj=cart +ellps=WGS84 "
        f"+step +proj=topocentric +ellps=WGS84 +lat_0={latitude} +lon_0={longitude} +h_0=0"
    )
    for north, east in ((0, 0), (0.001, -0.002), (-0.4, 0.3)):
        point = latitude + north, (longitude + east + 180) % 360 - 180
        expected = reference.transform(point[1], point[0], 0)[:2]
        assert Plane(*origin).project(*point) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("point", "cause"),
    [((91, 0), "latitude 91"), ((0, float("nan")), "longitude nan"), ((0, 180), "12756 km")],
)
def test_a_point_off_the_globe_or_far_away_is_refused(point, cause):
    with pytest.raises(ValueError, match=cause):
        Plane(0, 0).project(*point)
