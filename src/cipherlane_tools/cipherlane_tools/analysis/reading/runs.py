# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads runs, each from one bag or from one bag of each machine."""

import heapq
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice, repeat
from pathlib import Path
from threading import Event

from cipherlane_records import TOPICS, decode
from cipherlane_tools.analysis.reading.bags import Decode, Entry, RunBag
from cipherlane_tools.analysis.reading.clocks import Clocks
from cipherlane_tools.analysis.reading.gathering import Chunk, Gathering, LateError
from cipherlane_tools.analysis.reading.grouping import group_by_run
from cipherlane_tools.analysis.reading.records import LAST_ROUND, Record
from cipherlane_tools.analysis.reading.rounds import Round
from cipherlane_tools.analysis.reading.run import Role, Run
from cipherlane_tools.errors import UserError
from cipherlane_traffic.progress import Watcher, unwatched

# Not RoundMetrics: that is the recorder's own analysis, which is made anew from these.
_UNREAD = ("RunInfo", "RoundMetrics", "ClockReading", "TrafficFields")
_READ = [kind for kind in TOPICS if kind not in _UNREAD]
_STAMPED = ("ZoneResults", "RsuRound", "ClockReading")
_STAMPS_COMPARED = 50
_BYTES_A_STEP = 2**22

_WORK = "Reading the bag"


def read_run(paths: Sequence[Path]) -> Run:
    """Raises UserError unless the paths are Cipherlane bags of one run."""
    with ExitStack() as stack:
        groups, difference = group_by_run(_open(paths, stack))
        if difference:
            raise UserError(difference)
        return _read(groups[0])


def read_runs(paths: Sequence[Path], watch: Watcher = unwatched) -> Iterator[tuple[Run, int]]:
    """Each run among the bags, with the number of runs. Any UserError comes before the first."""
    with ExitStack() as stack:
        groups, _ = group_by_run(_open(paths, stack))
        for group in groups:
            yield _read(group, watch), len(groups)


def follow_run(path: Path, closed: Event, watch: Watcher) -> Run:
    """Like `read_run`, but it begins while the bag is being written, which ends with `closed`."""
    with ExitStack() as stack:
        return _read([RunBag(path, stack, closed)], watch)


def read_records(run: Run, kind: str) -> Iterator[Record]:
    """Goes back to a run's bags for a type of which `Run` keeps only a part."""
    return (entry.record for entry in read_entries(run, [kind]))


def read_rounds(run: Run, kinds: Collection[str]) -> dict[str, list[Round]]:
    """Each RSU's rounds in order, with all their records of these types."""
    chunks: list[Chunk] = []
    gathering = Gathering(run.scenario, chunks.append, patience=LAST_ROUND + 1)
    for kind, _, _, record in read_entries(run, kinds):
        with suppress(ValueError):  # `run.missing` has named it
            gathering.add(kind, record, 0)
    gathering.hand_on()
    return {rsu: [each[rsu] for each in chunks[-1].values() if rsu in each] for rsu in run.rsus}


def read_entries(run: Run, kinds: Collection[str]) -> Iterator[Entry]:
    """Each once, however many of the run's bags have it."""
    with ExitStack() as stack:
        entries = _entries(_open(run.paths, stack), kinds)
        yield from (entry for _, entry, is_new in entries if is_new)


def _open(paths: Sequence[Path], stack: ExitStack) -> list[RunBag]:
    if not paths:
        raise UserError("no bag was given")
    return [RunBag(path, stack) for path in paths]


def _entries(
    bags: Sequence[RunBag],
    kinds: Collection[str],
    decode: Decode = decode,
    lead_ns: Mapping[RunBag, int] | None = None,
) -> Iterator[tuple[RunBag, Entry, bool]]:
    """Bag after bag, or by time if the leads of their clocks are given.

    Recorders in one DDS domain hear the same messages. Each is new only in its first bag.
    """
    holders: dict[int, RunBag] = {}
    streams = [zip(repeat(bag), bag.entries(kinds, decode)) for bag in bags]
    merged = (
        heapq.merge(*streams, key=lambda each: each[1].time_ns - lead_ns[each[0]])
        if lead_ns and len(bags) > 1
        else chain(*streams)
    )
    for bag, entry in merged:
        is_new = len(bags) == 1 or holders.setdefault(hash((entry.kind, entry.cdr)), bag) is bag
        yield bag, entry, is_new


