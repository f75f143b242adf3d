# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Cuts each vehicle's way into spans, over which its speeds and its positions can be compared."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, Final

import numpy as np

from cipherlane_traffic.frame import NS_PER_S, Floats
from cipherlane_traffic.traces.samples import (
    Block,
    Flags,
    Ints,
    Samples,
    continued,
    lasts,
    latest,
    lengths,
    shifted,
)
from cipherlane_traffic.traces.step import UNKNOWN_SPEED

_SPAN_M = 60.0  # well beyond the noise of a satellite fix
_LONGEST_MOVE_S = 15.0  # beyond it, the road between two samples may wind
_GROSS = 50.0
_CREEP_MPS = 2.0  # a receiver that stands gives up to this
_GONE_AFTER_NS = 5 * NS_PER_S
_NEVER = np.iinfo(np.int64).max

# The notes on a vehicle's latest sample: the move to it, and where its open span began. Then that
# span's distance by speeds, its path, its wobble and its number of moves.
_MOVE, _START, _TOTALS = slice(0, 2), slice(2, 4), slice(4, 8)
_BY_SPEEDS, _PATH = 4, 5


class Event:
    SURE: Final = 0  # a span has ended that outlasts noise
    UNSURE: Final = 1
    GONE: Final = 2  # a vehicle has had no sample for a while
    SWEPT: Final = 3  # all who are gone have been told


Events = Iterable[tuple[int, str, float]]
"""In time order, each with its vehicle, and a span's distance by speeds over that by positions."""


def is_smooth(path_m: Floats, wobble_m: Floats) -> Flags:
    """`wobble_m` adds up how each move differs from the last. Noise makes it 1.7 of the path."""
    return wobble_m < 0.8 * path_m


class Spans:
    def __init__(self) -> None:
        self._kept: Samples | None = None
        self._swept_ns = -_NEVER

    def take(self, block: Block) -> Events:
        sweeps = [self._swept_ns]
        while block.end_ns > (due_ns := sweeps[-1] + _GONE_AFTER_NS):
            sweeps.append(int(block.steps[block.steps.searchsorted(due_ns, "right")]))
        self._swept_ns = sweeps[-1]
        notes = np.zeros((len(block.samples), _TOTALS.stop))
        notes[:, _MOVE], notes[:, _START] = np.nan, block.samples.state[:, :2]
        ways, places = continued(self._kept, block.samples.noting(notes))
        # By the sweep before, so that a vehicle with rare samples is not taken for gone.
        sweep = np.searchsorted(sweeps[:-1], ways.time_ns + _GONE_AFTER_NS, "right")
        gone_ns = np.array([*sweeps[1:], _NEVER])[sweep]
        return self._events(ways, places, gone_ns, sweeps[1:])

    def finish(self) -> Events:
        if self._kept is None:
            return ()
        rows = np.arange(len(self._kept))
        return self._events(self._kept, rows, np.full_like(rows, _NEVER - 1), [_NEVER - 1])

    def _events(self, ways: Samples, places: Ints, gone_ns: Ints, sweeps: list[int]) -> Events:
        firsts = ways.firsts() | (shifted(gone_ns) < ways.time_ns)
        is_last = lasts(firsts)
        starts, ends, totals, is_full = _cut(ways, firsts)
        ratio, is_sure = _overstatement(totals, ways.state[ends, :2] - ways.notes[starts, _START])

        # A span that is not full ends at a move that it cannot use, or when its vehicle is gone.
        by_sweep = ~is_full & is_last[ends]
        closer = np.where(is_full | by_sweep, ends, ends + 1)
        end_ns = np.where(by_sweep, gone_ns[ends], ways.time_ns[closer])
        is_open = end_ns == _NEVER
        ways.notes[ends[is_open], _START] = ways.notes[starts[is_open], _START]
        ways.notes[ends[is_open], _TOTALS] = totals[is_open]
        self._kept = ways[is_last & (gone_ns == _NEVER)]

        told, gone = ~is_open & ~np.isnan(ratio), np.flatnonzero(is_last & (gone_ns < _NEVER))
        rank = places[closer] + by_sweep * len(ways)
        kind = np.where(is_sure, Event.SURE, Event.UNSURE)
        groups: list[tuple[Any, ...]] = [
            (end_ns[told], rank[told], kind[told], ways.who[ends[told]], ratio[told]),
            (gone_ns[gone], places[gone] + len(ways), Event.GONE, ways.who[gone], 0.0),
            (np.array(sweeps, np.int64), _NEVER, Event.SWEPT, -1, 0.0),
        ]
        columns = zip(*(np.broadcast_arrays(*group) for group in groups), strict=True)
        times, ranks, kinds, who, ratios = map(np.concatenate, columns)
        order = np.lexsort((kinds, ranks, times))
        vehicles = np.array([*ways.ids, ""], object)[who[order]]
        return zip(kinds[order].tolist(), vehicles, ratios[order].tolist(), strict=True)


