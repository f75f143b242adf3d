# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""SAE J2735 Basic Safety Messages, as the JSON of the US DOT's Operational Data Environment.

Wyoming's pilot and the ODE up to schema 8 write degrees and m/s, and leave out what is
unavailable. Tampa's pilot and later ODEs write the standard's own integers.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO
from zoneinfo import ZoneInfo

from dateutil.parser import isoparse

from cipherlane_traffic.errors import FileError
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.values import check_id, unix_ns
from cipherlane_traffic.v2x.recorded import Message
from cipherlane_traffic.v2x.status import UNITS_PER_DEGREE, UNSAID, Said, said

_MOST_CHARACTERS = 1 << 20  # of a record
_MOST_DAMAGED = 1000
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff]+|(?:#|//|```).*)*")  # comments too
_ZONED = re.compile(r"(.*?)\s*(?:\[(.*)\])?", re.DOTALL)
_MINUTE_NS = 60 * NS_PER_S
_LAST_MARK_MS = 60_999  # of a leap second; 65535 is "unavailable"
_NO_SPEED_MPS = 163.81  # 8191 steps of 0.02 m/s are "unavailable"
_CLASSES = {  # BasicVehicleClass
    "car": (10, 11),
    "truck": range(20, 36),
    "motorcycle": range(40, 49),
    "bus": (*range(50, 56), 57, 58),
    "tram": (56,),
    "pedestrian": (82, 83, 84, 86),
    "bicycle": (85,),
    "other": (80, 81, *range(90, 94)),
}
_KIND_OF_CLASS = {str(number): kind for kind, numbers in _CLASSES.items() for number in numbers}
_MALFORMED = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


def is_json(head: str) -> bool:
    """A table may have a line of JSON above its header."""
    start = _BETWEEN.sub("", head, count=1)
    return bool(re.match(r'\{\s*"', start)) and not re.match(r".*\}\s*\n\w", start)


def read_bsms(text: TextIO, name: str) -> Iterator[Message]:
    """Records of other messages are passed over."""
    for line, record in _records(text, name):
        if _at(record, "bsmList"):
            raise FileError(
                f"{name} is an event of New York's pilot, which has had its place and time removed"
            )
        data = _at(record, "payload", "data")
        bsm = _at(data, "value", "BasicSafetyMessage") or data
        if record is None or _at(bsm, "coreData"):
            message = Message(0, line, None)
            with suppress(*_MALFORMED):
                message = Message(_time_ns(record["metadata"], bsm["coreData"]), line, _said(bsm))
            yield message


def _records(text: TextIO, name: str) -> Iterator[tuple[int, Any]]:
    """With their lines, whether one to a line, indented or in a list. None for a damaged one."""
    decoder = json.JSONDecoder()
    held, at, line, damaged = "", 0, 1, 0
    while True:
        if len(held) - at < _MOST_CHARACTERS and (more := text.read(_MOST_CHARACTERS)):
            held, at = held[at:] + more, 0
        if at == len(held):
            return
        if (end := _BETWEEN.match(held, at).end()) == at:  # type: ignore[union-attr]
            try:
                record, end = decoder.raw_decode(held, at)
            except (ValueError, RecursionError):
                record, end = None, held.find("\n{", at) + 1 or len(held)
                if (damaged := damaged + 1) > _MOST_DAMAGED:
                    raise FileError(
                        f"{name}, line {line}: more than {_MOST_DAMAGED:,} records are no JSON, "
                        f"or longer than {_MOST_CHARACTERS:,} characters"
                    ) from None
            yield line, record
        line, at = line + held.count("\n", at, end), end


def _time_ns(metadata: Any, core: Any) -> int:
    """secMark gives the time within a minute, and the record's own time tells which minute."""
    stamp = metadata.get("recordGeneratedAt") or metadata["odeReceivedAt"]
    written, zone = _ZONED.fullmatch(stamp).groups()  # type: ignore[union-attr]
    moment = isoparse(written)
    if zone == "ET":
        moment = moment.replace(tzinfo=ZoneInfo("America/New_York"))
    if (near_ns := unix_ns(moment)) is None:
        raise ValueError(stamp)
    if not 0 <= (mark_ms := _number(core, "secMark")) <= _LAST_MARK_MS:
        return near_ns
    ahead_ns = round(mark_ms * 1_000_000) - near_ns
    return near_ns + (ahead_ns + _MINUTE_NS // 2) % _MINUTE_NS - _MINUTE_NS // 2


def _said(bsm: Any) -> Said | None:
    core = bsm["coreData"]
    speed, heading = _number(core, "speed"), _number(core, "heading")
    if "lat" in core:
        place = _number(core, "long") / UNITS_PER_DEGREE, _number(core, "lat") / UNITS_PER_DEGREE
        speed, heading = speed / 50, heading / 80
    else:
        place = _number(core, "position", "longitude"), _number(core, "position", "latitude")
    if not (isinstance(core["id"], str | int) and str(core["id"]).isprintable()):
        return None
    check_id(sender := str(core["id"]))
    speed = speed if speed < _NO_SPEED_MPS else math.nan
    return said(sender, place, speed, heading, UNSAID, _kind(bsm.get("partII")))


def _kind(part: Any) -> str | None:
    """Only some messages have it, at a depth that differs between the shapes."""
    if isinstance(part, dict):
        if stated := part.get("classification") or part.get("keyType"):
            return _KIND_OF_CLASS.get(str(stated))
        part = [value for key, value in part.items() if key != "pathHistory"]
    return next(filter(None, map(_kind, part)), None) if isinstance(part, list) else None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(value: Any, *keys: str) -> float:
    """NaN if it is absent, or a word such as "unavailable"."""
    try:
        return float(_at(value, *keys))
    except (TypeError, ValueError):
        return math.nan
