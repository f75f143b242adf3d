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
from cipherlane_tools.analysis.stats import Floats, positions

Record = Any  # a message as `rosbags` decodes it, with the fields of its .msg file
Vehicles = NDArray[np.int32]  # numbers that stand for the vehicles' names
Role = tuple[str, str]  # the `role` and the `name` of a RoleStatus

SENDERS = ("fleet", "vehicle")  # the roles that report

MOST_SNAPSHOTS = 200
DISTANCE_BINS = 10  # of equal width, from an RSU out to the longest range of any
COUNT, SPEED, STOPPED, EXACT_SPEED = range(4)
"""The columns of a zone's sums. Speeds are in m/s, and `SPEED` adds them as they are reported."""

_FRAMES = ("TrafficFrame", "EquippedFrame")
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
    in_range: Vehicles | None = None  # the traffic's equipped vehicles
    distance_bins: NDArray[np.uint8] | None = None  # of each of those
    guests: int = 0  # the others that reported, which only their plaintexts reveal
    of_equipped: Floats | None = None  # the true sums of both, a row a zone
    of_all: Floats | None = None  # and with the vehicles that are not equipped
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

    def counted_plaintexts(self) -> Plaintexts | None:
        """Of the reports in the sum. None unless the bags have them all."""
        if self.closed is None or not self.plaintexts:
            return None
        link, vehicles, values = (
            np.concatenate([getattr(each, name) for each in self.plaintexts])
            for name in ("link", "vehicles", "values")
        )
        rows = positions(self.closed.link, link)
        return None if (rows < 0).any() else Plaintexts(link[rows], vehicles[rows], values[rows])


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
        self.all_equipped = all(each.equipped == 1 for each in self.scenario.sources.values())
        self.missing: list[str] = []  # sentences on what is cut, damaged or absent in the bags
        self.holds_tracks = False  # whether any of the bags has ground truth
        self.snapshots: list[Snapshot] = []  # of evenly spaced rounds
        self.traffic_time_s: dict[int, float] = {}
        self.lives: dict[Role, Lives] = defaultdict(Lives)
        self.statuses: dict[Role, Record] = {}  # each one's last, with the totals of all its lives
        self.recorded_until_ns: dict[Role, int] = {}  # the end of each one's bag
        self.records: dict[str, list[Record]] = defaultdict(list)  # all other types, by name
        self.advised_ns: list[int] = []  # when each SpeedAdvice was recorded
        self._tmc = self.scenario.station_with("tmc")
        self._rounds: dict[str, dict[int, Round]] = {name: {} for name in self.rsus}
        self._only_guests = all(each.source == "topics" for each in self.scenario.sources.values())
        self._equipped: set[int] = set()
        self._unplaced: dict[str, list[tuple[Record, Vehicles]]] = defaultdict(list)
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

    def are_equipped(self, vehicles: Vehicles) -> NDArray[np.bool_]:
        return np.isin(vehicles, list(self._equipped)) | self.all_equipped

    def numbers_of(self, names: Sequence[str]) -> Vehicles:
        return np.fromiter(map(self._vehicle_numbers.__getitem__, names), np.int32, len(names))

    def zone_sums(self, reported: NDArray[Any]) -> Floats:
        """From a sum of reports to a row for each zone. Without that field, none is stopped."""
        by_zone = reported.reshape(-1, self.values_per_zone)
        sums = np.zeros((len(by_zone), 4))
        sums[:, COUNT] = by_zone[:, 0]
        sums[:, SPEED] = by_zone[:, 1] * self.scenario.reporting.speed_step_mps
        sums[:, EXACT_SPEED] = sums[:, SPEED]
        for place, each in enumerate(self.fields, 2):
            if each.name == "stopped":
                sums[:, STOPPED] = by_zone[:, place]
        return sums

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
        if kind in _FRAMES:
            self._add_frame(kind, record)
        elif kind == "TrafficClock":
            self.traffic_time_s[record.round] = record.time_s
        elif kind == "RoleStatus":
            self.lives[record.role, record.name].add(bag, time_ns, record)
        elif kind in _OF_A_ROUND:
            self._add_to_round(kind, record)
        else:
            if kind == "FieldResults":
                self._round(record.rsu, record.round).fields = record
            elif kind == "SpeedAdvice":
                self.advised_ns.append(time_ns)
            elif kind == "Trips":
                _require_parallel(record, "ids equipped follows_advice depart_s travel_time_s")
                _require_parallel(record, "ids time_loss_s stops fuel_g")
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
            vehicles = self.numbers_of(record.vehicle)
            entry.plaintexts.append(Plaintexts(record.link.copy(), vehicles, values.copy()))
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

    def _add_frame(self, kind: str, frame: Record) -> None:
        _require_parallel(frame, "ids x y speed")
        vehicles = self.numbers_of(frame.ids)
        if kind == "EquippedFrame":
            self._equipped.update(vehicles.tolist())
        else:
            self._keep_snapshot(frame, vehicles)
        self._unplaced[kind].append((frame, vehicles))
        self._unplaced_points += len(vehicles)
        if self._unplaced_points >= _POINTS_A_BATCH:
            self._place_frames()

    def _keep_snapshot(self, frame: Record, vehicles: Vehicles) -> None:
        if self._frames_seen % self._frames_a_snapshot == 0:
            self.snapshots.append(Snapshot(frame.round, vehicles, frame.x.copy(), frame.y.copy()))
        self._frames_seen += 1
        if len(self.snapshots) > MOST_SNAPSHOTS:
            del self.snapshots[1::2]
            self._frames_a_snapshot *= 2

    def _place_frames(self) -> None:
        for kind, frames in self._unplaced.items():
            for entry, in_range_, bins, sums in self._placed(*zip(*frames, strict=True)):
                if kind == "TrafficFrame" and not self._only_guests:
                    entry.of_all = sums
                if kind == "EquippedFrame" or self.all_equipped:
                    entry.in_range, entry.distance_bins, entry.of_equipped = in_range_, bins, sums
        self._unplaced.clear()
        self._unplaced_points = 0

    def _placed(
        self, frames: Sequence[Record], numbered: Sequence[Vehicles]
    ) -> Iterator[tuple[Round, Vehicles, NDArray[np.uint8], Floats]]:
        """Works out who was in range, how far and in which zone, apart from the roles' code."""
        points = np.concatenate([(each.x, each.y, each.speed) for each in frames], axis=1)
        vehicles, count = np.concatenate(numbered), len(frames)
        frame_of = np.arange(count).repeat([len(each) for each in numbered])
        for rsu in self.rsus.values():
            near = np.flatnonzero(in_range(rsu, *points[:2]))
            (x, y, speed), at = points[:, near], frame_of[near]
            sums = np.empty((count, len(rsu.zones), 4))
            for index, zone in enumerate(rsu.zones):
                inside = in_zone(rsu, zone, x, y)
                for column, values in self._summands(speed[inside]).items():
                    sums[:, index, column] = np.bincount(at[inside], values, count)
            distance_m = np.hypot(x - rsu.position[0], y - rsu.position[1])
            bins = np.minimum(distance_m * DISTANCE_BINS / self.longest_range_m, DISTANCE_BINS - 1)
            starts = np.searchsorted(at, range(1, count))
            entries = (self._round(rsu.name, frame.round) for frame in frames)
            by_frame = np.split(vehicles[near], starts), np.split(bins.astype(np.uint8), starts)
            yield from zip(entries, *by_frame, sums, strict=True)

    def _summands(self, speed: Floats) -> dict[int, NDArray[Any] | None]:
        keys = self.scenario.reporting
        steps = np.floor(np.minimum(speed, keys.max_speed_mps) / keys.speed_step_mps + 0.5)
        return {
            COUNT: None,
            SPEED: steps * keys.speed_step_mps,
            STOPPED: speed < keys.stopped_below_mps,
            EXACT_SPEED: speed,
        }

    def _add_guests(self, entry: Round) -> None:
        traffic = set() if entry.in_range is None else set(entry.in_range.tolist())
        guests = {
            number for each in entry.plaintexts for number in each.vehicles.tolist()
        } - traffic
        entry.guests = len(guests)
        if entry.of_equipped is None:
            entry.of_equipped = np.zeros((len(self.rsus[entry.rsu].zones), 4))
        for each in entry.plaintexts if guests else ():
            sums = self.zone_sums(each.values[np.isin(each.vehicles, list(guests))].sum(axis=0))
            entry.of_equipped = entry.of_equipped + sums  # not in place: it may be `of_all` too
            if entry.of_all is not None and entry.in_range is not None:
                entry.of_all = entry.of_all + sums

    def _round(self, rsu: str, number: int) -> Round:
        if rsu not in self._rounds:
            raise ValueError(f"the scenario has no RSU {rsu!r}")
        rounds = self._rounds[rsu]
        if number not in rounds:
            rounds[number] = Round(rsu, number)
        return rounds[number]


def _require_parallel(record: Record, arrays: str) -> None:
    if len({len(getattr(record, name)) for name in arrays.split()}) > 1:
        raise ValueError(f"the arrays {arrays} differ in length")
