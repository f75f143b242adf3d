# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Turns the cells of a table, CSV or Parquet, into samples."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.traces.header import Header
from cipherlane_traffic.traces.numbers import Numbers
from cipherlane_traffic.traces.step import (
    MAX_COORDINATE_M,
    MAX_SPEED_MPS,
    UNKNOWN_SPEED,
    State,
    check_id,
    fault,
    parse_number,
    parse_time,
)

NOWHERE = (0.0, 0.0, 0.0)

_SUMO_NON_VEHICLES = ("DEFAULT_PEDTYPE", "DEFAULT_CONTAINERTYPE")
_ETSI_UNAVAILABLE = 16383  # a CAM's speed, in cm/s
_MOST_LISTED = 10
_DATE_AND_TIME = re.compile(r"\d[T ]\d\d?:")
_IN_DEGREES = {"x": "longitude", "y": "latitude"}


class Row(NamedTuple):
    time_ns: int
    line: int
    vehicle: str  # empty in a row of SUMO's that only shows that a timestep took place
    state: State
    file: int = 0  # which of a trace's files it is from


class Rows:
    """Yields a table's rows once, in its order. A subclass supplies the header and the cells."""

    def __init__(self, name: str, header: Header, numbers: Numbers) -> None:
        self.from_sumo = header.from_sumo
        self.degrees = header.degrees
        self.lone_vehicle = "vehicle"
        """The id of all rows, if there is no column for it."""
        self._name = name
        self._header = header
        self._numbers = numbers
        self._factors = {c: header.factor(c) for c in ("time", "x", "y", "speed", "vx", "vy")}
        self._time = "0", 0  # the latest time cell and its value, as rows share them
        self._recording: str | None = None
        self._passed_over: set[str] = set()

    def _cells(self) -> Iterable[tuple[int, list[str]]]:
        """Each row's line, and as many cells as the header has."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Row]:
        where = self._header.where
        any_wanted = False
        line, first_total = 0, None
        for line, cells in self._cells():
            if cells[0].lower() == "total" and first_total is None:
                first_total = line
            if where and not self._is_wanted(cells):
                continue
            any_wanted = True
            try:
                row = self._parse(cells, line)
            except ValueError as error:
                raise fault(self._name, line, error) from None
            if row:
                yield row
        if first_total == line:
            raise fault(self._name, line, "a row of totals is no sample; remove it")
        if doubt := self._numbers.doubt():
            raise fault(self._name, *doubt)
        if self._passed_over and not any_wanted:
            raise TrafficError(
                f"no row of {self._name} has {', '.join(map(quote, where.values()))}; "
                f"it has values such as {', '.join(map(quote, sorted(self._passed_over)))}",
                "traffic.where",
            )

    def _is_wanted(self, cells: list[str]) -> bool:
        for index, value in self._header.where.items():
            if _comparable(cells[index]) != _comparable(value):
                if len(self._passed_over) < _MOST_LISTED:
                    self._passed_over.add(cells[index])
                return False
        return True

    def _parse(self, cells: list[str], line: int) -> Row | None:
        columns = self._header.columns
        if "recording" in columns:
            self._check_recording(cells[columns["recording"]])
        if "agent" in columns and cells[columns["agent"]].lower().startswith("pedestrian"):
            return None
        if (time := cells[columns["time"]]) != self._time[0]:
            plain = time if _DATE_AND_TIME.search(time) else self._numbers.plain(time, line)
            self._time = time, parse_time(plain, self._factors["time"])
        vehicle = cells[columns["id"]] if "id" in columns else self.lone_vehicle
        vehicle = unicodedata.normalize("NFC", vehicle)
        if self.from_sumo and not (vehicle and self._is_vehicle(cells)):
            return Row(self._time[1], line, "", NOWHERE)
        check_id(vehicle)
        if "reuse" in columns:
            vehicle = f"{vehicle}#{cells[columns['reuse']]}".replace(",", "")
        x = self._number("x", cells, line, MAX_COORDINATE_M)
        y = self._number("y", cells, line, MAX_COORDINATE_M)
        return Row(self._time[1], line, vehicle, (x, y, self._speed(cells, line)))

    def _number(self, column: str, cells: list[str], line: int, limit: float) -> float:
        text = self._numbers.plain(cells[self._header.columns[column]], line)
        what = _IN_DEGREES.get(column, column) if self.degrees else column
        return parse_number(what, text, -limit, limit, self._factors[column])

    def _speed(self, cells: list[str], line: int) -> float:
        columns = self._header.columns
        if "vx" in columns:
            parts = (column for column in ("vx", "vy") if column in columns)
            return math.hypot(*(self._number(part, cells, line, MAX_SPEED_MPS) for part in parts))
        if "speed" not in columns:
            return UNKNOWN_SPEED
        text = self._numbers.plain(cells[columns["speed"]], line)
        try:
            speed = parse_number("speed", text, 0.0, MAX_SPEED_MPS, self._factors["speed"])
        except ValueError as error:
            if _comparable(text) == str(_ETSI_UNAVAILABLE):
                return UNKNOWN_SPEED
            raise ValueError(
                f"{error}; the key units sets its unit, columns: {{vx: HEADING}} takes signed "
                "speeds, and columns: {speed: none} works them out from the positions"
            ) from None
        return UNKNOWN_SPEED if abs(speed * 100 - _ETSI_UNAVAILABLE) < 0.2 else speed

    def _is_vehicle(self, cells: list[str]) -> bool:
        """SUMO writes persons into the same columns as vehicles, but gives them no lane."""
        columns = self._header.columns
        if "lane" in columns:
            return bool(cells[columns["lane"]])
        return "type" not in columns or cells[columns["type"]] not in _SUMO_NON_VEHICLES

    def _check_recording(self, recording: str) -> None:
        if self._recording is None:
            self._recording = recording
        elif _comparable(recording) != _comparable(self._recording):
            heading = self._header.cells[self._header.columns["recording"]]
            raise ValueError(
                f"the file holds several recordings, such as {quote(self._recording)} and "
                f"{quote(recording)}; choose one with where: {{{heading}: {self._recording}}}"
            )


def _comparable(cell: str) -> str:
    return cell.casefold().removesuffix(".0")
