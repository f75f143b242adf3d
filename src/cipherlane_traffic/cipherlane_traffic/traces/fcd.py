# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""SUMO's floating car data and emission output, as XML."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import chain, repeat
from typing import TextIO

import numpy as np

from cipherlane_traffic.errors import quote, warn_once
from cipherlane_traffic.frame import MOTION, Floats
from cipherlane_traffic.kinds import kind_of
from cipherlane_traffic.traces.columns import CellError, Column, check_ids
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.order import group_samples
from cipherlane_traffic.traces.parking import Parking
from cipherlane_traffic.traces.samples import BATCH, Block, Samples, distinct, from_rows, join
from cipherlane_traffic.traces.step import (
    MAX_COORDINATE_M,
    MAX_SPEED_MPS,
    UNKNOWN_SPEED,
    Row,
    check_follows,
    fault,
    tell_skipped,
)
from cipherlane_traffic.traces.values import (
    MAX_FIELD,
    is_blank,
    parse_field,
    parse_number,
    parse_time,
)
from cipherlane_traffic.traces.xml_runs import Run, read_run
from cipherlane_traffic.xml_guard import CutShortError, GuardedXml

_ROOTS = ("fcd-export", "emission-export")
_ATTRIBUTES = ("id", "x", "y", "speed", "type", "lane", "pos")
_LACKING = "\0"  # which no value can be
_SHORTEST_RUN = 800  # characters
_GEO_OPTION = re.compile(r'<(fcd|emission)-output\.geo value="(true|1|yes|on)"', re.IGNORECASE)


def read_fcd(text: TextIO, name: str, layout: Layout) -> Iterator[Block]:
    """One step for each whole <timestep>. `name` is for messages."""
    document = _Document(layout)
    batches = _whole_timesteps(document, text, name)
    if first := next(batches, None):
        yield from group_samples(chain([first], batches), [name], True, document.degrees)


def _whole_timesteps(document: "_Document", text: TextIO, name: str) -> Iterator[Samples]:
    try:
        try:
            for _ in document.xml.chunks(text, document.pieces):
                if len(document.lines) + len(document.steps) >= BATCH:
                    yield from document.take()
        except (EOFError, CutShortError):
            if document.closed_ns is None:
                raise
            warn_once(f"{name} was not closed; it is played up to its last whole timestep")
        yield from document.take()
    except (EOFError, ValueError) as error:
        line = error.line if isinstance(error, CellError) else document.xml.line
        raise fault(name, line, error) from None
    tell_skipped(name, document.skipped, "have no position")


