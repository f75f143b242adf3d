# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Times, numbers and ids from their text, by rules that all formats share."""

import math
import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal, InvalidOperation

import dateutil.parser

from cipherlane_scenario.sources import MAX_TIME_S
from cipherlane_traffic.errors import quote
from cipherlane_traffic.frame import NS_PER_S

MAX_ID_LENGTH = 256
MAX_FIELD = 1e18

_CLOCK = re.compile(r"(?:(\d{1,5}):)?(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_DATE = re.compile(r"[\d,][T _]+\d\d?:\d\d|^\d{8}T\d{6}|[A-Za-z] \d\d?:\d\d|:\d\d ?[AP]M")
_DAY_FIRST = re.compile(r"\d\d?[.-]")
_LONGEST_DATE = 80
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_NO_VALUE = frozenset(("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "\\n"))
_FLAGS = {"true": 1.0, "yes": 1.0, "on": 1.0, "false": 0.0, "no": 0.0, "off": 0.0}


def parse_time(text: str, unit_s: float = 1.0) -> int:
    """Nanoseconds of a number of units, [D:]HH:MM:SS.ff or a date and time. Raises ValueError."""
    try:
        if clock := _CLOCK.fullmatch(text):
            days, hours, minutes, seconds = map(Decimal, clock.groups("0"))
            seconds += ((days * 24 + hours) * 60 + minutes) * 60
        elif is_date(text):
            return _date_ns(text)
        else:
            seconds = Decimal(text) if unit_s == 1 else Decimal(text) * Decimal(str(unit_s))
        if "_" in text or not seconds.is_finite():
            raise InvalidOperation
    except (ArithmeticError, ValueError):
        raise ValueError(
            f"time {quote(text)} is neither a number, HH:MM:SS nor a date and time"
        ) from None
    if seconds.copy_abs() > MAX_TIME_S:
        raise ValueError(
            f"time {quote(text)} is beyond {MAX_TIME_S:.0e} s; "
            "if it is in milliseconds, set units: {time: ms} (or us, ns)"
        )
    return round(seconds * NS_PER_S)


def is_date(text: str) -> bool:
    return len(text) < _LONGEST_DATE and bool(_DATE.search(text))


def _date_ns(text: str) -> int:
    """A zone that is given by its name alone counts as UTC, and so does none."""
    moment: datetime = dateutil.parser.parse(
        text,
        default=_EPOCH,
        dayfirst=bool(_DAY_FIRST.match(text)),
        tzinfos=lambda _, offset: offset or 0,
    )
    if (time_ns := unix_ns(moment)) is None:
        raise ValueError(text)
    return time_ns


def unix_ns(moment: datetime) -> int | None:
    """None beyond MAX_TIME_S. A moment without a zone is in UTC."""
    since = moment.replace(tzinfo=moment.tzinfo or timezone.utc) - _EPOCH
    if abs(since.total_seconds()) > MAX_TIME_S:
        return None
    return since // timedelta(microseconds=1) * 1000


def is_blank(text: str) -> bool:
    """Whether a cell is one of the ways in which programs write that they have no value."""
    return text.lower() in _NO_VALUE


def parse_field(name: str, text: str) -> float:
    """NaN for no value. Raises ValueError."""
    if is_blank(text):
        return math.nan
    if (flag := _FLAGS.get(text.lower())) is not None:
        return flag
    return parse_number(name, text, -MAX_FIELD, MAX_FIELD, 1.0)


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
