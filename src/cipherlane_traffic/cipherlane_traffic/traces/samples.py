# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A trace's samples as columns, which is how every stage takes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cipherlane_traffic.frame import Floats
from cipherlane_traffic.traces.step import Row

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]

EVER = np.iinfo(np.int64).min
BATCH = 2048
"""How many rows a reader takes at a time. The buffers of later stages are multiples of it."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Parallel arrays, with a row for each sample."""

    ids: list[str]  # sorted; an empty one only shows that a timestep of SUMO's took place
    who: Ints  # places in `ids`
    time_ns: Ints
    since_ns: Ints
    """The vehicle's previous sample leads to this one only if it is no older."""
    state: Floats
    notes: Floats
    """What a stage needs to know of each sample. Readers note its line and its file."""

    @staticmethod
    def of(ids: Sequence[str], who: Ints, time_ns: Ints, state: Floats, lines: Ints) -> "Samples":
        """`ids` may be in any order, and may repeat."""
        names = sorted(dict.fromkeys(ids))
        notes = np.column_stack([lines, np.zeros(len(who))])
        who = _places(ids, dict(zip(names, count())))[who]
        return Samples(names, who, time_ns, np.full(len(who), EVER), state, notes)

    def __len__(self) -> int:
        return len(self.who)

    def __getitem__(self, rows: Ints | Flags | slice) -> "Samples":
        columns: list[Any] = [self.who, self.time_ns, self.since_ns, self.state, self.notes]
        if isinstance(rows, slice):
            return Samples(self.ids, *(column[rows] for column in columns))
        at = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return Samples(self.ids, *(column.take(at, axis=0) for column in columns))

    def vehicle(self, at: int) -> str:
        return self.ids[int(self.who[at])]

    def noting(self, *columns: NDArray[Any]) -> "Samples":
        return replace(self, notes=np.column_stack([np.empty((len(self), 0)), *columns]))

    def compact(self) -> "Samples":
        """Without the ids that have no sample."""
        used = np.bincount(self.who, minlength=len(self.ids)) > 0
        if used.all():
            return self
        ids = list(compress(self.ids, used.tolist()))
        return replace(self, ids=ids, who=used.cumsum()[self.who] - 1)

    def by_vehicle(self) -> Ints:
        """The order that brings each vehicle's samples together, and keeps them as they are."""
        return stable_order(self.who, len(self.ids))

    def firsts(self) -> Flags:
        """Of samples that are by vehicle, those at which another vehicle begins."""
        return np.asarray(self.who != shifted(self.who, -1))


class Block(NamedTuple):
    """One or more whole steps. A step is the samples that share one time, and may have none."""

    steps: Ints  # their times
    samples: Samples  # in time order
    complete: bool  # whether a vehicle that a step does not list is known to be absent
    degrees: bool = False  # whether the file gives x and y as longitude and latitude

    @property
    def end_ns(self) -> int:
        return int(self.steps[-1])


def join(parts: Iterable[Samples]) -> Samples:
    """There must be at least one part."""
    used = [part.compact() for part in parts]
    ids, who = used[0].ids, [part.who for part in used]
    if any(part.ids != ids for part in used):
        ids = sorted(dict.fromkeys(chain.from_iterable(part.ids for part in used)))
        places = dict(zip(ids, count()))
        who = [_places(part.ids, places)[part.who] for part in used]
    columns = zip(*((p.time_ns, p.since_ns, p.state, p.notes) for p in used), strict=True)
    return Samples(ids, np.concatenate(who), *map(np.concatenate, columns))


def continued(kept: Samples | None, samples: Samples) -> tuple[Samples, Ints]:
    """Both by vehicle, and the place of each in `samples`, which is negative for the kept."""
    both = join([kept, samples]) if kept else samples
    order = both.by_vehicle()
    return both[order], order - (len(both) - len(samples))


def from_rows(rows: Iterable[Row]) -> Iterator[Samples]:
    rest = iter(rows)
    while batch := list(islice(rest, BATCH)):
        times, lines, vehicles, states = zip(*batch, strict=True)
        yield Samples.of(*distinct(vehicles), np.array(times), np.array(states), np.array(lines))


def distinct(texts: Iterable[str]) -> tuple[list[str], Ints]:
    """Each text once, as they first come, and the place of every text among those."""
    places: defaultdict[str, int] = defaultdict(count().__next__)
    which = np.fromiter(map(places.__getitem__, texts), np.int64)
    return list(places), which


def stable_order(numbers: Ints, limit: int) -> Ints:
    """Of numbers from 0 to `limit`. Numpy sorts short integers in linear time."""
    return np.argsort(numbers.astype(np.min_scalar_type(limit)), kind="stable")


def shifted(column: NDArray[Any], first: Any = 0) -> NDArray[Any]:
    """For each row, the value of the row before."""
    before = np.empty_like(column)
    before[:1], before[1:] = first, column[:-1]
    return before


def lasts(firsts: Flags) -> Flags:
    """The rows at which the stretches end that begin at `firsts`."""
    return np.roll(firsts, -1)


def latest(flags: Flags) -> Ints:
    """For each row, the last row up to it that has the flag."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))


def lengths(moves: Floats) -> Floats:
    return np.asarray(np.sqrt(moves[:, 0] ** 2 + moves[:, 1] ** 2))


def _places(ids: Sequence[str], places: dict[str, int]) -> Ints:
    return np.fromiter(map(places.__getitem__, ids), np.int64, len(ids))