def _cut(ways: Samples, firsts: Flags) -> tuple[Ints, Ints, Floats, Flags]:
    """Each span's first and last sample, its totals, and whether it has its full length."""
    gains, usable = _gains(ways, firsts)
    reached = gains.cumsum(axis=0)
    by_speeds_m, path_m, notes = reached[:, 0].data, reached[:, 1].data, ways.notes.data
    stops = np.flatnonzero(lasts(~usable) & (gains[:, 3] > 0))
    spans = []
    for first, stop in zip(latest(~usable)[stops].tolist(), stops.tolist(), strict=True):
        start, is_full = first, True
        while is_full and (start < stop or start == first):
            # Rounding must not decide where a span ends.
            full_m = by_speeds_m[start] - notes[start, _BY_SPEEDS] + _SPAN_M - 1e-6
            far_m = path_m[start] - notes[start, _PATH] + 3 * _SPAN_M - 1e-6
            end = bisect_left(by_speeds_m, full_m, start + 1, stop + 1)
            for at in range(bisect_left(path_m, far_m, start + 1, end), end):
                if math.dist(ways.notes[start, _START], ways.state[at, :2]) >= 3 * _SPAN_M:
                    end = at
                    break
            is_full = end <= stop
            spans.append((start, min(end, stop), is_full))
            start = end
    starts, ends, full = np.array(spans, np.int64).reshape(-1, 3).T
    return starts, ends, reached[ends] - reached[starts] + ways.notes[starts, _TOTALS], full > 0


def _gains(ways: Samples, firsts: Flags) -> tuple[Floats, Flags]:
    """What each move adds to a span's totals, and whether it can be used. Notes the moves."""
    before, speed = shifted(ways.state), ways.state[:, 2]
    seconds = (ways.time_ns - shifted(ways.time_ns)) / NS_PER_S
    move = (ways.state - before)[:, :2]
    move[firsts] = ways.notes[firsts, _MOVE]
    ways.notes[:, _MOVE] = move
    metres, wobble_m = lengths(move), np.fmax(lengths(move - shifted(move)), 0)
    by_speeds_m = (before[:, 2] + speed) / 2 * seconds
    # False zeros and jumps are mended later. A standstill or a pause tells nothing.
    unknown = np.minimum(before[:, 2], speed) == UNKNOWN_SPEED
    stands = np.maximum(before[:, 2], speed) < _CREEP_MPS
    is_jump = (metres > _SPAN_M) & (wobble_m > 0.8 * metres)
    is_pause = (seconds > _LONGEST_MOVE_S) & (by_speeds_m < _GROSS * metres)
    usable = ~(firsts | unknown | stands | is_jump | is_pause)
    gains = np.column_stack([by_speeds_m, metres, wobble_m, usable])
    gains[~usable] = ways.notes[~usable, _TOTALS]
    return gains, usable


def _overstatement(totals: Floats, straight: Floats) -> tuple[Floats, Flags]:
    """The distance by speeds over that by positions, or NaN, and whether it outlasts noise."""
    by_speeds_m, path_m, wobble_m, moves = totals.T
    smooth = (moves > 2) & is_smooth(path_m, wobble_m)
    moved = np.where(smooth, path_m, lengths(straight))
    longer = np.maximum(moved, by_speeds_m)
    tells = (np.minimum(moved, by_speeds_m) > 0) & (longer > 1)
    enough = longer >= np.where(smooth, _SPAN_M / 12, _SPAN_M * 0.75)
    return by_speeds_m / np.where(tells, moved, np.nan), enough
