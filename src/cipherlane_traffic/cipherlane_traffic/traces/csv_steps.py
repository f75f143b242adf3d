# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Puts the rows of a CSV trace in time order, in bounded memory."""

import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.csv_rows import CsvRows, Row
from cipherlane_traffic.traces.step import Step, check_follows, fault
from cipherlane_traffic.traces.text import open_text

# SUMO writes in time order, so its larger files are taken at their word instead of read twice.
_TRUST_SUMO_FROM_BYTES = 16 * 1024 * 1024
_REMEMBERED_IDS = 50_000


def read_csv(path: Path) -> Iterator[Step]:
    """Reads the file once to check it and to learn its order, and again for its steps."""
    with open_text(path) as text:
        rows = CsvRows(text, str(path))
        trusted = rows.from_sumo and path.stat().st_size >= _TRUST_SUMO_FROM_BYTES
        ordered = trusted or all(a.time_ns <= b.time_ns for a, b in pairwise(rows))
    with open_text(path) as text:
        rows = CsvRows(text, str(path))
        yield from _group(rows if ordered else _sort(rows, path), str(path), rows.from_sumo)


def _sort(rows: Iterable[Row], path: Path) -> Iterator[Row]:
    try:
        # An unnamed database spills to a temporary file, which vanishes even if we are killed.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.execute("CREATE TABLE trace (time, line, vehicle, x, y, speed)")
            database.executemany(
                "INSERT INTO trace VALUES (?, ?, ?, ?, ?, ?)",
                ((row.time_ns, row.line, row.vehicle, *row.state) for row in rows),
            )
            for record in database.execute("SELECT * FROM trace ORDER BY time, line"):
                yield Row(record[0], record[1], record[2], record[3:])
    except sqlite3.Error as error:
        raise TrafficError(f"cannot sort {path} by time: {error}", "traffic.path") from None


def _group(rows: Iterable[Row], name: str, from_sumo: bool) -> Iterator[Step]:
    previous_ns = None
    spellings = _Spellings(name)
    for time_ns, group in groupby(rows, attrgetter("time_ns")):
        vehicles: dict[str, Row] = {}
        for row in group:
            if previous_ns is not None and not vehicles:
                try:
                    check_follows(previous_ns, time_ns)
                except ValueError as error:
                    raise fault(name, row.line, error) from None
            first = vehicles.setdefault(row.vehicle, row)
            if first.state != row.state:
                raise fault(
                    name,
                    row.line,
                    f"vehicle {quote(row.vehicle)} has other values for time "
                    f"{time_ns / NS_PER_S} in line {first.line}",
                )
        previous_ns = time_ns
        if not from_sumo:
            spellings.check(vehicles)
        states = {vehicle: row.state for vehicle, row in vehicles.items() if vehicle}
        yield Step(time_ns, states, complete=from_sumo)


class _Spellings:
    """Refuses ids such as "Red" and "red", which would turn one mistyped vehicle into two."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._known: set[str] = set()
        self._first: dict[str, Row] = {}

    def check(self, step: dict[str, Row]) -> None:
        if len(self._known) > _REMEMBERED_IDS:
            self._known.clear()
            self._first.clear()
        for vehicle, row in step.items():
            if vehicle in self._known:
                continue
            self._known.add(vehicle)
            folded = unicodedata.normalize("NFKC", vehicle).casefold().rstrip(".")
            first = self._first.setdefault(folded, row)
            if first.vehicle not in step:  # two that are there at one time are surely two
                raise fault(
                    self._name,
                    row.line,
                    f"id {quote(vehicle)} looks like {quote(first.vehicle)} in line {first.line}; "
                    "spell one vehicle one way, or give two vehicles clearly different ids",
                )
