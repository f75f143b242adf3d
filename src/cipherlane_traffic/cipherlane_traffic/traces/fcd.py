# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""SUMO's floating car data as XML, from a file or straight from the simulator."""

import re
from collections.abc import Iterator
from typing import NoReturn, TextIO
from xml.parsers import expat

from cipherlane_traffic.errors import quote
from cipherlane_traffic.traces.layout import PLAIN, Layout
from cipherlane_traffic.traces.step import (
    Step,
    check_follows,
    check_id,
    fault,
    parse_state,
    parse_time,
)

_CHUNK = 32 * 1024
_MAX_ELEMENT = 1024 * 1024
_GEO_OPTION = re.compile(r'<fcd-output\.geo value="(true|1|yes|on)"', re.IGNORECASE)


def read_fcd(text: TextIO, name: str, layout: Layout = PLAIN) -> Iterator[Step]:
    """One step for each <timestep>, without persons and containers. `name` is for messages."""
    document = _Document(layout)
    parser = expat.ParserCreate()
    parser.StartElementHandler = document.start
    parser.EndElementHandler = document.end
    parser.CommentHandler = document.comment
    parser.StartDoctypeDeclHandler = _refuse_doctype
    since_element = 0
    while True:
        chunk = text.read(_CHUNK)
        elements = document.elements
        try:
            parser.Parse(chunk, not chunk)
            since_element = since_element + len(chunk) if document.elements == elements else 0
            if since_element > _MAX_ELEMENT:
                raise ValueError(f"no element within {_MAX_ELEMENT} characters")
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if chunk else "the file ends too early"
            raise fault(name, error.lineno, f"broken XML: {cause}") from None
        except ValueError as error:
            raise fault(name, parser.CurrentLineNumber, error) from None
        yield from document.finished
        document.finished.clear()
        if not chunk:
            return


def _refuse_doctype(*_: object) -> NoReturn:
    raise ValueError("a DOCTYPE is refused: SUMO writes none, and its entities can exhaust memory")


class _Document:
    """Expat's handlers. They raise ValueError."""

    def __init__(self, layout: Layout) -> None:
        self._unit_s = layout.factor("time")
        self._units = layout.factor("position"), layout.factor("speed")
        self._degrees = False
        self.finished: list[Step] = []
        self.elements = 0
        self._step: Step | None = None
        self._previous_ns: int | None = None

    def comment(self, text: str) -> None:
        if _GEO_OPTION.search(text):  # SUMO lists its options in a comment
            self._degrees = True

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.elements += 1
        try:
            if self.elements == 1 and tag != "fcd-export":
                raise ValueError(
                    f"the root element is {quote(tag)}, not 'fcd-export'; "
                    "for a SUMO configuration or network use source: sumo"
                )
            if tag == "vehicle":
                self._add_vehicle(attributes)
            elif tag == "timestep":
                self._open_step(parse_time(attributes["time"], self._unit_s))
        except KeyError as missing:
            raise ValueError(f"<{tag}> has no attribute {missing}") from None

    def end(self, tag: str) -> None:
        if tag == "timestep" and self._step:
            self.finished.append(self._step)
            self._step = None

    def _open_step(self, time_ns: int) -> None:
        if self._step:
            raise ValueError("<timestep> is inside another")
        if self._previous_ns is not None:
            check_follows(self._previous_ns, time_ns)
        self._previous_ns = time_ns
        self._step = Step(time_ns, {}, complete=True, degrees=self._degrees)

    def _add_vehicle(self, attributes: dict[str, str]) -> None:
        if not self._step:
            raise ValueError("<vehicle> is outside a <timestep>")
        vehicle = attributes["id"]
        check_id(vehicle)
        state = parse_state(attributes["x"], attributes["y"], attributes["speed"], *self._units)
        if self._step.vehicles.setdefault(vehicle, state) != state:
            raise ValueError(f"vehicle {quote(vehicle)} is twice in a timestep, with other values")
