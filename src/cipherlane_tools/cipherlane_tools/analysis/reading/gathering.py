# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Files records by round and RSU, and hands the rounds on in chunks once they are whole."""

import math
from collections import defaultdict
from collections.abc import Callable

from cipherlane_scenario import Resolved
from cipherlane_tools.analysis.reading.placing import place
from cipherlane_tools.analysis.reading.records import (
    LAST_ROUND,
    Record,
    require_parallel,
    require_round,
)
from cipherlane_tools.analysis.reading.rounds import Round

Chunk = dict[int, dict[str, Round]]  # by number, in order, and then by RSU

FRAMES = ("TrafficFrame", "EquippedFrame")
_OF_AN_RSU = ("ReportsSent", "ReportsTruth", "RsuRound", "SumTruth", "NoiseTruth", "ZoneResults")
OF_A_ROUND = (*FRAMES, *_OF_AN_RSU, "FieldResults")

CHUNK_BYTES = 2**20  # for each shape of RSU: a call of numpy costs as much as many reports
_RECORD_BYTES = 500  # that a decoded record takes beyond its arrays
_USUAL_DELAY_NS = 1_000_000_000  # from a round's deadline to its last record


class LateError(Exception):
    """A record is of a round that was handed on. Read the bags again, with this `patience`."""

    def __init__(self, patience: int) -> None:
        self.patience = patience


class Gathering:
    """A round counts as whole when a station has recorded one that is `patience` rounds later."""

    def __init__(self, scenario: Resolved, take: Callable[[Chunk], None], patience: int) -> None:
        self._scenario, self._take = scenario, take
        usual_ns = scenario.reporting.deadline_ms * 1e6 + _USUAL_DELAY_NS
        self._patience = max(patience, math.ceil(usual_ns / scenario.derived.period_ns))
        per_zone = 2 + len(scenario.reporting.fields)
        self._widths = {rsu.name: per_zone * len(rsu.zones) for rsu in scenario.rsus}
        self._all_equipped = all(each.equipped == 1 for each in scenario.sources.values())
        self._only_guests = all(each.source == "topics" for each in scenario.sources.values())
        self._chunk_bytes = CHUNK_BYTES * min(2 + len(set(self._widths.values())), 32)
        self._rounds: Chunk = defaultdict(dict)
        self._unplaced: dict[str, list[Record]] = defaultdict(list)
        self._bytes = 0  # since the last chunk
        self._newest = self._taken = -1

    def add(self, kind: str, record: Record, size: int) -> None:
        """Raises ValueError for a record that makes no sense, and LateError."""
        require_round(record)
        if record.round <= self._taken:
            raise LateError(2 * (self._newest - record.round))
        if kind in FRAMES:
            require_parallel(record, "ids x y speed")
            self._unplaced[kind].append(record)
        else:
            self._add_to_round(kind, record)
            self._newest = max(self._newest, record.round)
        self._bytes += size + _RECORD_BYTES
        if self._bytes >= self._chunk_bytes:
            self.hand_on(self._newest - self._patience)

    def hand_on(self, last: int = LAST_ROUND) -> None:
        for kind, frames in self._unplaced.items():
            if all(frame.round > last for frame in frames):
                continue  # Many at once are placed faster.
            for rsu, number, in_range, bins, sums in place(frames, self._scenario):
                entry = self._round(rsu, number)
                if kind == "TrafficFrame" and not self._only_guests:
                    entry.of_all = sums
                if kind == "EquippedFrame" or self._all_equipped:
                    entry.in_range, entry.distance_bins, entry.of_equipped = in_range, bins, sums
            frames.clear()
        self._bytes, self._taken = 0, last
        self._take({n: self._rounds.pop(n) for n in sorted(self._rounds) if n <= last})

    def _add_to_round(self, kind: str, record: Record) -> None:
        entry = self._round(record.rsu, record.round)
        if kind == "ReportsSent":
            arrays = "link sampled_ns encrypt_ns serialize_ns fragment_ns packets bytes"
            require_parallel(record, arrays)
            entry.sent.append(record)
        elif kind == "ReportsTruth":
            require_parallel(record, "link vehicle")
            if len(record.values) != len(record.link) * (width := self._widths[record.rsu]):
                raise ValueError(f"its reports do not have {width} values each")
            entry.plaintexts.append(record)
        elif kind == "RsuRound":
            require_parallel(record, "link arrived_ns reassemble_ns deserialize_ns add_ns")
            entry.closed = record
        elif kind == "SumTruth":
            entry.sum = record
        elif kind == "NoiseTruth" and record.by_key_holder:
            entry.key_holder_noise = record.values
        elif kind == "NoiseTruth":
            entry.rsu_noise = record.values
        elif kind == "ZoneResults":
            entry.results = record
        else:
            entry.fields = record

    def _round(self, rsu: str, number: int) -> Round:
        if rsu not in self._widths:
            raise ValueError(f"the scenario has no RSU {rsu!r}")
        entries = self._rounds[number]
        return entries.get(rsu) or entries.setdefault(rsu, Round(rsu, number))
