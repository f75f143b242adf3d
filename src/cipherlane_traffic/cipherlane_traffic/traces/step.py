# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What every reader gives, and the limits that all formats share."""

from typing import Any, NamedTuple

from cipherlane_traffic.errors import FileError, TrafficError, warn_once
from cipherlane_traffic.frame import NS_PER_S

MAX_PAUSE_S = 86_400
MAX_COORDINATE_M = 1e8
MAX_SPEED_MPS = 1000.0
MAX_EMPTY_ROWS = 1_100_000
"""In a row. A spreadsheet may save all of its 1,048,576."""
UNKNOWN_SPEED = -1.0  # until `fill_speeds` has worked it out

State = tuple[float, ...]
"""x, y and speed, and then a value for each of `Layout.fields`."""


class Row(NamedTuple):
    """A sample, from a format that need not have them in time order."""

    time_ns: int
    line: int
    vehicle: str
    state: State


def fault(name: str, line: int, cause: object) -> TrafficError:
    return FileError(f"{name}, line {line}: {cause}")


def check_follows(previous_ns: int, time_ns: int) -> None:
    """Raises ValueError unless a step at `time_ns` can come after one at `previous_ns`."""
    if not 0 < time_ns - previous_ns <= MAX_PAUSE_S * NS_PER_S:
        raise ValueError(
            f"time {time_ns / NS_PER_S} follows time {previous_ns / NS_PER_S}; "
            f"times must rise, by at most {MAX_PAUSE_S} s (03/04/2025 is read as 4 March)"
        )


def is_no_fix(longitude: Any, latitude: Any) -> Any:
    """Receivers give these until they have a position. Takes numbers or arrays."""
    return ((longitude == 0) & (latitude == 0)) | (longitude == -1) | (latitude == -1)


def tell_skipped(name: str, skipped: int, what: str = "have no time, id or position") -> None:
    if skipped:
        warn_once(f"{name}: {skipped:,} of the samples {what}, and are left out")
