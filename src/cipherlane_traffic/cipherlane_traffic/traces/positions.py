# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Brings a trace's positions into the map frame."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.frame import NS_PER_S, Floats
from cipherlane_traffic.traces.samples import Block, Samples

MAX_REACH_M = 500_000  # Lengths this far from the origin come out up to 0.3% short.
_DECIMALS = 6  # drops the noise of rounding, so that the origin and its meridian are at exactly 0


def project(
    blocks: Iterable[Block],
    origin: Sequence[float] | None,
    name: str,
    only: Collection[str] | None = None,
) -> Iterator[Block]:
    """The same blocks, with degrees changed in place to metres east and north of the origin.

    Without an origin, the first position becomes (0, 0). `only` names the vehicles to change.
    """
    for block in blocks:
        samples = block.samples
        chosen = np.array([only is None or vehicle in only for vehicle in samples.ids], np.bool_)
        rows = np.lexsort((samples.who, samples.time_ns))
        if len(rows := rows[chosen[samples.who[rows]]]):
            origin = origin or samples.state[rows[0], 1::-1].tolist()
            samples.state[rows, :2] = _metres(samples[rows], origin, name)
        yield block


def _metres(samples: Samples, origin: Sequence[float], name: str) -> Floats:
    def refusal(at: int, cause: str) -> TrafficError:
        time_s = int(samples.time_ns[at]) / NS_PER_S
        where = f"{name}: vehicle {quote(samples.vehicle(at))} at {time_s} s"
        return TrafficError(f"{where}: {cause}", "traffic.origin")

    longitudes, latitudes = samples.state.T[:2]
    for axis, degrees, limit in (("latitude", latitudes, 90), ("longitude", longitudes, 180)):
        for at in np.flatnonzero(~(np.abs(degrees) <= limit)).tolist():
            raise refusal(at, f"{axis} {degrees[at]} is not from -{limit} to {limit} degrees")
    metres = from_origin(longitudes, latitudes, origin)
    distances = np.linalg.norm(metres, axis=0)
    for at in np.flatnonzero(distances > MAX_REACH_M).tolist():
        raise refusal(
            at,
            f"latitude {latitudes[at]}, longitude {longitudes[at]} is {distances[at] / 1000:.0f} "
            f"km from the origin {origin}, and the limit is {MAX_REACH_M // 1000} km; the key "
            "origin is [latitude, longitude]",
        )
    return np.asarray(metres[:2].round(_DECIMALS).T)


def from_origin(longitudes: Floats, latitudes: Floats, origin: Sequence[float]) -> Floats:
    """Metres, in a row each for east, north and up."""
    # As lists, because pyproj takes an array of one number for that number.
    places = longitudes.tolist(), latitudes.tolist(), [0] * len(longitudes)
    return np.array(_plane(*origin).transform(*places))


@lru_cache
def _plane(latitude: float, longitude: float) -> Any:
    """The WGS 84 topocentric (east, north, up) plane at an origin whose height is 0."""
    import pyproj  # slow to import, and traces in metres do without

    return pyproj.Transformer.from_pipeline(
        "+proj=pipeline +step +proj=cart +ellps=WGS84 "
        f"+step +proj=topocentric +ellps=WGS84 +lat_0={latitude} +lon_0={longitude} +h_0=0"
    )


def mirror(blocks: Iterable[Block]) -> Iterator[Block]:
    """From a left-handed frame, such as CARLA's."""
    for block in blocks:
        block.samples.state[:, 1] *= -1
        yield block
