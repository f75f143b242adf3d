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
from cipherlane_traffic.xml_guard import CutShortError, GuardedXml

_ROOTS = ("fcd-export", "emission-export")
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
            for _ in document.xml.chunks(text):
                if len(document.elements) + len(document.steps) >= BATCH:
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
        self.elements: list[dict[str, str]] = []  # the attributes of each road user
        self._lines: list[int] = []
        self._times: list[int] = []
        self.steps: list[Row] = []
        self._unclosed: list[Samples] = []
        self._layout = layout
        self._fields: Collection[str] | None = None
        self._parking = Parking()
        self._root = ""
        self._open_ns: int | None = None

    def take(self) -> Iterator[Samples]:
        """The samples of the timesteps that have been closed since the last call."""
        self._unclosed += [*from_rows(self.steps), self._samples()]
        self.elements, self._lines, self._times = [], [], []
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
            self.elements.append(attributes)
            self._lines.append(self.xml.line)
            self._times.append(self._open_ns)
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
        elements = Column(np.array(self._lines, np.int64), np.fromiter(self.elements, object))
        wanted = _attribute(elements, "type", "").having(lambda it: kind_of(it) in layout.kinds)
        elements = elements.only(wanted)
        ids, who = distinct(_attribute(elements, "id").cells.tolist())
        check_ids(ids, who, elements.lines)
        unit = layout.factor("position")
        x, y = (_numbers(axis, _attribute(elements, axis), -far, far, unit) for axis in "xy")
        placed = ~np.isnan(x + y)
        self.skipped += int((~placed).sum())
        elements, who = elements.only(placed), who[placed]
        if self._fields is None and len(who):
            self._fields = layout.supplied(elements.cells[0])
        limits = 0.0, MAX_SPEED_MPS, layout.factor("speed")
        speed = _numbers("speed", _attribute(elements, "speed", ""), *limits)
        fields = (
            _field(name, _attribute(elements, name)) if name in (self._fields or ()) else 0 * who
            for name in layout.fields
        )
        speed = np.nan_to_num(speed, nan=UNKNOWN_SPEED)
        state = np.column_stack([x[placed], y[placed], speed, *fields])
        time_ns, vehicles = (
            np.array(self._times, np.int64)[wanted][placed],
            np.array(ids, object)[who],
        )
        lanes, along = _attribute(elements, "lane", "").cells, _attribute(elements, "pos", "")
        parked = self._parking.are_parked(time_ns, vehicles, state, lanes, _field("pos", along))
        return Samples.of(ids, who, time_ns, state, elements.lines)[~parked]


def _attribute(elements: Column, name: str, default: str | None = None) -> Column:
    texts = list(map(dict.get, elements.cells.tolist(), repeat(name), repeat(default)))
    if default is None and not all(texts) and None in texts:
        raise CellError(elements.lines[texts.index(None)], f"<vehicle> has no attribute {name!r}")
    return Column(elements.lines, np.fromiter(texts, object, len(texts)))


def _numbers(what: str, column: Column, low: float, high: float, unit: float) -> Floats:
    """NaN for no value."""

    def rule(text: str, _: int) -> float:
        return math.nan if is_blank(text) else parse_number(what, text, low, high, unit)

    return column.numbers(rule, low, high, unit)


def _field(name: str, column: Column) -> Floats:
    return column.numbers(lambda text, _: parse_field(name, text), -MAX_FIELD, MAX_FIELD)
