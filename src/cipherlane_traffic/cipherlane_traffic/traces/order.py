# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Groups samples that are in time order into blocks of whole steps."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cipherlane_traffic.errors import TrafficError, quote, warn_once
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.samples import BATCH, EVER, Block, Ints, Samples, join, shifted
from cipherlane_traffic.traces.step import check_follows, fault

_BLOCK = 6 * BATCH  # samples, at least, over which the cost of a call to numpy is spread
_REMEMBERED_IDS = 5000
_REMEMBERED_S = 600
_SUSPECT_PAUSE_S = 3600


def whole_steps(batches: Iterable[Samples]) -> Iterator[Samples]:
    """The same samples, cut only where their time changes."""
    parts: list[Samples] = []
    size = 0
    for batch in filter(None, batches):
        changes = np.flatnonzero(batch.time_ns != batch.time_ns[-1])
        whole = int(changes[-1]) + 1 if len(changes) else 0
        is_cut = whole or (parts and parts[-1].time_ns[-1] != batch.time_ns[0])
        if is_cut and size + whole >= _BLOCK:
            yield join([*parts, batch[:whole]])
            parts, size = [batch[whole:]], len(batch) - whole
        else:
            parts.append(batch)
            size += len(batch)
    if parts:
        yield join(parts)


def group_samples(
    batches: Iterable[Samples], names: Sequence[str], from_sumo: bool, degrees: bool
) -> Iterator[Block]:
    """`names` are those of the samples' files."""
    checks = _Checks(names)
    previous_ns = None
    for given in whole_steps(batches):
        first_ns = given.time_ns[0] if previous_ns is None else previous_ns
        checks.pauses(given, shifted(given.time_ns, first_ns))
        samples = checks.without_repeats(given, from_sumo)
        steps = np.unique(samples.time_ns)
        if from_sumo:
            before_ns = shifted(steps, EVER if previous_ns is None else previous_ns)
            samples = replace(samples, since_ns=before_ns[steps.searchsorted(samples.time_ns)])
        else:
            checks.spellings(samples)
        if not samples.ids[0]:
            samples = samples[samples.who > 0].compact()
        previous_ns = steps[-1]
        yield Block(steps, samples.noting(), from_sumo, degrees)


class _Mention(NamedTuple):
    vehicle: str
    line: int
    file: int

    @staticmethod
    def at(samples: Samples, row: int) -> "_Mention":
        return _Mention(samples.vehicle(row), *map(int, samples.notes[row].tolist()))


class _Checks:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._paused = False
        self._known: set[str] = set()
        self._first: dict[str, _Mention] = {}
        self._forget_at_ns = -math.inf

    def pauses(self, samples: Samples, before_ns: Ints) -> None:
        times = samples.time_ns
        odd = (times < before_ns) | (times > before_ns + _SUSPECT_PAUSE_S * NS_PER_S)
        for at in np.flatnonzero(odd).tolist():
            here, previous_ns, time_ns = _Mention.at(samples, at), before_ns[at], times[at]
            try:
                check_follows(int(previous_ns), int(time_ns))
            except ValueError as error:
                raise self._fault(here, error) from None
            if not self._paused:
                self._paused = True
                warn_once(
                    f"{self._names[here.file]}, line {here.line}: time {int(time_ns) / NS_PER_S} "
                    f"is the first after {int(previous_ns) / NS_PER_S}, and the pause is played; "
                    "is a time mistyped, or do times of day pass midnight without a date?"
                )

    def without_repeats(self, samples: Samples, from_sumo: bool) -> Samples:
        """Refuses two samples of one vehicle at one time, unless they are the same."""
        order = samples.by_vehicle()
        again = (np.diff(samples.who[order]) == 0) & (np.diff(samples.time_ns[order]) == 0)
        if not again.any():
            return samples
        earlier, later = order[:-1][again], order[1:][again]
        one, other = samples.state[earlier], samples.state[later]
        differs = ((one != other) & ~(np.isnan(one) & np.isnan(other))).any(axis=1)
        if differs.any():
            at = later[differs].min()
            first, here = _Mention.at(samples, earlier[later == at][0]), _Mention.at(samples, at)
            if from_sumo:
                twice = f"vehicle {quote(here.vehicle)} is twice in a timestep"
                raise self._fault(here, f"{twice}, with other values in line {first.line}")
            remedy = (
                "if these are two vehicles, name the column of their ids with the key columns"
                if first.file == here.file
                else "to play separate recordings together, make traffic a list of them"
            )
            raise self._fault(
                here,
                f"vehicle {quote(here.vehicle)} has other values for time "
                f"{int(samples.time_ns[at]) / NS_PER_S} in {self._place(first, here)}; {remedy}",
            )
        return samples[np.delete(np.arange(len(samples)), later)]

    def spellings(self, samples: Samples) -> None:
        """Refuses ids such as "Red" and "red", which would turn one mistyped vehicle into two."""
        while samples:
            time_ns = int(samples.time_ns[0])
            if len(self._known) > _REMEMBERED_IDS + len(samples) or time_ns >= self._forget_at_ns:
                self._forget_at_ns = time_ns + _REMEMBERED_S * NS_PER_S
                self._known.clear()
                self._first.clear()
            until = int(samples.time_ns.searchsorted(int(self._forget_at_ns)))
            self._meet(samples[:until].compact())
            samples = samples[until:]

    def _meet(self, samples: Samples) -> None:
        is_new = np.array([vehicle not in self._known for vehicle in samples.ids])
        self._known.update(samples.ids)
        rows = np.flatnonzero(is_new[samples.who])
        for at in np.sort(rows[np.unique(samples.who[rows], return_index=True)[1]]).tolist():
            here = _Mention.at(samples, at)
            folded = unicodedata.normalize("NFKC", here.vehicle).casefold().rstrip(".")
            if (first := self._first.setdefault(folded, here)) is here:
                continue
            # Two that are there at one time are surely two.
            if first.vehicle not in samples[samples.time_ns == samples.time_ns[at]].compact().ids:
                raise self._fault(
                    here,
                    f"id {quote(here.vehicle)} looks like {quote(first.vehicle)} in "
                    f"{self._place(first, here)}; "
                    "spell one vehicle one way, or give two vehicles clearly different ids",
                )

    def _fault(self, here: _Mention, cause: object) -> TrafficError:
        return fault(self._names[here.file], here.line, cause)

    def _place(self, other: _Mention, here: _Mention) -> str:
        file = "" if other.file == here.file else f" of {self._names[other.file]}"
        return f"line {other.line}{file}"
