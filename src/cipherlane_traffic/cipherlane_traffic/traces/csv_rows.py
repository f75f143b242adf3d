# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Reads the rows of a CSV trace, in whichever way a spreadsheet or a script saved it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple, TextIO

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.traces.step import State, check_id, fault, parse_state, parse_time

_MAX_LINE = 64 * 1024
_HEADER_WITHIN = 100
_DELIMITERS = ",;\t| "
_METRES = ("m", "metres", "meters")
# Each column, with the units that its heading may name.
_COLUMNS = {
    "time": ("s", "sec", "seconds"),
    "id": (),
    "x": _METRES,
    "y": _METRES,
    "speed": ("m/s", "mps"),
}
_HEADING = re.compile(r"(?:(?:timestep|vehicle|person)[ _-]?)?([a-z]+)(?:[ _(\[]+(.+?)[)\]]?)?")
_SUMO_NON_VEHICLES = ("DEFAULT_PEDTYPE", "DEFAULT_CONTAINERTYPE")
# With a decimal mark as well, as in 1,234.5 or 1 234,5, the separator is beyond doubt.
_GROUPED = re.compile(
    r"[+-]?\d{1,3}(?P<separator>[.,'\s])\d{3}(?:(?P=separator)\d{3})*(?!(?P=separator))[.,]\d+"
)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    time_ns: int
    line: int
    vehicle: str  # empty in a row of SUMO's that only shows that a timestep took place
    state: State


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    delimiter: str
    columns: dict[str, int]

    @property
    def missing(self) -> list[str]:
        return [column for column in _COLUMNS if column not in self.columns]


class CsvRows:
    """Finds the header when made, and then yields the rows once, in the file's order."""

    def __init__(self, text: TextIO, name: str) -> None:
        self._name = name
        self._line = 0
        self._lines = self._read_lines(text)
        self._header = self._find_header()
        self._numbers = _Numbers(self._header.delimiter)
        self._time = "0", 0  # the latest time cell and its value, as rows share them
        time_heading = self._header.cells[self._header.columns["time"]]
        self.from_sumo = time_heading.lower().startswith("timestep")

    def __iter__(self) -> Iterator[Row]:
        delimiter = self._header.delimiter
        reader = csv.reader(self._lines, delimiter=delimiter, skipinitialspace=True)
        line = self._line + 1
        try:
            for cells in reader:
                if row := self._parse([cell.strip() for cell in cells], line):
                    yield row
                line = self._line + 1
        except (ValueError, csv.Error) as error:
            raise fault(self._name, line, error) from None
        if doubt := self._numbers.doubt():
            raise fault(self._name, *doubt)

    def _read_lines(self, text: TextIO) -> Iterator[str]:
        for self._line in count(1):
            line = text.readline(_MAX_LINE + 1)
            if not line:
                return
            if "\0" in line:
                raise fault(self._name, self._line, "a NUL byte; the file is damaged or not text")
            if len(line) > _MAX_LINE:
                raise fault(self._name, self._line, f"longer than {_MAX_LINE} characters")
            yield line.strip("\ufeff\x1a")  # left by joining files, and by DOS

    def _find_header(self) -> _Header:
        nearest = 1, _Header([], ",", {})
        for line in islice(self._lines, _HEADER_WITHIN):
            for delimiter in _DELIMITERS:
                header = _split_header(line, delimiter)
                if not header.missing:
                    self._check_headings(header)
                    return header
                if len(header.missing) < len(nearest[1].missing):
                    nearest = self._line, header
        number, header = nearest
        wanted = f"a trace needs the columns {','.join(_COLUMNS)}"
        if len(header.missing) > 3:
            raise TrafficError(
                f"{self._name} has no header in its first {_HEADER_WITHIN} lines; {wanted}",
                "traffic.path",
            )
        raise fault(
            self._name,
            number,
            f"the header has no column {' or '.join(header.missing)}; "
            f"{wanted}, in seconds, metres and m/s",
        )

    def _check_headings(self, header: _Header) -> None:
        for column in _COLUMNS:
            chosen = header.cells[header.columns[column]]
            # SUMO's xml2csv puts persons in columns of their own, beside those of vehicles.
            rivals = [
                cell
                for cell in header.cells
                if _column_of(cell) == column and _of_persons(cell) == _of_persons(chosen)
            ]
            if len(rivals) > 1:
                cause = f"both {quote(rivals[0])} and {quote(rivals[1])} could be the {column}"
                raise fault(self._name, self._line, cause)

    def _parse(self, cells: list[str], line: int) -> Row | None:
        header, columns = self._header, self._header.columns
        if not any(cells) or cells == header.cells:
            return None
        if cells[0].startswith("#") and len(cells) < len(header.cells):
            return None
        width = len(header.cells)
        if any(cells[width:]):
            hint = "; are there decimal commas?" if header.delimiter == "," else ""
            raise ValueError(f"{len(cells)} cells under a header of {width}{hint}")
        # Values shift if a cell is left out, so only SUMO's rows with just a time may be short.
        if any(header.cells[len(cells) :]) and (any(cells[1:]) or not self.from_sumo):
            row = quote(header.delimiter.join(cells))
            raise ValueError(f"only {len(cells)} of the header's {width} cells in {row}")
        cells += [""] * (width - len(cells))
        plain = self._numbers.plain
        if (time := cells[columns["time"]]) != self._time[0]:
            self._time = time, parse_time(plain(time, line))
        vehicle = unicodedata.normalize("NFC", cells[columns["id"]])
        if self.from_sumo and not (vehicle and self._is_vehicle(cells)):
            return Row(self._time[1], line, "", (0.0, 0.0, 0.0))
        check_id(vehicle)
        state = parse_state(
            plain(cells[columns["x"]], line),
            plain(cells[columns["y"]], line),
            plain(cells[columns["speed"]], line),
        )
        return Row(self._time[1], line, vehicle, state)

    def _is_vehicle(self, cells: list[str]) -> bool:
        """SUMO writes persons into the same columns as vehicles, but gives them no lane."""
        columns = self._header.columns
        if "lane" in columns:
            return bool(cells[columns["lane"]])
        return "type" not in columns or cells[columns["type"]] not in _SUMO_NON_VEHICLES


