# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What is kept of one run's records. Of its reports, only a few numbers for each round remain."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cipherlane_records import TOPICS
from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.bags import Entry
from cipherlane_tools.analysis.reading.clocks import Clocks
from cipherlane_tools.analysis.reading.gathering import FRAMES, OF_A_ROUND, Chunk, Gathering
from cipherlane_tools.analysis.reading.info import RunInfo
from cipherlane_tools.analysis.reading.joining import Joining
from cipherlane_tools.analysis.reading.lives import Lives
from cipherlane_tools.analysis.reading.names import Names, Vehicles
from cipherlane_tools.analysis.reading.records import (
    Record,
    Records,
    require_parallel,
    require_round,
)
from cipherlane_tools.analysis.reading.reducing import Reducer
from cipherlane_tools.analysis.reading.rounds import Rounds
from cipherlane_tools.analysis.reading.tables import record_table
from cipherlane_tools.analysis.stats import Bools, Floats, Ints, Table, joined, rows

Role = tuple[str, str]  # the `role` and the `name` of a RoleStatus

SENDERS = ("fleet", "vehicle")  # the roles that report

MOST_SNAPSHOTS = 200

_EVENTS_A_BATCH = 1000


@dataclass(slots=True)
class Snapshot:
    """Where every vehicle was in one round."""

    number: int
    vehicles: Vehicles
    x: Floats
    y: Floats