def _read(bags: Sequence[RunBag], watch: Watcher = unwatched) -> Run:
    info = min((bag.info for bag in bags), key=lambda each: each.inferred)
    # All stations of a simulation have one clock.
    clocks = Clocks(info, [] if info.modelled else _clock_readings(bags))
    patience = 0
    while True:
        run = Run(info, [bag.path.absolute() for bag in bags], clocks, patience)
        try:
            _fill(run, bags, watch)
        except LateError as error:
            patience = error.patience
        else:
            return run


def _fill(run: Run, bags: Sequence[RunBag], watch: Watcher) -> None:
    kinds = [kind for kind in _READ if not (run.info.inferred and TOPICS[kind].truth)]
    lead_ns = {bag: _lead_ns(bag, run.clocks) if run.clocks.differ else 0 for bag in bags}
    end_ns = {bag: bag.first_message[1] - lead_ns[bag] if bag.first_message else 0 for bag in bags}
    heard: set[tuple[RunBag, Role]] = set()
    read = told = 0
    for bag, entry, is_new in _entries(bags, kinds, run.names.decode, lead_ns):
        kind, time_ns, cdr, record = entry
        end_ns[bag] = max(end_ns[bag], time_ns - lead_ns[bag])
        if kind == "RoleStatus":
            heard.add((bag, (record.role, record.name)))
        elif kind == "RsuRound":
            heard.add((bag, ("rsu", record.rsu)))
        elif kind in ("ZoneResults", "SumTruth"):
            heard.add((bag, run.key_holder_of(record.rsu)))
        try:
            if is_new or kind in ("RoleStatus", "RunEnd"):  # two bags may well say the same
                run.add(entry, time_ns - lead_ns[bag], bag.path)
        except ValueError as error:
            bag.leave_out(kind, time_ns, str(error))
        if (read := read + len(cdr)) >= told + _BYTES_A_STEP:
            told, size = read, sum(bag.size for bag in bags)
            watch(_WORK, read / size if read < size else math.nan)  # A bag may be compressed.
    run.finish()
    watch(_WORK, 1)
    run.holds_tracks = any(bag.holds_tracks() for bag in bags)
    for bag, role in heard:
        run.recorded_until_ns[role] = max(end_ns[bag], run.recorded_until_ns.get(role, 0))
    for bag in bags:
        run.missing += [f"{bag.path}: {each}" if len(bags) > 1 else each for each in bag.missing]


def _clock_readings(bags: Sequence[RunBag]) -> list[list[Record]]:
    by_bag: dict[RunBag, list[Record]] = {bag: [] for bag in bags}
    for bag, entry, is_new in _entries(bags, ["ClockReading"]):
        if is_new:
            by_bag[bag].append(entry.record)
    return list(by_bag.values())


def _lead_ns(bag: RunBag, clocks: Clocks) -> int:
    """The recorder's clock minus the TMC's, by the records that say when they were made.

    Under DDS these come from any machine, so nothing else tells whose clock a recorder has.
    """
    leads = []
    for kind, time_ns, _, record in islice(bag.entries(_STAMPED), _STAMPS_COMPARED):
        if kind == "ZoneResults":
            made_ns = record.decrypted_ns
        elif kind == "RsuRound":
            made_ns = clocks.rsu_to_tmc(record.rsu, record.closed_ns)
        elif record.backhaul:
            made_ns = record.remote_ns
        else:
            made_ns = clocks.rsu_to_tmc(record.rsu, record.remote_ns)
        leads.append(time_ns - made_ns)
    return min(leads, default=0)
