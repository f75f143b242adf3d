# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Turns the cells of a table's rows into samples."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from cipherlane_traffic.errors import TrafficError, quote, warn_once
from cipherlane_traffic.frame import MOTION, Floats
from cipherlane_traffic.kinds import kind_of
from cipherlane_traffic.traces.columns import Column, Lines, check_ids
from cipherlane_traffic.traces.header import Header
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.numbers import Numbers
from cipherlane_traffic.traces.parking import Parking
from cipherlane_traffic.traces.samples import Flags, Ints, Samples, distinct, latest
from cipherlane_traffic.traces.step import (
    MAX_COORDINATE_M,
    MAX_SPEED_MPS,
    UNKNOWN_SPEED,
    fault,
    is_no_fix,
    tell_skipped,
)
from cipherlane_traffic.traces.values import (
    MAX_FIELD,
    is_blank,
    is_date,
    parse_field,
    parse_number,
    parse_time,
)

_ETSI_UNAVAILABLE = 16383  # a CAM's speed, in cm/s
_IN_DEGREES = {"x": "longitude", "y": "latitude"}
_NGSIM_CLASSES = {"1": "motorcycle", "3": "truck"}
_SHORTEST_CAR_FT = 7
_EPOCH_TIMES_NS = 10**17
_MOST_REMEMBERED = 5000


