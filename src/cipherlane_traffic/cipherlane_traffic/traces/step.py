# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What every reader yields, and the rules for values that all formats share."""

import os
import re
import zlib
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from functools import cache

from cipherlane_traffic.errors import TrafficError, quote, warn
from cipherlane_traffic.frame import NS_PER_S

MAX_TIME_S = 9_000_000_000  # so that nanoseconds fit 64 bits
MAX_PAUSE_S = 86_400
MAX_COORDINATE_M = 1e8
MAX_SPEED_MPS = 1000.0
MAX_ID_LENGTH = 256
UNKNOWN_SPEED = -1.0  # until `fill_speeds` has worked it out
WARNED = "CIPHERLANE_WARNED"
"""A variable with the checksums of the latest warnings, which child processes inherit."""

_MOST_WARNED = 100

_CLOCK = re.compile(r"(?:(\d{1,5}):)?(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_DATE = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?")

State = tuple[float, float, float]
"""x, y and speed."""


@dataclass(frozen=True)
class Step:
    """The samples that share one time."""

    time_ns: int
    vehicles: dict[str, State]
    complete: bool  # whether a vehicle that is not listed is known to be absent
    degrees: bool = False  # whether x and y are still longitude and latitude


def fault(name: str, line: int, cause: object) -> TrafficError:
    return TrafficError(f"{name}, line {line}: {cause}", "traffic.path")


@cache
def warn_once(message: str) -> None:
    """However often the traffic is read, here or by a conductor that starts later."""
    given = os.environ.get(WARNED, "").split()
    if (checksum := f"{zlib.crc32(ascii(message).encode()):x}") not in given:
        os.environ[WARNED] = " ".join([*given, checksum][-_MOST_WARNED:])
        warn(message)


def parse_time(text: str, unit_s: float = 1.0) -> int:
    """Nanoseconds of a number of units, [D:]HH:MM:SS.ff or an ISO 8601 date. Raises ValueError."""
    try:
        if clock := _CLOCK.fullmatch(text):
            days, hours, minutes, seconds = map(Decimal, clock.groups("0"))
            seconds += ((days * 24 + hours) * 60 + minutes) * 60
        elif date := _DATE.fullmatch(text):
            moment = datetime.fromisoformat(f"{date[1]}{date[3] or '+00'}:{date[4] or '00'}")
            seconds = int(moment.timestamp()) + Decimal(date[2] or 0)
        else:
            seconds = Decimal(text) if unit_s == 1 else Decimal(text) * Decimal(str(unit_s))
        if "_" in text or not seconds.is_finite():
            raise InvalidOperation
    except (ArithmeticError, ValueError):
        raise ValueError(
            f"time {quote(text)} is neither a number, HH:MM:SS nor YYYY-MM-DD HH:MM:SS"
        ) from None
    if seconds.copy_abs() > MAX_TIME_S:
        raise ValueError(
            f"time {quote(text)} is beyond {MAX_TIME_S:.0e} s; "
            "if it is in milliseconds, set units: {time: ms} (or us, ns)"
        )
    return round(seconds * NS_PER_S)


def check_follows(previous_ns: int, time_ns: int) -> None:
    """Raises ValueError unless a step at `time_ns` can come after one at `previous_ns`."""
    if not 0 < time_ns - previous_ns <= MAX_PAUSE_S * NS_PER_S:
        raise ValueError(
            f"time {time_ns / NS_PER_S} follows time {previous_ns / NS_PER_S}; "
            f"times must rise, by at most {MAX_PAUSE_S} s"
        )


def parse_state(x: str, y: str, speed: str, unit_m: float = 1.0, unit_mps: float = 1.0) -> State:
    """Raises ValueError, naming the value at fault."""
    return (
        parse_number("x", x, -MAX_COORDINATE_M, MAX_COORDINATE_M, unit_m),
        parse_number("y", y, -MAX_COORDINATE_M, MAX_COORDINATE_M, unit_m),
        parse_number("speed", speed, 0.0, MAX_SPEED_MPS, unit_mps),
    )


def check_id(vehicle: str) -> None:
    if not 0 < len(vehicle) <= MAX_ID_LENGTH or "\0" in vehicle or "\n" in vehicle:
        raise ValueError(f"id {quote(vehicle)} is not one line of 1 to {MAX_ID_LENGTH} characters")


def parse_number(what: str, text: str, low: float, high: float, unit: float) -> float:
    """The limits and the result are in SI units. Raises ValueError."""
    try:
        value = float(text) * unit
        if low <= value <= high and "_" not in text:  # NaN fails the comparison
            return value
    except ValueError:
        pass
    raise ValueError(f"{what} {quote(text)} is not a number from {low / unit:g} to {high / unit:g}")
