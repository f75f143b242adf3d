# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The records of one run, gathered from its bags and filed by RSU and round."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario.geometry import in_range, in_zone
from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.clocks import Clocks
from cipherlane_tools.analysis.reading.info import RunInfo
from cipherlane_tools.analysis.reading.lives import Lives
from cipherlane_tools.analysis.stats import Floats

Record = Any  # a message as `rosbags` decodes it, with the fields of its .msg file
Vehicles = NDArray[np.int32]  # numbers that stand for the vehicles' names
Role = tuple[str, str]  # the `role` and the `name` of a RoleStatus

SENDERS = ("fleet", "vehicle")  # the roles that report

MOST_SNAPSHOTS = 200
DISTANCE_BINS = 10  # of equal width, from an RSU out to the longest range of any

_OF_A_ROUND = ("ReportsSent", "ReportsTruth", "RsuRound", "SumTruth", "NoiseTruth", "ZoneResults")
_POINTS_A_BATCH = 50_000  # Placing frames in zones costs more for each call than for each point.


@dataclass(slots=True)
class Plaintexts:
    """A ReportsTruth, with one row of `values` for each link."""

    link: NDArray[np.uint32]
    vehicles: Vehicles
    values: NDArray[np.uint32]


@dataclass(slots=True)
class Snapshot:
    """Where every vehicle was in one round."""

    number: int
    vehicles: Vehicles
    x: Floats
    y: Floats


@dataclass(slots=True)
class Round:
    """All that was recorded about one round at one RSU. Any part may be missing."""

    rsu: str
    number: int
    in_range: Vehicles | None = None  # by the TrafficFrame
    distance_bins: NDArray[np.uint8] | None = None  # of each of those
    guests: int = 0  # the others that reported, which only their plaintexts reveal
    zone_truth: Floats | None = None  # of both: the count and the sum of speeds, a row a zone
    sent: list[Record] = field(default_factory=list)  # a ReportsSent from each fleet or guest
    plaintexts: list[Plaintexts] = field(default_factory=list)
    closed: Record | None = None  # RsuRound
    sum: Record | None = None  # SumTruth
    rsu_noise: NDArray[np.int64] | None = None  # of a NoiseTruth
    key_holder_noise: NDArray[np.int64] | None = None
    results: Record | None = None  # ZoneResults
    fields: Record | None = None  # FieldResults
    smoothed: Floats | None = None  # with noise: like `zone_truth`, but as it should be published

    @property
    def counted(self) -> int:
        return 0 if self.closed is None else len(self.closed.link)

    @property
    def reports_sent(self) -> int:
        return sum(len(each.link) for each in self.sent)


