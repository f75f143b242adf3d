# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Latitude and longitude as metres east and north of an origin."""

import math

_SEMI_MAJOR_AXIS_M = 6378137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2 - _FLATTENING)

MAX_REACH_M = 500_000
"""Lengths this far from the origin come out up to 0.3% short."""


class Plane:
    """The WGS 84 topocentric (east, north, up) plane at an origin, with all heights taken as 0."""

    def __init__(self, latitude: float, longitude: float) -> None:
        """Raises ValueError."""
        _check(latitude, longitude)
        self._latitude, self._longitude = latitude, longitude
        self._sin, self._cos = math.sin(math.radians(latitude)), math.cos(math.radians(latitude))
        self._from_axis, self._from_equator = _meridian_point(latitude)

    def project(self, latitude: float, longitude: float) -> tuple[float, float]:
        """x and y in metres. Raises ValueError."""
        _check(latitude, longitude)
        from_axis, from_equator = _meridian_point(latitude)
        turn = math.radians(longitude - self._longitude)
        east = from_axis * math.sin(turn)
        outward = from_axis * math.cos(turn) - self._from_axis
        along_axis = from_equator - self._from_equator
        if (distance := math.hypot(east, outward, along_axis)) > MAX_REACH_M:
            raise ValueError(
                f"latitude {latitude}, longitude {longitude} is {distance / 1000:.0f} km from the "
                f"origin [{self._latitude}, {self._longitude}], and the limit is "
                f"{MAX_REACH_M // 1000} km; the key origin is [latitude, longitude]"
            )
        return east, self._cos * along_axis - self._sin * outward


def _check(latitude: float, longitude: float) -> None:
    for name, value, limit in (("latitude", latitude, 90), ("longitude", longitude, 180)):
        if not abs(value) <= limit:
            raise ValueError(f"{name} {value} is not from -{limit} to {limit} degrees")


def _meridian_point(latitude: float) -> tuple[float, float]:
    sin, cos = math.sin(math.radians(latitude)), math.cos(math.radians(latitude))
    normal = _SEMI_MAJOR_AXIS_M / math.sqrt(1 - _ECCENTRICITY_SQUARED * sin * sin)
    return normal * cos, normal * (1 - _ECCENTRICITY_SQUARED) * sin
