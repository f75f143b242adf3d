# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""SUMO's traffic lights, without TraCI.

SUMO writes each change of a light between the steps of its floating car data, so the present state
is always SUMO's own. The future is worked out from the program, if that has fixed times.
"""

import gzip
import io
import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TextIO
from xml.etree import ElementTree

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import Signal, to_ns
from cipherlane_traffic.maps.network import Point, Turn, read_network
from cipherlane_traffic.signals import UNKNOWN, Window, next_green
from cipherlane_traffic.sources.sumo_config import Config
from cipherlane_traffic.traces.step import parse_time

_GREEN = "Gg"
_CHANGE = re.compile(r"<tlsState [^>]*/>")


class _Change(NamedTuple):
    time_ns: int
    light: str
    program: str
    phase: int
    state: str  # a letter for each link


class _Program:
    """One with fixed times."""

    def __init__(self, phases: Sequence[ElementTree.Element]) -> None:
        lengths = (parse_time(phase.attrib["duration"]) for phase in phases)
        *self.starts_ns, self.cycle_ns = accumulate(lengths, initial=0)
        self.states = [phase.attrib["state"] for phase in phases]
        self.offset_ns = 0

    def greens(self, link: int) -> list[tuple[int, int]]:
        """The start and length of each run of green phases, which may go round the cycle's end."""
        green = [state[link] in _GREEN for state in self.states]
        changes = [
            (start_ns, green[at])
            for at, start_ns in enumerate(self.starts_ns)
            if green[at] != green[at - 1]
        ]
        return [
            (start_ns, (changes[(at + 1) % len(changes)][0] - start_ns) % self.cycle_ns)
            for at, (start_ns, turns_green) in enumerate(changes)
            if turns_green
        ]


@dataclass(frozen=True)
class _Light:
    change: _Change  # its latest
    program: _Program | None  # None if its future is unknown
    cycle_start_ns: int

    def window(self, link: int, now_ns: int) -> Window:
        green = self.change.state[link] in _GREEN
        if self.program and (greens := self.program.greens(link)):
            window = next_green(greens, self.program.cycle_ns, now_ns - self.cycle_start_ns)
            if (window[0] == 0) == green:
                return window
        return (0.0, math.nan, math.nan) if green else UNKNOWN


class Lights:
    """The light of the lane that ends nearest to each of `stop_lines`."""

    def __init__(self, config: Config, stop_lines: Sequence[Sequence[float]]) -> None:
        self._config = config
        roads = read_network(config.network_file(), config.name).roads.values()
        lit = {
            lane.shape[-1]: turn
            for road in roads
            for lane in road.lanes
            if (turn := lane.main_turn)
        }
        ends = [_nearest(list(lit), stop_line) for stop_line in stop_lines if lit]
        self._lanes: dict[Point, Turn] = {end: lit[end] for end in ends}
        self._programs: dict[tuple[str, str], _Program] | None = None
        self._coming: deque[_Change] = deque()
        self._lights: dict[str | None, _Light] = {}

    def options(self, output: Path) -> list[str]:
        """Those that make SUMO write the changes into `output`, which it has open already."""
        root = ElementTree.Element("additional")
        for light in sorted({turn.light or "" for turn in self._lanes.values()}):
            event = {"type": "SaveTLSSwitchStates", "source": light, "dest": str(output)}
            ElementTree.SubElement(root, "timedEvent", event)
        file = self._config.file.with_name("lights.add.xml")
        ElementTree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)
        files = [*self._config.files("additional-files"), file]
        return ["--additional-files", ",".join(map(str, files))]

    def tap(self, output: io.BufferedReader) -> TextIO:
        """SUMO's output as text. Reading it shows us the changes."""
        return _Tap(output, self._coming)

    def signals(self, time_s: float) -> list[Signal]:
        """`time_s` must not go back, and the output must have been read that far."""
        now_ns = to_ns(time_s)
        while self._coming and self._coming[0].time_ns <= now_ns:
            self._apply(self._coming.popleft())
        return [
            Signal(*end, *light.window(turn.link, now_ns))
            for end, turn in self._lanes.items()
            if (light := self._lights.get(turn.light))
        ]

    def _apply(self, change: _Change) -> None:
        if self._programs is None:  # read only now that SUMO has found no fault in them
            self._programs = _fixed_programs(self._config)
        program = self._programs.get((change.light, change.program))
        before = self._lights.get(change.light)
        cycle_start_ns = 0
        if program and before and before.change.program == change.program:
            cycle_start_ns = change.time_ns - program.starts_ns[change.phase]
        elif program:  # it starts part way through a phase
            cycle_start_ns = program.offset_ns
            into_ns = (change.time_ns - cycle_start_ns) % program.cycle_ns
            if sum(start_ns <= into_ns for start_ns in program.starts_ns) != change.phase + 1:
                program = None
        self._lights[change.light] = _Light(change, program, cycle_start_ns)


class _Tap(io.TextIOWrapper):
    def __init__(self, output: io.BufferedReader, changes: deque[_Change]) -> None:
        super().__init__(output, encoding="utf-8", errors="replace")
        self._changes = changes

    def read(self, size: int | None = -1) -> str:
        text = super().read(size) + self.readline()  # SUMO writes an element a line
        for element in _CHANGE.findall(text):
            given = ElementTree.fromstring(element).attrib
            time_ns, phase = parse_time(given["time"]), int(given["phase"])
            self._changes.append(
                _Change(time_ns, given["id"], given["programID"], phase, given["state"])
            )
        return text


def _nearest(points: Sequence[Point], to: Sequence[float]) -> Point:
    return min(points, key=lambda point: math.dist(point, to))


def _fixed_programs(config: Config) -> dict[tuple[str, str], _Program]:
    """By light and program id."""
    programs: dict[tuple[str, str], _Program] = {}
    for file in [config.network_file(), *config.files("additional-files")]:
        try:
            for logic in _logics(file):
                key, phases = (
                    (logic.attrib["id"], logic.get("programID", "")),
                    logic.findall("phase"),
                )
                in_order = not any(phase.get("next") for phase in phases)
                if phases and in_order and logic.get("type", "static") == "static":
                    programs[key] = _Program(phases)
                if key in programs:  # an element without phases only moves a program
                    offset = logic.get("offset", "0")
                    begin = config.options.get("begin", "0")
                    programs[key].offset_ns = parse_time(begin if offset == "begin" else offset)
        except (OSError, ElementTree.ParseError, KeyError, ValueError) as error:
            raise TrafficError(
                f"cannot read the signal programs of {file.resolve()}: {error}", "traffic.path"
            ) from None
    return programs


def _logics(file: Path) -> Iterator[ElementTree.Element]:
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag == "tlLogic":
                yield element
            if element.tag != "phase":
                element.clear()