class Run:
    """Takes decoded records in any order, until `finish`.

    The times at which they were recorded must be on one clock: the TMC's, if there is a TMC.
    """

    def __init__(self, info: RunInfo, paths: Sequence[Path], clocks: Clocks) -> None:
        self.info, self.paths, self.clocks = info, paths, clocks
        self.scenario = info.scenario
        self.period_ns = self.scenario.derived.period_ns
        self.rsus = {rsu.name: rsu for rsu in self.scenario.rsus}
        self.longest_range_m = max((rsu.range_m for rsu in self.rsus.values()), default=0.0)
        self.fields = self.scenario.reporting.fields
        self.values_per_zone = 2 + len(self.fields)  # presence and speed come first
        self.missing: list[str] = []  # sentences on what is cut, damaged or absent in the bags
        self.snapshots: list[Snapshot] = []  # of evenly spaced rounds
        self.traffic_time_s: dict[int, float] = {}
        self.lives: dict[Role, Lives] = defaultdict(Lives)
        self.statuses: dict[Role, Record] = {}  # each one's last, with the totals of all its lives
        self.recorded_until_ns: dict[Role, int] = {}  # the end of each one's bag
        self.records: dict[str, list[Record]] = defaultdict(list)  # all other types, by name
        self._tmc = self.scenario.station_with("tmc")
        self._rounds: dict[str, dict[int, Round]] = {name: {} for name in self.rsus}
        self._unplaced: list[tuple[Record, Vehicles]] = []
        self._unplaced_points = 0
        self._frames_seen = 0
        self._frames_a_snapshot = 1
        self._vehicle_numbers: dict[str, int] = defaultdict(itertools.count().__next__)

    def rounds(self, rsu: str | None = None) -> Iterator[Round]:
        """RSU after RSU in the scenario's order, and each one's rounds in order."""
        for name in self._rounds if rsu is None else [rsu]:
            yield from self._rounds[name].values()

    def round(self, rsu: str, number: int) -> Round | None:
        return self._rounds.get(rsu, {}).get(number)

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

    def add(self, kind: str, time_ns: int, record: Record, bag: Path) -> None:
        """Raises ValueError for a record that makes no sense."""
        if kind == "TrafficFrame":
            self._add_frame(record)
        elif kind == "TrafficClock":
            self.traffic_time_s[record.round] = record.time_s
        elif kind == "RoleStatus":
            self.lives[record.role, record.name].add(bag, time_ns, record)
        elif kind in _OF_A_ROUND:
            self._add_to_round(kind, record)
        else:
            if kind == "FieldResults":
                self._round(record.rsu, record.round).fields = record
            self.records[kind].append(record)

    def finish(self) -> None:
        self._place_frames()
        self._rounds = {name: dict(sorted(each.items())) for name, each in self._rounds.items()}
        self.statuses = {role: self.lives[role].status() for role in sorted(self.lives)}
        for entry in self.rounds():
            if entry.plaintexts:
                self._add_guests(entry)
        for name in self.rsus if self.scenario.derived.noise else ():
            noisy.smooth(self.rounds(name), self.scenario)
            self._drop_wind_down(self._rounds[name])

    def _drop_wind_down(self, rounds: dict[int, Round]) -> None:
        """With noise, an RSU goes on sending sums of nobody after the traffic has ended."""
        last = max(self.traffic_time_s, default=None)
        for entry in reversed([*rounds.values()]):
            if last is None or entry.number <= last or entry.counted or entry.sent:
                return
            del rounds[entry.number]

    def _add_to_round(self, kind: str, record: Record) -> None:
        entry = self._round(record.rsu, record.round)
        if kind == "ReportsSent":
            _require_parallel(record, "link sampled_ns encrypt_ns serialize_ns fragment_ns")
            _require_parallel(record, "link packets bytes")
            entry.sent.append(record)
        elif kind == "ReportsTruth":
            _require_parallel(record, "link vehicle")
            width = self.values_per_zone * len(self.rsus[record.rsu].zones)
            if len(record.values) != len(record.link) * width:
                raise ValueError(f"its reports do not have {width} values each")
            values = record.values.reshape(len(record.link), width)
            # Copies, so that the serialized message with all its names can be freed.
            plaintexts = Plaintexts(record.link.copy(), self._number(record.vehicle), values.copy())
            entry.plaintexts.append(plaintexts)
        elif kind == "RsuRound":
            _require_parallel(record, "link arrived_ns reassemble_ns deserialize_ns add_ns")
            entry.closed = record
        elif kind == "SumTruth":
            entry.sum = record
        elif kind == "NoiseTruth" and record.by_key_holder:
            entry.key_holder_noise = record.values
        elif kind == "NoiseTruth":
            entry.rsu_noise = record.values
        elif kind == "ZoneResults":
            entry.results = record

    def _add_frame(self, frame: Record) -> None:
        _require_parallel(frame, "ids x y speed")
        vehicles = self._number(frame.ids)
        if self._frames_seen % self._frames_a_snapshot == 0:
            self.snapshots.append(Snapshot(frame.round, vehicles, frame.x.copy(), frame.y.copy()))
        self._frames_seen += 1
        if len(self.snapshots) > MOST_SNAPSHOTS:
            del self.snapshots[1::2]
            self._frames_a_snapshot *= 2
        self._unplaced.append((frame, vehicles))
        self._unplaced_points += len(vehicles)
        if self._unplaced_points >= _POINTS_A_BATCH:
            self._place_frames()

    def _place_frames(self) -> None:
        """Works out who was in range, how far and in which zone, apart from the roles' code."""
        if not self._unplaced:
            return
        frames, numbered = zip(*self._unplaced, strict=True)
        self._unplaced, self._unplaced_points = [], 0
        points = np.concatenate([(each.x, each.y, each.speed) for each in frames], axis=1)
        vehicles, count = np.concatenate(numbered), len(frames)
        frame_of = np.arange(count).repeat([len(each) for each in numbered])
        for rsu in self.rsus.values():
            near = np.flatnonzero(in_range(rsu, *points[:2]))
            (x, y, speed), at = points[:, near], frame_of[near]
            truths = np.empty((count, len(rsu.zones), 2))
            for index, zone in enumerate(rsu.zones):
                inside = in_zone(rsu, zone, x, y)
                truths[:, index, 0] = np.bincount(at[inside], minlength=count)
                truths[:, index, 1] = np.bincount(at[inside], speed[inside], count)
            distance_m = np.hypot(x - rsu.position[0], y - rsu.position[1])
            bins = np.minimum(distance_m * DISTANCE_BINS / self.longest_range_m, DISTANCE_BINS - 1)
            starts = np.searchsorted(at, range(1, count))
            by_frame = np.split(vehicles[near], starts), np.split(bins.astype(np.uint8), starts)
            for frame, own, own_bins, truth in zip(frames, *by_frame, truths, strict=True):
                entry = self._round(rsu.name, frame.round)
                entry.in_range, entry.distance_bins, entry.zone_truth = own, own_bins, truth

    def _add_guests(self, entry: Round) -> None:
        traffic = set() if entry.in_range is None else set(entry.in_range.tolist())
        guests = {
            number for each in entry.plaintexts for number in each.vehicles.tolist()
        } - traffic
        entry.guests = len(guests)
        if entry.zone_truth is None:
            entry.zone_truth = np.zeros((len(self.rsus[entry.rsu].zones), 2))
        for each in entry.plaintexts if guests else ():
            sums = each.values[np.isin(each.vehicles, list(guests))].sum(axis=0)
            by_zone = sums.reshape(-1, self.values_per_zone)[:, :2]
            entry.zone_truth += by_zone * (1, self.scenario.reporting.speed_step_mps)

    def _round(self, rsu: str, number: int) -> Round:
        if rsu not in self._rounds:
            raise ValueError(f"the scenario has no RSU {rsu!r}")
        rounds = self._rounds[rsu]
        if number not in rounds:
            rounds[number] = Round(rsu, number)
        return rounds[number]

    def _number(self, names: Sequence[str]) -> Vehicles:
        return np.fromiter(map(self._vehicle_numbers.__getitem__, names), np.int32, len(names))


def _require_parallel(record: Record, arrays: str) -> None:
    if len({len(getattr(record, name)) for name in arrays.split()}) > 1:
        raise ValueError(f"the arrays {arrays} differ in length")