class Run:
    """Takes decoded records until `finish`, in about the order of their rounds: see `Gathering`.

    The times at which they were recorded must be on one clock: the TMC's, if there is a TMC.
    """

    def __init__(self, info: RunInfo, paths: Sequence[Path], clocks: Clocks, patience: int) -> None:
        self.info, self.paths, self.clocks = info, paths, clocks
        self.scenario = info.scenario
        self.period_ns = self.scenario.derived.period_ns
        self.rsus = {rsu.name: rsu for rsu in self.scenario.rsus}
        self.fields = self.scenario.reporting.fields
        self.all_equipped = all(each.equipped == 1 for each in self.scenario.sources.values())
        self.missing: list[str] = []  # sentences on what is cut, damaged or absent in the bags
        self.holds_tracks = False  # whether any of the bags has ground truth
        self.rounds: dict[str, Rounds] = {}  # by RSU, in the scenario's order
        self.latencies: dict[str, Table] = {}  # likewise, as `Reducer` gives them
        self.joining = Joining()
        self.names = Names()
        self.snapshots: list[Snapshot] = []  # of evenly spaced rounds
        self.traffic_time_s: dict[int, float] = {}
        self.lives: dict[Role, Lives] = defaultdict(Lives)
        self.statuses: dict[Role, Record] = {}  # each one's last, with the totals of all its lives
        self.recorded_until_ns: dict[Role, int] = {}  # the end of each one's bag
        self.link_events: Table = {}  # between vehicles and RSUs, by time
        self.records = {kind: Records(kind) for kind in TOPICS}  # of the types that have no place
        self.advised_ns: list[int] = []  # when each SpeedAdvice was recorded
        self._tmc = self.scenario.station_with("tmc")
        self._gathering = Gathering(self.scenario, self._take, patience)
        self._reducers = [
            Reducer(
                [rsu for rsu in self.rsus.values() if len(rsu.zones) == zones],
                self.scenario,
                clocks,
            )
            for zones in {len(rsu.zones) for rsu in self.rsus.values()}
        ]
        self._events: list[Record] = []
        self._event_tables: list[Table] = []
        self._equipped: set[int] = set()
        self._frames_seen = 0
        self._frames_a_snapshot = 1

    @cached_property
    def numbers(self) -> Ints:
        """The rounds of which any RSU has a row, in order."""
        numbers: Ints = np.unique(np.concatenate([each.number for each in self.rounds.values()]))
        return numbers

    def row(self, rsu: str, number: int) -> tuple[Rounds, int] | None:
        if (own := self.rounds.get(rsu)) is None:
            return None
        row = bisect_left(own.number, number)
        return (own, row) if row < len(own) and own.number[row] == number else None

    def last_played(self, *, or_sent: bool = False) -> int:
        """The last round that was closed or published anywhere, or else -1."""
        played = (
            r.number[r.closed | r.published | (r.sent & or_sent)] for r in self.rounds.values()
        )
        return int(max(each.max(initial=-1) for each in played))

    def traffic_rounds(self, last: int | None = None) -> Ints:
        """Those of the traffic and of the RSUs, up to `last`."""
        numbers = np.union1d(np.fromiter(self.traffic_time_s, np.int64), self.numbers)
        return numbers if last is None else numbers[numbers <= last]

    def are_equipped(self, vehicles: Vehicles) -> Bools:
        return np.isin(vehicles, list(self._equipped)) | self.all_equipped

    def key_holder_of(self, rsu: str) -> Role:
        """Who decrypts this RSU's sums."""
        return (self._tmc.node, self._tmc.name) if self._tmc else ("rsu", rsu)

    def unrecorded_rsus(self) -> list[str]:
        """Those that are in none of the bags."""
        return [name for name in self.rsus if ("rsu", name) not in self.recorded_until_ns]

    def counter(self, name: str, *roles: str) -> int:
        """The total of a counter over these roles, or else over all."""
        return sum(
            counter.value
            for (role, _), status in self.statuses.items()
            for counter in status.counters
            if counter.name == name and (role in roles or not roles)
        )

    def drops(self) -> Iterator[tuple[str, str, str, int]]:
        """The role, its name, a reason, and how much it dropped for that reason."""
        for (role, name), status in self.statuses.items():
            yield from ((role, name, each.name, each.value) for each in status.drops if each.value)

    def add(self, entry: Entry, time_ns: int, bag: Path) -> None:
        """Raises ValueError for a record that makes no sense, and LateError."""
        kind, _, cdr, record = entry
        if kind in OF_A_ROUND:
            self._gathering.add(kind, record, len(cdr))
            if kind in FRAMES:
                self._add_frame(kind, record)
            elif kind == "FieldResults":
                self.records[kind].append(cdr)
        elif kind == "TrafficClock":
            require_round(record)
            self.traffic_time_s[record.round] = record.time_s
        elif kind == "RoleStatus":
            self.lives[record.role, record.name].add(bag, time_ns, record)
        elif kind == "LinkEvent":
            self._events += [] if record.backhaul else [record]
            if len(self._events) == _EVENTS_A_BATCH:
                self._event_tables.append(record_table(kind, self._events))
                self._events.clear()
        else:
            if kind == "SpeedAdvice":
                self.advised_ns.append(time_ns)
            elif kind == "Trips":
                require_parallel(record, "ids equipped follows_advice depart_s travel_time_s")
                require_parallel(record, "ids time_loss_s stops fuel_g")
            self.records[kind].append(cdr)

    def finish(self) -> None:
        self._gathering.hand_on()
        del self._gathering  # It refers back to this, which would then outlive its use.
        self.statuses = {role: self.lives[role].status() for role in sorted(self.lives)}
        events = joined([*self._event_tables, record_table("LinkEvent", self._events)])
        self._event_tables.clear()
        self.link_events = rows(events, np.argsort(events["time_ns"], kind="stable"))
        reduced = {name: own for each in self._reducers for name, own in each.finish()}
        for name in self.rsus:
            self.rounds[name], self.latencies[name] = reduced[name]
            if self.scenario.derived.noise:
                noisy.smooth(self.rounds[name], self.scenario)
                self.rounds[name] = self._without_wind_down(self.rounds[name])

    def _take(self, chunk: Chunk) -> None:
        for number, entries in chunk.items():
            self.joining.see(number, entries)
        for reducer in self._reducers:
            reducer.take(chunk)

    def _without_wind_down(self, rounds: Rounds) -> Rounds:
        """With noise, an RSU goes on sending sums of nobody after the traffic has ended."""
        last = max(self.traffic_time_s, default=np.inf)
        played = np.flatnonzero((rounds.number <= last) | (rounds.counted > 0) | rounds.sent)
        return rounds[: played.max(initial=-1) + 1]

    def _add_frame(self, kind: str, frame: Record) -> None:
        if kind == "EquippedFrame":
            self._equipped.update(frame.ids.tolist())
            return
        if self._frames_seen % self._frames_a_snapshot == 0:
            self.snapshots.append(Snapshot(frame.round, frame.ids, frame.x.copy(), frame.y.copy()))
        self._frames_seen += 1
        if len(self.snapshots) > MOST_SNAPSHOTS:
            del self.snapshots[1::2]
            self._frames_a_snapshot *= 2
