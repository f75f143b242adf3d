# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads the bags of one run: one bag, or one from each host."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from rosbags.serde import SerdeError

from cipherlane_tools.analysis.run import Record, Run
from cipherlane_tools.analysis.settings import Settings
from cipherlane_tools.analysis.storage import Message, Storage, damaged, foreign_bag, open_bag
from cipherlane_tools.errors import UserError
from cipherlane_traffic.records import TOPICS, typestore

FORMAT_VERSION = 1  # of RunInfo.msg

_RUN_TOPIC = TOPICS["RunInfo"].name
# Not RoundMetrics: that is the recorder's own analysis, which is made anew from these.
_KINDS = {t.name: kind for kind, t in TOPICS.items() if kind not in ("RunInfo", "RoundMetrics")}
_ONCE_A_ROUND = ("RsuRound", "ZoneResults")
_UNDECODABLE = (SerdeError, struct.error, ValueError, IndexError, AssertionError)


@dataclass
class _Bag:
    path: Path
    storages: list[Storage]
    first_message: Message
    settings: Settings
    rounds: set[int] = field(default_factory=set)

    def messages(self) -> Iterator[Message]:
        for storage in self.storages:
            yield from storage.messages(_KINDS)


def read_run(paths: Sequence[Path]) -> Run:
    """Raises UserError unless the paths are whole Cipherlane bags of one run."""
    if not paths:
        raise UserError("no bag was given")
    with ExitStack() as stack:
        bags = [_identify(path, stack.enter_context(open_bag(path, _RUN_TOPIC))) for path in paths]
        for one, other in itertools.combinations(bags, 2):
            _require_same_scenario(one, other)
        run = Run(bags[0].settings)
        overlap = _Overlap() if len(bags) > 1 else None
        for bag in bags:
            _read(bag, run, overlap)
    _require_same_time(bags)
    return run


def _decode(kind: str, data: bytes) -> Record:
    return typestore().deserialize_cdr(data, f"cipherlane_msgs/msg/{kind}")


def _identify(path: Path, storages: list[Storage]) -> _Bag:
    found = (message for storage in storages for message in storage.messages([_RUN_TOPIC]))
    if (message := next(found, None)) is None:
        raise foreign_bag(path, _RUN_TOPIC)
    data = message[2]
    try:
        # The version comes first, after the CDR header; what follows may change with it.
        (version,) = struct.unpack_from("<I" if data[1] else ">I", data, 4)
        if version != FORMAT_VERSION:
            raise UserError(
                f"{path}: the bag has format version {version}, and this Cipherlane reads version "
                f"{FORMAT_VERSION}; use the release that recorded it"
            )
        return _Bag(path, storages, message, Settings.from_run_info(_decode("RunInfo", data)))
    except _UNDECODABLE as error:
        raise damaged(path, f"{_RUN_TOPIC}: {error}") from None


def _read(bag: _Bag, run: Run, overlap: _Overlap | None) -> None:
    end_ns = bag.first_message[1]
    roles = set()
    for topic, time_ns, data in bag.messages():
        kind = _KINDS[topic]
        try:
            end_ns = max(end_ns, time_ns)
            record = _decode(kind, data)
            if kind == "RoleStatus":
                roles.add((record.role, record.name))
            elif kind == "RsuRound":
                roles.add(("rsu", record.rsu))
            elif kind in ("ZoneResults", "SumTruth"):
                roles.add(("tmc", "tmc"))
            if hasattr(record, "round"):
                bag.rounds.add(record.round)
            if overlap is None or overlap.is_new(bag, kind, record, data):
                run.add(kind, time_ns, record)
        except (*_UNDECODABLE, TypeError) as error:
            raise damaged(bag.path, f"{topic} at {time_ns} ns: {error}") from None
    for role in roles:
        run.recorded_until_ns[role] = max(end_ns, run.recorded_until_ns.get(role, end_ns))


class _Overlap:
    """Recorders in one DDS domain hear the same messages. Each counts once."""

    def __init__(self) -> None:
        self._messages: dict[int, _Bag] = {}
        self._rounds: dict[tuple[str, str, int], _Bag] = {}

    def is_new(self, bag: _Bag, kind: str, record: Record, data: bytes) -> bool:
        if self._messages.setdefault(hash((kind, data)), bag) is not bag:
            return False
        if kind in _ONCE_A_ROUND:
            other = self._rounds.setdefault((kind, record.rsu, record.round), bag)
            if other is not bag:
                cause = f"they disagree on round {record.round} of RSU {record.rsu!r}"
                raise _different_runs(other, bag, cause)
        return True


def _different_runs(one: _Bag, other: _Bag, cause: str) -> UserError:
    return UserError(f"{one.path} and {other.path} are bags of different runs: {cause}")


def _require_same_scenario(one: _Bag, other: _Bag) -> None:
    if one.first_message == other.first_message:
        raise UserError(f"{one.path} and {other.path} are the same bag; give each bag once")
    if section := one.settings.first_difference(other.settings):
        raise _different_runs(one, other, f"their scenarios differ in `{section}`")
    if one.settings.modelled or other.settings.modelled:
        raise _different_runs(one, other, "a simulated run has only one bag")


def _require_same_time(bags: Sequence[_Bag]) -> None:
    """Rounds are numbered by the time of day, so a later run of one scenario has later rounds."""
    timed = sorted((bag for bag in bags if bag.rounds), key=lambda bag: min(bag.rounds))
    for index, bag in enumerate(timed[1:], start=1):
        latest = max(timed[:index], key=lambda earlier: max(earlier.rounds))
        if (gap := min(bag.rounds) - max(latest.rounds)) > 0:
            seconds = gap * bag.settings.period_ns / 1e9
            cause = f"the second one's rounds begin {seconds:g} s after the first one's end"
            raise _different_runs(latest, bag, cause)