class _Document:
    """Expat's handlers. They raise ValueError, and only collect what is then read by columns."""

    def __init__(self, layout: Layout) -> None:
        self.xml = GuardedXml(self._start, self._end, self._comment)
        self.degrees = False
        self.skipped = 0
        self.closed_ns: int | None = None  # the latest whole timestep
        self._elements: list[dict[str, str]] = []  # the attributes of road users, not yet in:
        self._columns: dict[str, list[str]] = {name: [] for name in (*_ATTRIBUTES, *layout.fields)}
        self.lines: list[int] = []
        self._times: list[int] = []
        self.steps: list[Row] = []
        self._unclosed: list[Samples] = []
        self._layout = layout
        self._fields: Collection[str] | None = None
        self._parking = Parking()
        self._root = ""
        self._open_ns: int | None = None

    def pieces(self, chunk: str) -> Iterator[str]:
        """Of a timestep's vehicles, expat gets the first, the last, and the others' line ends."""
        given = stop = 0
        while (start := chunk.find("<vehicle ", stop)) >= 0:
            if (stop := chunk.find("</timestep", start)) < 0:
                stop = len(chunk)
            end = chunk.rfind("<vehicle ", start, stop)
            is_long = end - start >= _SHORTEST_RUN
            if not (is_long and (run := read_run(chunk[start:end], tuple(self._columns)))):
                continue
            yield chunk[given:start]
            known, given = len(self.lines), start + len(run.first)
            yield run.first
            if len(self.lines) != known + 1:  # as in a comment
                break
            yield "\n" * self._add(run)
            given = end
        yield chunk[given:]

    def _add(self, run: Run) -> int:
        """Gives the lines that it takes."""
        self._take_elements()
        for name, texts in self._columns.items():
            texts.extend(run.values.get(name) or repeat(_LACKING, run.size))
        height = run.first.count("\n")
        self.lines += (self.lines[-1] + height * np.arange(1, run.size + 1)).tolist()
        self._times += self._times[-1:] * run.size
        return height * run.size

    def _take_elements(self) -> None:
        for name, texts in self._columns.items():
            texts.extend(map(dict.get, self._elements, repeat(name), repeat(_LACKING)))
        self._elements = []

    def take(self) -> Iterator[Samples]:
        """The samples of the timesteps that have been closed since the last call."""
        self._unclosed += [*from_rows(self.steps), self._samples()]
        self.lines, self._times = [], []
        if self.steps:
            samples, closed_ns = join(self._unclosed), self.steps[-1].time_ns
            self.steps = []
            samples = samples[samples.time_ns.argsort(kind="stable")]
            is_whole = samples.time_ns <= closed_ns
            self._unclosed = [samples[~is_whole]]
            yield samples[is_whole]

    def _comment(self, text: str) -> None:
        if _GEO_OPTION.search(text):  # SUMO lists its options in a comment
            self.degrees = True

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "vehicle" and self._open_ns is not None:
            self._elements.append(attributes)
            self.lines.append(self.xml.line)
            self._times.append(self._open_ns)
            if self._fields is None and kind_of(attributes.get("type", "")) in self._layout.kinds:
                self._fields = self._layout.supplied(attributes)
            return
        self._root = self._root or tag
        if self._root not in _ROOTS:
            raise ValueError(
                f"the root element is {quote(tag)}, not {' or '.join(_ROOTS)}; "
                "for a SUMO configuration or network use source: sumo"
            )
        try:
            if tag == "vehicle":
                raise ValueError("<vehicle> is outside a <timestep>")
            if tag == "person" and not attributes.get("vehicle"):
                walker = {"id": f"person {attributes['id']}", "type": "pedestrian"}
                self._start("vehicle", attributes | walker)
            elif tag == "timestep":
                self._open_step(parse_time(attributes["time"], self._layout.factor("time")))
        except KeyError as missing:
            raise ValueError(f"<{tag}> has no attribute {missing}") from None

    def _end(self, tag: str) -> None:
        if tag == "timestep" and self._open_ns is not None:
            nothing = (0.0,) * (MOTION + len(self._layout.fields))
            self.steps.append(Row(self._open_ns, self.xml.line, "", nothing))
            self.closed_ns, self._open_ns = self._open_ns, None

    def _open_step(self, time_ns: int) -> None:
        if self._open_ns is not None:
            raise ValueError("<timestep> is inside another")
        if self.closed_ns is not None:
            check_follows(self.closed_ns, time_ns)
        self._open_ns = time_ns

    def _samples(self) -> Samples:
        layout, far = self._layout, MAX_COORDINATE_M
        self._take_elements()
        lines, columns = np.array(self.lines, np.int64), self._columns
        self._columns = {name: [] for name in columns}
        kept = np.ones(len(lines), np.bool_)

        def attribute(name: str, is_needed: bool = False) -> Column:
            column = Column(lines, np.fromiter(columns[name], object, len(lines))).only(kept)
            if (
                _LACKING in "".join(columns[name])
                and (lacks := column.having(_LACKING.__eq__)).any()
            ):
                if is_needed:
                    raise CellError(column.lines[lacks][0], f"<vehicle> has no attribute {name!r}")
                column.cells[lacks] = ""
            return column

        kept = attribute("type").having(lambda label: kind_of(label) in layout.kinds)
        ids, who = distinct(attribute("id", is_needed=True).cells.tolist())
        check_ids(ids, who, lines[kept])
        unit = layout.factor("position")
        x, y = (_numbers(axis, attribute(axis, is_needed=True), -far, far, unit) for axis in "xy")
        placed = ~np.isnan(x + y)
        self.skipped += int((~placed).sum())
        kept[kept.copy()], who = placed, who[placed]
        speed = _numbers("speed", attribute("speed"), 0.0, MAX_SPEED_MPS, layout.factor("speed"))
        speed = np.nan_to_num(speed, nan=UNKNOWN_SPEED)
        supplied = self._fields or ()
        fields = (
            _field(name, attribute(name, is_needed=True)) if name in supplied else 0 * who
            for name in layout.fields
        )
        state = np.column_stack([x[placed], y[placed], speed, *fields])
        time_ns = np.array(self._times, np.int64)[kept]
        seen = np.array(ids, object)[who], state, attribute("lane").cells
        parked = self._parking.are_parked(time_ns, *seen, _field("pos", attribute("pos")))
        return Samples.of(ids, who, time_ns, state, lines[kept])[~parked]


def _numbers(what: str, column: Column, low: float, high: float, unit: float) -> Floats:
    """NaN for no value."""

    def rule(text: str, _: int) -> float:
        return math.nan if is_blank(text) else parse_number(what, text, low, high, unit)

    return column.numbers(rule, low, high, unit)


def _field(name: str, column: Column) -> Floats:
    return column.numbers(lambda text, _: parse_field(name, text), -MAX_FIELD, MAX_FIELD)
