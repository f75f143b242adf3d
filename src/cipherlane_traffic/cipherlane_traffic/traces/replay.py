# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The traffic that a Cipherlane run recorded as its ground truth."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, dropwhile
from typing import Any

import numpy as np

from cipherlane_records import TOPICS, decode
from cipherlane_records.upgrade import FormatError, upgraded
from cipherlane_scenario import Scenario, ScenarioError, parse_resolved, sources
from cipherlane_traffic import fields, signals
from cipherlane_traffic.bags import Bag
from cipherlane_traffic.errors import FileError, TrafficError, warn_once
from cipherlane_traffic.frame import Floats, Frame, Signal, to_ns
from cipherlane_traffic.traces.resample import resample
from cipherlane_traffic.traces.samples import Block, Samples
from cipherlane_traffic.traces.step import MAX_COORDINATE_M, check_follows

_MAX_VALUE = 10 * MAX_COORDINATE_M  # no source gives more, whether in metres or in m/s


def is_ours(bag: Bag) -> bool:
    return any(TOPICS[record].name in bag.topics for record in ("RunInfo", "TrafficFrame"))


class Replay:
    def __init__(self, bag: Bag, entry: sources.Bag, scenario: Scenario) -> None:
        self._bag = bag
        self._entry = entry
        self._name = str(entry.path)
        self._rate_hz = scenario.reporting.rate_hz
        self._with_signals = bool(signals.stop_lines(scenario))
        self._recorded_fields: dict[str, tuple[str, float]] = {}  # by name: `from` and `step`
        self._recorded_hz: float | None = None
        self._stop_lines: dict[tuple[str, str], Sequence[float]] = {}
        try:
            if info := next(self._records("RunInfo"), None):
                self._read_settings(info)
        except FormatError as error:
            raise FileError(f"{self._name}: {error}") from None
        has_fields = TOPICS["TrafficFields"].name in bag.topics
        offered = [column for column, _ in self._recorded_fields.values() if has_fields]
        self._fields = fields.supplied(entry, scenario, offered)

    def frames(self) -> Iterator[Frame]:
        """At the recorded rate, the recorded frames themselves, with a live source's pauses."""
        recorded = self._recorded()
        if (first := next(recorded, None)) is None:
            raise FileError(
                f"{self._name} has no ground truth on {TOPICS['TrafficFrame'].name}; only the "
                "fleet's machine records it, and only with record.truth: true"
            )
        recorded = chain([first], recorded)
        if self._rate_hz != self._recorded_hz:
            return self._resampled(recorded)
        if (start_s := self._entry.start_s) is None:
            return recorded
        recorded = dropwhile(lambda frame: frame.time_s < start_s, recorded)
        if (first := next(recorded, None)) is None:
            raise TrafficError(f"{start_s} is after the traffic's end", "traffic.start_s")
        return chain([first], recorded)

    def _read_settings(self, info: Any) -> None:
        try:
            scenario = parse_resolved(info.scenario)
        except ScenarioError:
            warn_once(f"{self._name}: the recorded scenario cannot be read")
            return
        self._recorded_hz = scenario.reporting.rate_hz
        self._recorded_fields = {
            each.name: (str(each.from_), each.step) for each in scenario.reporting.own_fields
        }
        self._stop_lines = {
            (rsu.name, zone.name): zone.stop_line
            for _, rsu, zone in scenario.zones()
            if zone.stop_line
        }

    def _records(self, record: str) -> Iterator[Any]:
        for _, _, cdr in upgraded(self._bag, [TOPICS[record].name]):
            if (message := decode(record, cdr)) is None:
                warn_once(f"{self._name}: malformed messages on {TOPICS[record].name} are left out")
            else:
                yield message

    def _recorded(self) -> Iterator[Frame]:
        lights = self._records("SignalPhases") if self._with_signals else iter(())
        phases = next(lights, None)
        for record in self._records("TrafficFields" if self._fields else "TrafficFrame"):
            self._tell_missing()
            values = record.x, record.y, record.speed
            if any(len(each) != len(record.ids) for each in values) or not (
                (np.abs(values) <= _MAX_VALUE).all() and abs(record.time_s) <= sources.MAX_TIME_S
            ):
                raise self._damaged(record)
            while phases and phases.round < record.round:
                phases = next(lights, None)
            lit = self._signals(phases) if phases and phases.round == record.round else ()
            yield Frame(record.time_s, record.ids, *values, lit, self._values(record))
        self._tell_missing()

    def _values(self, record: Any) -> dict[str, Floats]:
        if not self._fields:
            return {}
        try:
            steps = record.values.reshape(len(record.ids), len(record.fields)).T
            known = map(self._recorded_fields.__getitem__, record.fields)
            return {column: row * step for (column, step), row in zip(known, steps, strict=True)}
        except (KeyError, ValueError):
            raise self._damaged(record) from None

    def _damaged(self, record: Any) -> TrafficError:
        problem = f"the frame of round {record.round} is damaged"
        return FileError(f"{self._name}: {problem}")

    def _tell_missing(self) -> None:
        for sentence in self._bag.missing:
            warn_once(f"{self._name}: {sentence}")

    def _signals(self, phases: Any) -> list[Signal]:
        zones = zip(phases.rsu, phases.zones, strict=False)
        windows = zip(
            zones, phases.green_from_s, phases.green_until_s, phases.cycle_s, strict=False
        )
        return [
            Signal(line[0], line[1], green_from_s, green_until_s, cycle_s)
            for zone, green_from_s, green_until_s, cycle_s in windows
            if (line := self._stop_lines.get(zone))
        ]

    def _resampled(self, recorded: Iterator[Frame]) -> Iterator[Frame]:
        """Goes by traffic time, so rounds in which that stood still are left out."""
        recent: deque[Frame] = deque(maxlen=2)  # `resample` reads complete steps only one ahead

        def blocks() -> Iterator[Block]:
            for frame in recorded:
                time_ns = to_ns(frame.time_s)
                if recent:
                    if time_ns <= (previous_ns := to_ns(recent[-1].time_s)):
                        continue
                    try:
                        check_follows(previous_ns, time_ns)
                    except ValueError as error:
                        raise FileError(f"{self._name}: {error}") from None
                recent.append(frame)
                own = (frame.fields[name] for name in self._fields)
                states = np.column_stack([frame.x, frame.y, frame.speed, *own])
                vehicles = dict(zip(frame.ids, count()))
                rows, times = np.arange(len(vehicles)), np.full(len(vehicles), time_ns)
                samples = Samples.of(
                    list(vehicles), rows, times, states[[*vehicles.values()]], rows
                )
                samples.since_ns[:] = to_ns(recent[0].time_s)
                yield Block(np.array([time_ns]), samples, complete=True)

        period_s = 1 / self._recorded_hz if self._recorded_hz else 0.0
        gap_s = max(self._entry.max_gap_s, 1.5 * period_s)
        for frame in resample(blocks(), self._rate_hz, self._entry.start_s, gap_s, self._fields):
            before = recent[-1] if recent[-1].time_s <= frame.time_s else recent[0]
            elapsed_s = frame.time_s - before.time_s
            yield replace(frame, signals=[_later(signal, elapsed_s) for signal in before.signals])


def _later(signal: Signal, elapsed_s: float) -> Signal:
    return replace(
        signal,
        green_from_s=max(signal.green_from_s - elapsed_s, 0.0),  # in this order, NaN stays NaN
        green_until_s=max(signal.green_until_s - elapsed_s, 0.0),
    )
