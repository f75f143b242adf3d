# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Mends positions that no vehicle drove: jumps, stray fixes, and a fix that is repeated."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

import numpy as np

from cipherlane_traffic.errors import FileError, quote
from cipherlane_traffic.frame import NS_PER_S, to_ns
from cipherlane_traffic.traces.samples import (
    Block,
    Samples,
    continued,
    lasts,
    latest,
    lengths,
    shifted,
)
from cipherlane_traffic.traces.step import UNKNOWN_SPEED, State, tell_skipped
from cipherlane_traffic.traces.units import AS_IS

_NOISE_M = 40.0
_FASTEST_MPS = 100.0
_HARDEST_MPS2 = 10.0
_LANE_CHANGE_MPS = 4.0
_MOST_JUMPS = 5  # of a vehicle for which they are more than a quarter of the samples
_AFTERMATH = 2  # so many ordinary moves on, nothing is left of an odd one but the count of jumps


class _Sample(NamedTuple):
    number: int  # in the trace
    time_ns: int
    state: State
    complete: bool

    def seconds_to(self, other: "_Sample") -> float:
        return (other.time_ns - self.time_ns) / NS_PER_S

    def metres_to(self, other: "_Sample") -> float:
        return math.dist(self.state[:2], other.state[:2])


@dataclass(slots=True)
class _Track:
    fix: _Sample  # the first sample at the present position
    repeats: list[_Sample] = field(default_factory=list)
    pace_mps: float | None = None  # of the move that led here
    jumped_from: _Sample | None = None
    held_from: _Sample | None = None  # the fix before this one, if that was repeated
    first_hold: list[_Sample] = field(default_factory=list)
    jumps: int = 0

    @property
    def last(self) -> _Sample:
        return self.repeats[-1] if self.repeats else self.fix


