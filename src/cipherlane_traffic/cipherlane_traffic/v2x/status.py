# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What one CAM or BSM says about its sender."""

from typing import NamedTuple

from cipherlane_scenario.sources import KINDS
from cipherlane_traffic.traces.step import MAX_SPEED_MPS, UNKNOWN_SPEED, is_no_fix

UNSAID = -1
UNITS_PER_DEGREE = 1e7


class Status(NamedTuple):
    """Numbers only, so that it can be sorted as a sample's state."""

    longitude: float
    latitude: float
    speed: float  # in m/s, or UNKNOWN_SPEED
    heading: float  # in degrees, or UNSAID
    clock_ms: float  # a CAM's generationDeltaTime, or UNSAID
    kind: float  # a place in KINDS, or UNSAID


Said = tuple[str, Status]
"""With the id that the sender gives itself."""


def said(
    sender: str,
    place: tuple[float, float],
    speed: float,
    heading: float,
    clock_ms: float,
    kind: str | None,
) -> Said | None:
    """None without a position. Both standards say "unavailable" with a value out of range."""
    if not (abs(place[0]) <= 180 and abs(place[1]) <= 90) or is_no_fix(*place):
        return None
    speed = speed if 0 <= speed <= MAX_SPEED_MPS else UNKNOWN_SPEED
    heading = heading if 0 <= heading < 360 else UNSAID
    return sender, Status(*place, speed, heading, clock_ms, KINDS.index(kind) if kind else UNSAID)
