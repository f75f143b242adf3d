# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Where traffic passes, in memory that grows with the area and not with the time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product

from cipherlane_traffic.frame import Frame
from cipherlane_traffic.maps.network import Point

_CELL_M = 10.0

Cell = tuple[int, int]


class Density:
    """Counts entries into the cells of a grid, so a parked car counts once."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._entries: Counter[Cell] = Counter()
        self._first: dict[Cell, Point] = {}
        before: dict[str, Cell] = {}
        for frame in frames:
            now = {}
            for vehicle, x, y in zip(frame.ids, frame.x.tolist(), frame.y.tolist(), strict=True):
                cell = now[vehicle] = _cell((x, y))
                if cell != before.get(vehicle):
                    self._entries[cell] += 1
                    self._first.setdefault(cell, (x, y))
            before = now

    def around(self, point: Sequence[float]) -> int:
        """The entries into the point's cell and the eight beside it."""
        column, row = _cell(point)
        return sum(self._entries[column + dx, row + dy] for dx, dy in product((-1, 0, 1), repeat=2))

    def spots(self) -> list[Point]:
        """A place where a vehicle was for each cell that had one, the busiest first."""
        return sorted(
            self._first.values(),
            key=lambda point: (-self.around(point), -self._entries[_cell(point)], point),
        )


def _cell(point: Sequence[float]) -> Cell:
    return int(point[0] // _CELL_M), int(point[1] // _CELL_M)