class _Mender:
    """Follows a vehicle from sample to sample, around each move that is not an ordinary one."""

    def __init__(self, name: str, longest_gap_s: float) -> None:
        self.strays = 0
        self._name = name
        self._gap_s = longest_gap_s
        self._tracks: dict[str, _Track] = {}
        self._kept: Samples | None = None
        self._taken = self._mended = 0
        # What is to be done to samples, by their numbers:
        self._places: dict[int, tuple[float, float]] = {}
        self._jumped: set[int] = set()
        self._left_out: set[int] = set()

    def take(self, block: Block) -> None:
        """Notes each sample's number, count in its track, pace, and moves since an odd one."""
        notes = np.tile([0, 1, np.nan, _AFTERMATH + 1], (len(block.samples), 1))
        notes[:, 0] = self._taken + np.arange(len(notes))
        self._taken += len(notes)
        ways, places = continued(self._kept, block.samples.noting(notes))
        _note_moves(ways, self._gap_s)
        at = np.flatnonzero((ways.notes[:, 3] <= _AFTERMATH) & (places >= 0))
        at = at[places[at].argsort()]
        was_calm = ways.notes[at - 1, 3] > _AFTERMATH
        befores = _each(ways[at[was_calm] - 1], block)
        rows = zip(was_calm.tolist(), _each(ways[at], block), strict=True)
        for is_first, (vehicle, sample, counted, _) in rows:
            if is_first:
                _, before, _, pace_mps = next(befores)
                jumps = self._tracks[vehicle].jumps if vehicle in self._tracks else 0
                pace = None if math.isnan(pace_mps) else pace_mps
                self._tracks[vehicle] = _Track(before, pace_mps=pace, jumps=jumps)
            self._follow(vehicle, sample, counted)
        is_recent = ways.time_ns >= block.end_ns - to_ns(self._gap_s)
        self._kept = ways[lasts(ways.firsts()) & is_recent].compact()
        self.finish_all_but(self._kept.ids)

    def finish_all_but(self, vehicles: Iterable[str]) -> None:
        for vehicle in self._tracks.keys() - vehicles:
            self._finish(self._tracks.pop(vehicle))

    def mend(self, block: Block) -> Block:
        """Takes the blocks again, in their order."""
        samples, first = block.samples, self._mended
        self._mended += len(samples)
        numbers = range(first, self._mended)
        for number in [each for each in self._places if each < self._mended]:
            place = self._places.pop(number)
            if number in numbers:
                samples.state[number - first, :2] = place
        jumped = [number - first for number in self._jumped if number in numbers]
        samples.since_ns[jumped] = samples.time_ns[jumped]
        if strays := [number - first for number in self._left_out if number in numbers]:
            samples = samples[np.delete(np.arange(len(samples)), strays)]
        self._jumped = {number for number in self._jumped if number >= self._mended}
        self._left_out = {number for number in self._left_out if number >= self._mended}
        return block._replace(samples=samples)

    def _follow(self, vehicle: str, sample: _Sample, counted: float) -> None:
        track = self._tracks.get(vehicle)
        if track is None or track.last.seconds_to(sample) > self._gap_s:
            if track:
                self._finish(track)
            self._tracks[vehicle] = _Track(sample)
            return
        if _is_placeholder(sample) and not _can_drive(track.last, sample, track.pace_mps):
            self._leave_out([sample])
            return
        if sample.state[:2] != track.fix.state[:2]:
            self._move(vehicle, track, sample, counted)
        elif track.fix.seconds_to(sample) < self._gap_s:
            track.repeats.append(sample)
        else:  # it stands
            track.fix, track.repeats, track.held_from = sample, [], None
            track.pace_mps, track.jumped_from = 0.0, None

    def _move(self, vehicle: str, track: _Track, sample: _Sample, counted: float) -> None:
        held = _is_held(track, sample)
        start = track.fix if held else track.last
        origin, track.jumped_from = track.jumped_from, None
        # A mesoscopic SUMO keeps a moving vehicle at the start of its segment, and then leaps.
        leaps = sample.complete and track.repeats and track.last.state[2] > 0
        if not leaps and not _can_drive(start, sample, track.pace_mps):
            self._count_jump(vehicle, track, sample, counted)
            self._jump(track, sample, origin)
        else:
            if held:
                self._spread(track.repeats, start, sample)
                # The log may have begun part of the way through its first fix.
                first = track.first_hold
                if first and first[0].seconds_to(start) < start.seconds_to(sample):
                    self._spread(first, start, sample)
            track.first_hold = [start, *track.repeats] if held and track.pace_mps is None else []
            track.held_from = start if held else None
            track.pace_mps = start.metres_to(sample) / start.seconds_to(sample)
        track.fix, track.repeats = sample, []

    def _count_jump(self, vehicle: str, track: _Track, sample: _Sample, counted: float) -> None:
        track.jumps += 1
        if track.jumps > max(_MOST_JUMPS, counted / 4) and not sample.complete:
            raise FileError(
                f"{self._name}: vehicle {quote(vehicle)} keeps jumping, as by "
                f"{track.last.metres_to(sample):.0f} m at {sample.time_ns / NS_PER_S} s; "
                "if two vehicles share this id, name the column that tells them apart with the "
                f"key columns; else check the key units; {AS_IS}"
            )

    def _jump(self, track: _Track, sample: _Sample, origin: _Sample | None) -> None:
        track.held_from, track.first_hold = None, []
        is_stray = origin and not track.repeats and _can_drive(origin, sample, track.pace_mps)
        if (is_stray and not sample.complete) or (
            _is_placeholder(track.fix) and not track.pace_mps
        ):
            self._leave_out([track.fix, *track.repeats])
        else:
            self._jumped.add(sample.number)
            track.jumped_from = track.last

    def _leave_out(self, samples: Sequence[_Sample]) -> None:
        self._left_out.update(sample.number for sample in samples)
        self.strays += len(samples)

    def _spread(self, samples: Sequence[_Sample], start: _Sample, end: _Sample) -> None:
        """Puts the samples where their times are on the line through two fixes."""
        (x0, y0, *_), (x1, y1, *_) = start.state, end.state
        for sample in samples:
            share = start.seconds_to(sample) / start.seconds_to(end)
            self._places[sample.number] = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share

    def _finish(self, track: _Track) -> None:
        """The log may end part of the way through its last fix."""
        before = track.held_from
        if before and track.fix.seconds_to(track.last) < before.seconds_to(track.fix):
            self._spread(track.repeats, before, track.fix)


