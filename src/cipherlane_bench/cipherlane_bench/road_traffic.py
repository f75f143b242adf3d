# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Made-up traffic on a straight road along the x axis, with an RSU at the origin."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from cipherlane_tools.experiments.traces import Point

RANGE_M = 300
HALF_WIDTH_M = 12
ZONE_EDGES_M = (-299, -150, 0, 150, 299)
"""The outer ones keep the zones' corners in range."""

_END_M = 400
_SPEED_MPS = 30
_SPEED_SPREAD = 0.15
_LANES_M = (1.75, 5.25, 8.75)


class Vehicle(NamedTuple):
    x: float
    """Where it is at time 0, which may be far before the road begins."""
    y: float
    velocity: float
    leaves_s: float = math.inf


def motorway(in_range: int, duration_s: int, draw: random.Random) -> list[Vehicle]:
    """Poisson arrivals from both ends, ten a second for about 200 in range.

    They begin early enough for the road to be full at time 0.
    """
    flow = in_range * _SPEED_MPS / (2 * RANGE_M)
    slowest, fastest = (_SPEED_MPS * (1 + sign * _SPEED_SPREAD) for sign in (-1, 1))
    vehicles = []
    arrival_s = -2 * _END_M / slowest
    while (arrival_s := arrival_s + draw.expovariate(flow)) < duration_s:
        way, speed = draw.choice((-1, 1)), draw.uniform(slowest, fastest)
        x = -way * (_END_M + speed * arrival_s)
        vehicles.append(Vehicle(x, -way * draw.choice(_LANES_M), way * speed))
    return vehicles


def standing(in_range: int, weights: Sequence[int], draw: random.Random) -> list[Vehicle]:
    """At random places, zone after zone. Each zone has its weight's share of them."""
    ends = [in_range * total / sum(weights) for total in accumulate(weights)]
    vehicles = []
    for number in range(in_range):
        zone = next(zone for zone, end in enumerate(ends) if number < end)
        x = draw.uniform(ZONE_EDGES_M[zone] + 1, ZONE_EDGES_M[zone + 1] - 1)
        vehicles.append(Vehicle(x, draw.choice((-1, 1)) * draw.choice(_LANES_M), 0))
    return vehicles


def thinned(vehicles: Sequence[Vehicle], share: float, time_s: int) -> list[Vehicle]:
    """Only this share of them, evenly spread over the list, is on the road after that time."""
    return [
        each if int((number + 1) * share) > int(number * share) else each._replace(leaves_s=time_s)
        for number, each in enumerate(vehicles)
    ]


def samples(vehicles: Sequence[Vehicle], duration_s: int, rate_hz: int = 1) -> Iterator[Point]:
    """The ids have equal lengths, so as text too they sort in the list's order."""
    first_id = 10 ** len(str(len(vehicles)))
    for time in (step / rate_hz for step in range(duration_s * rate_hz + 1)):
        for number, each in zip(count(first_id), vehicles):
            x = each.x + each.velocity * time
            if abs(x) <= _END_M and time <= each.leaves_s:
                yield Point(time, number, x, each.y, abs(each.velocity))
