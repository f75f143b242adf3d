# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads the rows of a CSV trace, in whichever way a spreadsheet or a script saved it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

import numpy as np

from cipherlane_scenario.sources import ABSENT
from cipherlane_traffic.errors import FileError, TrafficError, quote, warn_once
from cipherlane_traffic.traces.columns import Lines
from cipherlane_traffic.traces.header import NGSIM_HEADINGS, NGSIM_WIDTHS, Header, read_header
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.rows import Table, looks_like_total
from cipherlane_traffic.traces.samples import BATCH, Ints
from cipherlane_traffic.traces.step import MAX_EMPTY_ROWS, fault

_MAX_LINE = 64 * 1024
_USUAL_LINE = 64
_NEED_CLEANING = "\0\ufeff\x1a"
_BLANKS = " \t\x0b\x0c\x1c\x1d\x1e\x1f"
HEADER_WITHIN = 100
_DELIMITERS = ",;\t| "
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?|nan", re.IGNORECASE)


class Csv:
    """Finds the header, or else the first row, when made."""

    def __init__(self, text: TextIO, name: str, layout: Layout) -> None:
        self._name = name
        self._layout = layout
        self._line = 0  # the latest that was read
        self._cut_line = 0  # the last, if it has no end
        self._text = text
        self._first_row = ""  # if it was read in the search for a header
        self._delimiter = ","
        names = {*layout.columns.values()} - {ABSENT}
        by_number = layout.is_complete and all(name.isdecimal() for name in names)
        self._header = self._find_first_row() if by_number else self._find_header()
        if complaint := self._header.complaint():
            raise fault(name, self._line, complaint)

    def table(self) -> Table:
        return Table(self._name, self._header, self._cells(), self._delimiter)

    def _cells(self) -> Iterator[Lines]:
        text, chunk = self._text, self._first_row
        self._line -= bool(chunk)
        filled_line = self._line + 1
        while chunk := chunk + text.read(BATCH * _USUAL_LINE) + text.readline(_MAX_LINE + 1):
            lines = self._without_filling(self._split_plain(chunk) or self._parse(chunk))
            if len(lines.numbers):
                filled_line = lines.numbers[-1]
                yield lines
            elif self._line - filled_line > MAX_EMPTY_ROWS:
                cause = f"more than {MAX_EMPTY_ROWS:,} lines in a row have no sample"
                raise fault(self._name, filled_line + MAX_EMPTY_ROWS + 1, cause)
            chunk = ""

    def _split_plain(self, chunk: str) -> Lines | None:
        """What `_parse` would give, sooner, if each line has just its cells and no quotes."""
        mark, height, width = self._delimiter, chunk.count("\n"), len(self._header.cells)
        if mark == " " or '"' in chunk or not chunk.endswith("\n") or not _is_clean(chunk):
            return None
        cells = chunk.replace("\n", f"{mark}\n{mark}").split(mark)
        if len(cells) != height * (width + 1) + 1 or cells[width :: width + 1] != ["\n"] * height:
            return None
        has_blanks = not chunk.isascii() or any(each in chunk for each in _BLANKS if each != mark)
        table = np.fromiter(map(str.strip, cells) if has_blanks else cells, object, len(cells) - 1)
        self._line += height
        return Lines(self._line + np.arange(1 - height, 1), table.reshape(height, -1)[:, :width])

    def _parse(self, chunk: str) -> Lines:
        """It reads on to the end of a cell in quotes."""
        first, lines = self._line + 1, io.StringIO(chunk, newline="\n").readlines()
        self._line += len(lines)
        if not (_is_clean(chunk) and chunk.endswith("\n")):
            lines = [self._clean(*each) for each in enumerate(lines, start=first)]
        reader = csv.reader(
            chain(lines, self._lines()), delimiter=self._delimiter, skipinitialspace=True
        )
        rows, starts = [], [0]
        try:
            for row in reader:
                rows.append(row)
                starts.append(reader.line_num)
                if starts[-1] >= len(lines):
                    break
        except csv.Error as error:
            raise fault(self._name, first + starts[-1], error) from None
        return self._fitted(first + np.array(starts[:-1]), rows)

    def _fitted(self, numbers: Ints, rows: list[list[str]]) -> Lines:
        width = len(self._header.cells)
        if {*map(len, rows)} != {width}:
            rows = [
                row if len(row) == width else self._fit(row, line) or [""] * width
                for row, line in zip(rows, numbers.tolist(), strict=True)
            ]
        cells = np.fromiter(map(str.strip, chain.from_iterable(rows)), object, len(rows) * width)
        return Lines(numbers, cells.reshape(len(rows), -1))

    def _without_filling(self, lines: Lines) -> Lines:
        """Leaves out empty rows, and the header where it is repeated."""
        headings = self._header.cells
        skipped = lines.column(0).having(("", headings[0]).__contains__)
        skipped[skipped.copy()] = [
            row == headings or not any(row) for row in lines.cells[skipped].tolist()
        ]
        return lines.only(~skipped)

    def _lines(self) -> Iterator[str]:
        while line := self._text.readline(_MAX_LINE + 1):
            self._line += 1
            yield self._clean(self._line, line)

    def _clean(self, number: int, line: str) -> str:
        if "\0" in line:
            raise fault(self._name, number, "a NUL byte; the file is damaged or not text")
        if len(line) > _MAX_LINE:
            raise fault(self._name, number, f"longer than {_MAX_LINE} characters")
        if not line.endswith("\n"):
            self._cut_line = number
        return line.strip("\ufeff\x1a")  # left by joining files, and by DOS

    def _find_header(self) -> Header:
        nearest: tuple[int, Header] | None = None
        for line in islice(self._lines(), HEADER_WITHIN):
            for self._delimiter in _delimiters(line):
                cells = _split(line.lstrip("#"), self._delimiter)
                if headings := _ngsim_headings(cells):
                    self._first_row = line
                    return read_header(headings, self._layout)
                header = read_header(cells, self._layout)
                if not header.missing:
                    return header
                if _likeness(header) > (_likeness(nearest[1]) if nearest else (0, 2)):
                    nearest = self._line, header
        if nearest:
            raise fault(self._name, nearest[0], nearest[1].complaint())
        raise FileError(
            f"{self._name} has no header in its first {HEADER_WITHIN} lines; add "
            "time,id,x,y,speed, or number the columns, as in columns: {x: 1, y: 2, time: 4}"
        )

    def _find_first_row(self) -> Header:
        """Passes over a title and a header, which have no numbers where the position is."""
        above = ""
        for line in islice(self._lines(), HEADER_WITHIN):
            numbers, self._delimiter = max((self._coordinates(line, d), d) for d in _DELIMITERS)
            if numbers and not line.startswith("# "):
                self._first_row = line
                cells = _split(line, self._delimiter)
                headings = _split(above.lstrip("#"), self._delimiter)
                if len(headings) != len(cells):
                    headings = _ngsim_headings(cells) or _unnamed(cells)
                return read_header(headings, self._layout)
            above = line if line.strip(_DELIMITERS + "\n") else above
        raise TrafficError(
            f"none of the first {HEADER_WITHIN} lines of {self._name} has numbers in these "
            "columns, which count from 1",
            "traffic.columns",
        )

    def _coordinates(self, line: str, delimiter: str) -> int:
        """How many of a position's two cells are numbers, if the line is split like this."""
        cells = _split(line, delimiter)
        header = read_header([""] * len(cells), self._layout)
        if header.missing:
            return 0
        return sum(bool(_NUMBER.fullmatch(cells[header.columns[axis]])) for axis in "xy")

    def _fit(self, row: list[str], line: int) -> list[str] | None:
        """Gives a row as many cells as the header has, or None if it is to be skipped."""
        cells = [cell.strip() for cell in row]
        headings = self._header.cells
        width = len(headings)
        if not any(cells):
            return None
        if cells[0].startswith("#") and len(cells) < width:
            return None
        if looks_like_total(self._header, padded := cells + [""] * width):
            return padded[:width]  # it may have any number of cells
        model = "first row" if self._first_row else "header"
        if any(cells[width:]):
            hint = "; are there decimal commas?" if self._delimiter == "," else ""
            raise fault(self._name, line, f"{len(cells)} cells under a {model} of {width}{hint}")
        if line == self._cut_line and len(cells) < width and self._header.from_sumo:
            warn_once(f"{self._name} was not closed; its last line is left out")
            return None
        # Values shift if a cell is left out, so only SUMO's rows with just a time may be short.
        if any(headings[len(cells) :]) and (any(cells[1:]) or not self._header.from_sumo):
            text = quote(self._delimiter.join(cells))
            raise fault(
                self._name, line, f"only {len(cells)} of the {model}'s {width} cells in {text}"
            )
        return padded[:width]