def _note_moves(ways: Samples, gap_s: float) -> None:
    """An ordinary move leads elsewhere, and no further than `_can_drive` allows at any pace."""
    firsts, before, rows = ways.firsts(), shifted(ways.state), np.arange(len(ways))
    seconds = (ways.time_ns - shifted(ways.time_ns)) / NS_PER_S
    metres, (x, y, speed) = lengths(ways.state - before), ways.state.T[:3]
    reach_m = _NOISE_M + np.maximum(speed, before[:, 2]).clip(0) * seconds
    is_placeholder = (x == y) & ((x == 0) | (x == -1))
    is_new = firsts | (seconds > gap_s)
    odd = is_new | (metres == 0) | (metres > reach_m) | is_placeholder | shifted(is_placeholder)
    _, counted, pace_mps, calm = ways.notes.T
    np.divide(metres, seconds, out=pace_mps, where=~is_new)
    calm[odd & ~firsts] = 0
    for column, restarts in ((counted, is_new), (calm, odd)):
        start = latest(restarts)
        column[:] = column[start] + rows - start


def _each(ways: Samples, block: Block) -> Iterator[tuple[str, _Sample, float, float]]:
    numbers, *notes = ways.notes.T[:3].tolist()
    states = zip(*ways.state.T[:3].tolist(), strict=True)
    columns = map(int, numbers), ways.time_ns.tolist(), states, repeat(block.complete)
    vehicles = map(ways.ids.__getitem__, ways.who.tolist())
    return zip(vehicles, map(_Sample, *columns), *notes, strict=True)


def _is_placeholder(sample: _Sample) -> bool:
    """Where it is a jump away from the vehicle's other samples."""
    return sample.state[:2] in ((0, 0), (-1, -1)) and not sample.complete


def _can_drive(start: _Sample, end: _Sample, pace_mps: float | None) -> bool:
    seconds, speed = start.seconds_to(end), max(start.state[2], end.state[2])
    if speed <= 0 and (pace_mps is None or speed == UNKNOWN_SPEED):
        speed = _FASTEST_MPS / 2  # nothing tells it
    speed = 1.5 * max(speed, pace_mps or 0) + _HARDEST_MPS2 * seconds / 4
    return start.metres_to(end) <= _NOISE_M + speed * seconds


def _is_held(track: _Track, sample: _Sample) -> bool:
    """Whether the position was repeated while the vehicle moved on."""
    if not track.repeats or sample.complete:
        return False
    # A simulator may move a standing car to the next lane at once.
    is_slow = track.fix.metres_to(sample) < _LANE_CHANGE_MPS * track.fix.seconds_to(sample)
    if is_slow and track.last.state[2] == 0:
        return False
    seconds = track.last.seconds_to(sample)
    is_sudden = track.last.metres_to(sample) > _HARDEST_MPS2 * seconds**2
    return is_sudden and (seconds < 1 or track.last.state[2] > 1)


def mend_moves(blocks: Iterable[Block], name: str, longest_gap_s: float) -> Iterator[Block]:
    """Twice `longest_gap_s` of the trace is in memory."""
    mender, gap_ns = _Mender(name, longest_gap_s), to_ns(longest_gap_s)
    waiting: deque[Block] = deque()
    for block in blocks:
        mender.take(block)
        waiting.append(block)
        while block.end_ns - waiting[0].end_ns > 2 * gap_ns:
            yield mender.mend(waiting.popleft())
    mender.finish_all_but(())
    tell_skipped(name, mender.strays, "lie far off their vehicle's way")
    yield from map(mender.mend, waiting)
