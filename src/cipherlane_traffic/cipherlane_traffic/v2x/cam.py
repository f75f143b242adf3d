# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""An ETSI Cooperative Awareness Message (EN 302 637-2, TS 103 900), as it is on the air."""

from functools import cache
from typing import Any, NamedTuple

from cipherlane_traffic.traces.step import UNKNOWN_SPEED
from cipherlane_traffic.v2x.status import UNITS_PER_DEGREE, UNSAID, Said, said

_OUT_OF_RANGE = 16_382  # of a speed; the next value is "unavailable"
_KINDS = {
    "pedestrian": (1,),
    "bicycle": (2, 12),
    "motorcycle": (3, 4),
    "bus": (6,),
    "truck": (7, 8, 14),
    "tram": (11,),
    "other": (9, 13, 15),  # a trailer, whose truck sends too; an animal; an RSU
}
_KIND_OF_TYPE = {number: kind for kind, numbers in _KINDS.items() for number in numbers}

# A CAM up to its speed, under our own names. So far, the bits are the same in protocol versions 1
# and 2 and in release 2. They differ after that, where some stacks also break the ranges.
_BEGINNING = """
Beginning DEFINITIONS AUTOMATIC TAGS ::= BEGIN
Cam ::= SEQUENCE {
    version INTEGER (0..255),
    message INTEGER (0..255),
    station INTEGER (0..4294967295),
    clock INTEGER (0..65535),
    laterContainers INTEGER (0..7),
    basic SEQUENCE {
        type INTEGER (0..255),
        latitude INTEGER (-900000000..900000001),
        longitude INTEGER (-1800000000..1800000001),
        ellipseAndAltitude BIT STRING (SIZE (60)),
        ...
    },
    motion CHOICE {
        vehicle SEQUENCE {
            laterFields INTEGER (0..127),
            heading INTEGER (0..3601),
            headingConfidence INTEGER (1..127),
            speed INTEGER (0..16383)
        },
        rsu NULL,
        ...
    }
}
END
"""


class Cam(NamedTuple):
    """In the standard's units. The defaults say "unavailable"."""

    station: int
    clock_ms: int = UNSAID
    station_type: int = 0
    latitude: int = 900_000_001
    longitude: int = 1_800_000_001
    container: int = 0  # the choice of the high frequency container: 0 is a vehicle's, 1 an RSU's
    heading: int = 3601
    speed: int = 16_383

    def said(self) -> Said | None:
        place = self.longitude / UNITS_PER_DEGREE, self.latitude / UNITS_PER_DEGREE
        speed = self.speed / 100 if self.speed < _OUT_OF_RANGE else UNKNOWN_SPEED
        kind = "other" if self.container else _KIND_OF_TYPE.get(self.station_type, "car")
        return said(str(self.station), place, speed, self.heading / 10, self.clock_ms, kind)


def decode(uper: bytes) -> Cam | None:
    """None if it is cut short or malformed."""
    from asn1tools import Error

    try:
        cam = _codec().decode("Cam", uper)
    except (Error, NotImplementedError, ValueError):
        return None
    basic, (container, motion) = cam["basic"], cam["motion"]
    start = cam["station"], cam["clock"], basic["type"], basic["latitude"], basic["longitude"]
    if container != "vehicle":
        return Cam(*start, container=1)
    return Cam(*start, heading=motion["heading"], speed=motion["speed"])


@cache
def _codec() -> Any:
    import asn1tools  # slow to import, and other formats do without

    return asn1tools.compile_string(_BEGINNING, "uper")
