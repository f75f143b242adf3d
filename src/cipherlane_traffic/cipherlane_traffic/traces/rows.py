# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Picks the rows of a table that are samples: not its units, its totals or other recordings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from cipherlane_traffic.errors import TrafficError, quote, warn_once
from cipherlane_traffic.traces.cells import CellReader, comparable
from cipherlane_traffic.traces.columns import CellError, Lines
from cipherlane_traffic.traces.header import Header, take_units
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.samples import Samples
from cipherlane_traffic.traces.step import fault

_MOST_LISTED = 10
_LOOK_AHEAD = 500
_TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|ergebnis|average|mean", re.IGNORECASE)


class Table(NamedTuple):
    """What a format of tables gives."""

    name: str
    header: Header
    lines: Iterable[Lines]
    delimiter: str = ","


def read_rows(
    table: Table, layout: Layout, lone_vehicle: str, labels: Mapping[str, str]
) -> Iterator[Samples]:
    """In the table's order. A row of units changes the header before the first is given.

    `lone_vehicle` is the id of all rows if there is no column for it, and `labels` tell what each
    id is if another file says so.
    """
    name, header = table.name, table.header
    found = zip(layout.fields, header.fields, strict=True)
    offered = *filter(None, header.cells), *(field for field, at in found if at is not None)
    layout.supplied(dict.fromkeys(offered))
    lacks_id = "id" not in (*header.columns, *layout.columns)
    rest = _without_totals(table)
    head = next(rest, Lines(np.empty(0, np.int64), np.empty((0, len(header.cells)), object)))
    try:
        if len(head.numbers) and take_units(header, head.cells[0].tolist(), layout):
            head = head.only(slice(1, None))
        if lacks_id:
            _check_is_one_vehicle(header, head.cells[:_LOOK_AHEAD].tolist())
    except ValueError as error:
        raise fault(name, head.numbers[0], error) from None
    reader = CellReader(header, layout, table.delimiter, lone_vehicle, labels)
    if (lane := header.columns.get("lane")) is not None:
        reader.has_lanes = any(head.cells[:_LOOK_AHEAD, lane])
    # The first row goes alone, so that it is the one to show how the file writes numbers.
    batches = chain([head.only(slice(1)), head.only(slice(1, None))], rest)
    try:
        yield from filter(None, map(reader.read, _wanted(batches, table)))
    except CellError as error:
        raise fault(name, error.line, error) from None
    reader.finish(name)


def looks_like_total(header: Header, cells: list[str]) -> bool:
    """A row that begins with Total does. Words such as Mean count only without a time."""
    if not _is_total(cells[0]):
        return False
    time = cells[header.columns["time"]]
    return time == cells[0] or not time or cells[0].lower().startswith(("total", "grand"))


def _is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell.rstrip(":")))


def _without_totals(table: Table) -> Iterator[Lines]:
    """Where Total stands as an id and has a time, it is a vehicle's if it has a second row."""
    columns = table.header.columns
    doubtful: dict[str, Lines] = {}
    vehicles: set[str] = set()
    for rows in table.lines:
        kept = np.ones(len(rows.numbers), np.bool_)
        late = []
        for at in np.flatnonzero(rows.column(0).having(_is_total)).tolist():
            cells = rows.cells[at].tolist()
            if not looks_like_total(table.header, cells) or cells[0] in vehicles:
                continue
            kept[at] = False
            if columns.get("id") == 0 and cells[columns["time"]]:
                first = doubtful.setdefault(cells[0], rows.only(slice(at, at + 1)))
                if first.cells[0].tolist() != cells:
                    vehicles.add(cells[0])
                    late.append(doubtful.pop(cells[0]))
                    kept[at] = True
        if late:
            numbers, texts = map(np.concatenate, zip(*late, rows.only(kept), strict=True))
            yield Lines(np.sort(numbers), texts[numbers.argsort()])
        elif kept.any():
            yield rows.only(kept)
    for word, ((line,), _) in doubtful.items():
        warn_once(
            f"{table.name}, line {line}: {quote(word)} is taken for a row of totals and left out, "
            "as no other row has this id"
        )


def _wanted(batches: Iterable[Lines], table: Table) -> Iterator[Lines]:
    """The rows that have the values of the key `where`."""
    where = table.header.where
    passed_over: set[str] = set()
    any_wanted = False
    for batch in batches:
        rows = batch
        for at, value in where.items():
            other = rows.column(at).having(partial(_differs, comparable(value)))
            others = [
                cell for cell in dict.fromkeys(rows.cells[other, at]) if cell not in passed_over
            ]
            passed_over.update(others[: _MOST_LISTED - len(passed_over)])
            rows = rows.only(~other)
        if len(rows.numbers):
            any_wanted = True
            yield rows
    if passed_over and not any_wanted:
        raise TrafficError(
            f"no row of {table.name} has {', '.join(map(quote, where.values()))}; "
            f"it has values such as {', '.join(map(quote, sorted(passed_over)))}",
            "traffic.where",
        )


def _differs(wanted: str, cell: str) -> bool:
    return comparable(cell) != wanted


def _check_is_one_vehicle(header: Header, rows: list[list[str]]) -> None:
    """A column in which a few names take turns holds ids, whatever its heading."""
    for at, column in enumerate(zip(*rows, strict=True)):
        turns = sum(one != other for one, other in pairwise(column))
        names = set(column)
        is_named = all(any(map(str.isalpha, name)) for name in names)
        if is_named and 3 * len(names) <= len(rows) < 2 * turns:
            raise ValueError(
                f"{quote(header.cells[at])} looks like the vehicles' ids; name it with "
                f"columns: {{id: {at + 1}}}, or for one vehicle set columns: {{id: none}}"
            )
