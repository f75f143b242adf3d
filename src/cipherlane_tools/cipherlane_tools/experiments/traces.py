# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Traffic that is simulated or made up once, and then replayed in many runs."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Point(NamedTuple):
    """A row of a trace."""

    time: float
    id: int
    x: float
    y: float
    speed: float


def write_trace(file: Path, points: Iterable[Point]) -> None:
    with file.open("w", encoding="utf-8") as stream:
        stream.write(",".join(Point._fields) + "\n")
        stream.writelines(
            f"{time:.3f},{number},{x:.3f},{y:.3f},{speed:.3f}\n"
            for time, number, x, y, speed in points
        )