class CellReader:
    """Takes the rows of one table, in its order."""

    def __init__(
        self,
        header: Header,
        layout: Layout,
        delimiter: str,
        lone_vehicle: str,
        labels: Mapping[str, str],
    ) -> None:
        self.has_lanes = False
        """Whether any row has a lane, of those read or looked at so far."""
        self._header = header
        self._layout = layout
        self._lone_vehicle = lone_vehicle
        self._labels = labels
        self._from_sumo = header.from_sumo
        self._numbers = Numbers(delimiter)
        self._factors = {c: header.factor(c) for c in ("time", "x", "y", "speed", "vx", "vy")}
        self._times: dict[str, int] = {}  # the latest time cells, as rows share them
        self._latest_ns = 0
        self._recording: str | None = None
        self._parking = Parking()
        self._others: dict[str, str] = {}  # the latest vehicles that are no cars, with their kinds
        self._tally: Counter[str] = Counter()

    def finish(self, name: str) -> None:
        """Warns of, or refuses, what only the whole table shows."""
        tally = self._tally
        if tally["short"] > tally["long"] and "position" not in self._layout.units:
            raise TrafficError(
                f"{name} has NGSIM's headings, which are in feet, but its vehicles' lengths "
                "look like metres; set units: {position: m, speed: m/s}, or {position: ft}",
                "traffic.units",
            )
        tell_skipped(name, tally["skipped"])
        if tally["no speed"]:
            warn_once(
                f"{name}: {tally['no speed']:,} of the samples have no speed, "
                "so theirs is worked out from the positions"
            )
        if doubt := self._numbers.doubt():
            raise fault(name, *doubt)

    def read(self, rows: Lines) -> Samples:
        """Those that are not left out. Raises CellError."""
        columns = self._header.columns
        rows, time_ns, ids, who = self._timed(rows)
        wanted = self._are_wanted(rows, ids, who)
        state = np.zeros((len(who), MOTION + len(self._layout.fields)))
        cars = rows.only(wanted)
        check_ids(ids, who[wanted], cars.numbers)
        if "reuse" in columns:
            pairs = zip(np.array(ids, object)[who], rows.cells[:, columns["reuse"]], strict=True)
            ids, who = distinct(map("#".join, pairs))
            ids = [vehicle.replace(",", "") for vehicle in ids]
        if "length" in columns:
            feet = self._field("length", cars.column(columns["length"]))
            self._tally["short"] += int((feet < _SHORTEST_CAR_FT).sum())
            self._tally["long"] += int((feet >= _SHORTEST_CAR_FT).sum())
        state[wanted] = self._states(cars)
        placed = ~np.isnan(state[:, 0])
        self._tally["skipped"] += int((~placed).sum())
        wanted &= placed
        if self._from_sumo and columns.keys() >= {"lane", "pos"}:
            cars = rows.only(wanted)
            vehicles, lanes = np.array(ids, object)[who[wanted]], cars.cells[:, columns["lane"]]
            along_m = self._field("pos", cars.column(columns["pos"]))
            seen = time_ns[wanted], vehicles, state[wanted], lanes, along_m
            wanted[wanted.copy()] = ~self._parking.are_parked(*seen)
        state[~wanted] = 0
        samples = Samples.of(["", *ids], (who + 1) * wanted, time_ns, state, rows.numbers)
        return samples[placed if self._from_sumo else wanted]

    def _timed(self, rows: Lines) -> tuple[Lines, Ints, list[str], Ints]:
        """The rows that have a time and an id, their times, and their ids as `distinct` does."""
        columns = self._header.columns
        lone = [self._lone_vehicle] * len(rows.numbers)
        texts, who = distinct(rows.cells[:, columns["id"]].tolist() if "id" in columns else lone)
        ids = [unicodedata.normalize("NFC", text) for text in texts]
        nameless = [not self._from_sumo and each.lower() in ("", "nan", "null") for each in ids]
        kept = ~np.array(nameless, np.bool_)[who] & ~rows.column(columns["time"]).having(is_blank)
        self._tally["skipped"] += int((~kept).sum())
        rows, who = rows.only(kept), who[kept]
        if "recording" in columns:
            rows.column(columns["recording"]).read(self._check_recording, object)
        times = rows.cells[:, columns["time"]]
        if "date" in columns:
            times = np.array([*map(_dated, rows.cells[:, columns["date"]], times)], object)
        time_ns = Column(rows.numbers, times).read(self._time_ns, np.int64)
        # Among Unix times, -1 stands for none.
        is_real = times != "-1" if (time_ns < 0).any() else np.ones(len(times), np.bool_)
        known = np.append(self._latest_ns, time_ns)[latest(np.append(True, is_real))]
        self._latest_ns, kept = known[-1], is_real | (known[1:] <= _EPOCH_TIMES_NS)
        self._tally["skipped"] += int((~kept).sum())
        return rows.only(kept), time_ns[kept], ids, who[kept]

    def _time_ns(self, time: str, line: int) -> int:
        if time not in self._times:
            if len(self._times) > _MOST_REMEMBERED:
                self._times.clear()
            plain = time if is_date(time) else self._numbers.plain(time, line)
            self._times[time] = parse_time(plain, self._factors["time"])
        return self._times[time]

    def _states(self, rows: Lines) -> Floats:
        """Their x is NaN for the rows that have no position."""
        header = self._header
        states = np.zeros((len(rows.numbers), MOTION + len(self._layout.fields)))
        x, y = (self._number(axis, rows, MAX_COORDINATE_M) for axis in "xy")
        placed = ~(np.isnan(x + y) | (header.degrees & is_no_fix(x, y)))
        rows = rows.only(placed)
        states[:, 0], states[:, 1] = np.where(placed, x, np.nan), y
        for index, (name, at) in enumerate(zip(self._layout.fields, header.fields, strict=True)):
            if at is not None:
                states[placed, MOTION + index] = self._field(name, rows.column(at))
        states[placed, 2] = self._speeds(rows)
        return states

    def _values(
        self, column: Column, parse: Callable[[str], float], low: float, high: float, unit: float
    ) -> Floats:
        """NaN for a blank cell."""

        def rule(cell: str, line: int) -> float:
            return math.nan if is_blank(cell) else parse(self._numbers.plain(cell, line))

        if self._numbers.are_plain(column.cells):
            return column.numbers(rule, low, high, unit)
        return column.read(rule, float)

    def _field(self, name: str, column: Column) -> Floats:
        return self._values(column, partial(parse_field, name), -MAX_FIELD, MAX_FIELD, 1.0)

    def _number(self, column: str, rows: Lines, limit: float) -> Floats:
        what = _IN_DEGREES.get(column, column) if self._header.degrees else column
        cells, limits = rows.column(self._header.columns[column]), (-limit, limit)
        unit = self._factors[column]
        return self._values(cells, lambda t: parse_number(what, t, *limits, unit), *limits, unit)

    def _speeds(self, rows: Lines) -> Floats | float:
        columns = self._header.columns
        if "vx" in columns:
            parts = [self._number(c, rows, MAX_SPEED_MPS) for c in ("vx", "vy") if c in columns]
            speeds = np.array([*map(math.hypot, *(part.tolist() for part in parts))])
        elif "speed" in columns:
            limits = 0.0, MAX_SPEED_MPS, self._factors["speed"]
            speeds = self._values(rows.column(columns["speed"]), self._speed, *limits)
            speeds[np.abs(speeds * 100 - _ETSI_UNAVAILABLE) < 0.2] = UNKNOWN_SPEED
        else:
            return UNKNOWN_SPEED
        self._tally["no speed"] += int(np.isnan(speeds).sum())
        return np.where(np.isnan(speeds), UNKNOWN_SPEED, speeds)

    def _speed(self, text: str) -> float:
        try:
            return parse_number("speed", text, 0.0, MAX_SPEED_MPS, self._factors["speed"])
        except ValueError as error:
            if comparable(text) in ("-1", str(_ETSI_UNAVAILABLE)):
                return math.nan
            raise ValueError(
                f"{error}; the key units sets its unit, columns: {{vx: HEADING}} takes signed "
                "speeds, and columns: {speed: none} works them out from the positions"
            ) from None

    def _are_wanted(self, rows: Lines, ids: list[str], who: Ints) -> Flags:
        """Whether each row is of a road user of one of the chosen kinds."""
        columns, chosen = self._header.columns, self._layout.kinds
        named = np.array([*map(bool, ids)], np.bool_)[who]
        if "class" in columns:
            classes = rows.column(columns["class"])
            wanted = classes.having(lambda cell: _NGSIM_CLASSES.get(cell, "car") in chosen)
        else:
            wanted = self._by_labels(rows, ids, who)
        if self._from_sumo and "lane" in columns:
            # Persons have no lane. Nor has anyone in a mesoscopic simulation.
            on_lane = named & (rows.cells[:, columns["lane"]] != "")
            has_lanes = self.has_lanes | np.logical_or.accumulate(on_lane)
            self.has_lanes = self.has_lanes or bool(on_lane.any())
            wanted[has_lanes & ~on_lane] = "pedestrian" in chosen
        return np.asarray(wanted & named)

    def _by_labels(self, rows: Lines, ids: list[str], who: Ints) -> Flags:
        columns, chosen = self._header.columns, self._layout.kinds
        if "type" in columns:
            labels, which = distinct(rows.cells[:, columns["type"]].tolist())
        elif self._labels:
            labels, which = [self._labels.get(vehicle, "") for vehicle in ids], who
        else:
            return np.full(len(who), "car" in chosen)
        kinds = np.array(["" if is_blank(each) else kind_of(each) for each in labels], object)[
            which
        ]
        for at in np.flatnonzero(kinds != "car").tolist():
            if not kinds[at]:
                kinds[at] = self._others.get(ids[who[at]], "car")
                continue
            if len(self._others) > _MOST_REMEMBERED:
                self._others.clear()
            self._others[ids[who[at]]] = kinds[at]
        return Column(rows.numbers, kinds).having(chosen.__contains__)

    def _check_recording(self, recording: str, _: int) -> None:
        if self._recording is None:
            self._recording = recording
        elif comparable(recording) != comparable(self._recording):
            heading = self._header.cells[self._header.columns["recording"]]
            raise ValueError(
                f"the file holds several recordings, such as {quote(self._recording)} and "
                f"{quote(recording)}; choose one with where: {{{heading}: {self._recording}}}"
            )


def _dated(date: str, time: str) -> str:
    return f"{date.removesuffix(' 00:00:00')} {time}" if ":" in time and not is_date(time) else time


def comparable(cell: str) -> str:
    return re.sub(r"\.0+$", "", cell.casefold())