def _split_header(line: str, delimiter: str) -> _Header:
    cells = next(csv.reader([line.lstrip("#")], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    columns: dict[str, int] = {}
    for index, cell in sorted(enumerate(cells), key=lambda item: _of_persons(item[1])):
        if column := _column_of(cell):
            columns.setdefault(column, index)
    # Words of a title, such as "time, id, x, y and speed of the cars", are no header.
    if delimiter == " " and any(mark in line for mark in ",;"):
        columns = {}
    return _Header(cells, delimiter, columns)


def _of_persons(heading: str) -> bool:
    return heading.lower().startswith("person")


def _column_of(heading: str) -> str | None:
    """The column that a heading such as "Speed (m/s)" stands for; None for another unit."""
    match = _HEADING.fullmatch(heading.lower()) if len(heading) < 64 else None
    if not match:
        return None
    column, unit = match.groups()
    return column if unit is None or unit in _COLUMNS.get(column, ()) else None


class _Numbers:
    """Holds a file to one decimal mark, so that a thousands separator cannot pass for one."""

    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self._mark = ""
        self._first = 0, ""  # the line and cell that showed the mark
        self._certain = False

    def plain(self, cell: str, line: int) -> str:
        """The cell as Python reads numbers. Raises ValueError."""
        cell = cell.replace("\N{MINUS SIGN}", "-")
        if len(cell) > 6 and (grouped := _GROUPED.fullmatch(cell)):
            cell = cell.replace(grouped["separator"], "")
            self._certain = True
        comma, point = "," in cell, "." in cell
        if not comma and not point:
            return cell
        if cell.count(",") + cell.count(".") > 1:
            raise ValueError(f"{quote(cell)} is not a plain number; remove thousands separators")
        mark = "," if comma else "."
        if not self._mark:
            self._mark, self._first = mark, (line, cell)
        elif mark != self._mark:
            raise ValueError(
                f"{quote(cell)} has another decimal mark than {quote(self._first[1])} in line "
                f"{self._first[0]}; use one mark, and no thousands separators"
            )
        if not self._certain:
            usual = point and self._delimiter != ";"
            self._certain = usual or not _MAYBE_THOUSANDS.fullmatch(cell)
        return cell.replace(",", ".")

    def doubt(self) -> tuple[int, str] | None:
        """A line and a cause, if no number in the file has shown what its mark means."""
        if self._certain or not self._mark:
            return None
        line, cell = self._first
        return line, (
            f"{quote(cell)} may have a decimal mark or a thousands separator; "
            "save the file with commas between cells and plain numbers such as 1234.5"
        )