def _is_clean(chunk: str) -> bool:
    """Whether surely no line is too long, or has a character that is no text."""
    step = _MAX_LINE // 2
    ends = (chunk.find("\n", at, at + step) for at in range(0, len(chunk), step))
    return -1 not in ends and not any(mark in chunk for mark in _NEED_CLEANING)


def _delimiters(line: str) -> str:
    """Words of a title, such as "time, id, x, y and speed of the cars", are no header."""
    return _DELIMITERS.strip() if any(mark in line for mark in ",;") else _DELIMITERS


def _split(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _likeness(header: Header) -> tuple[int, int]:
    """How much a line looks like a header: by the columns that it has, then by its words."""
    return len(header.columns) // 2, sum(cell[:1].isalpha() for cell in header.cells)


def _unnamed(cells: list[str]) -> list[str]:
    return [f"column {number}" if cell else "" for number, cell in enumerate(cells, start=1)]


def _ngsim_headings(cells: list[str]) -> list[str] | None:
    """Headings for a row of NGSIM's text files, if it is one."""
    filled = [cell for cell in cells if cell]
    if len(filled) not in NGSIM_WIDTHS or not all(map(_NUMBER.fullmatch, filled)):
        return None
    if not all(cell.isdecimal() for cell in (*cells[:4], cells[10], cells[13])):
        return None
    return [*NGSIM_HEADINGS, *_unnamed(cells)[len(NGSIM_HEADINGS) :]]
