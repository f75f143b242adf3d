# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Turns samples at any times into one frame a period."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice, pairwise, takewhile

import numpy as np

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import MOTION, NS_PER_S, Frame, between, offset_ns, to_ns
from cipherlane_traffic.traces.samples import (
    Block,
    Samples,
    continued,
    join,
    lasts,
    latest,
    shifted,
    stable_order,
)

_AT_ONCE = 65_536  # vehicles in the frames that are worked out together
_MOST_FRAMES = 256


def resample(
    blocks: Iterator[Block],
    rate_hz: float,
    start_s: float | None,
    max_gap_s: float,
    fields: Sequence[str] = (),
) -> Iterator[Frame]:
    """Frames from the first step, or from `start_s` if that is later, up to the last step.

    A vehicle moves linearly between consecutive samples, unless they are more than `max_gap_s`
    apart, it jumped, or a complete step without it lies between them. `fields` keep their value
    until a sample has another. Each frame is sorted by id. A block and `max_gap_s` of the trace
    are in memory. There must be at least one block.
    """
    max_gap_ns = to_ns(max_gap_s)
    first = next(blocks)
    start_ns, end_ns = int(first.steps[0]), first.end_ns
    start_ns = start_ns if start_s is None else max(start_ns, to_ns(start_s))
    legs = _Legs(max_gap_ns, offset_ns(1, rate_hz))
    played = 0

    def frames_until(time_ns: int) -> Iterator[Frame]:
        nonlocal played
        times = (start_ns + offset_ns(index, rate_hz) for index in count(played))
        due = takewhile(lambda now: now <= time_ns, times)
        while some := list(islice(due, legs.frames_at_once)):
            played += len(some)
            yield from legs.frames(some, fields)

    for block in chain([first], blocks):
        end_ns = block.end_ns
        legs.add(block, start_ns + offset_ns(played, rate_hz))
        # A complete step settles every vehicle; otherwise one's next sample may be a gap away.
        yield from frames_until(end_ns - (0 if block.complete else max_gap_ns))
    yield from frames_until(end_ns)
    if not played:
        raise TrafficError(
            f"{start_s} is after the traffic's end at {end_ns / NS_PER_S} s", "traffic.start_s"
        )


class _Legs:
    """A leg is a sample with the way to it. It starts at `since_ns`, and its notes are the state
    of the sample a nanosecond before that. Where no sample leads to it, it is only an instant."""

    def __init__(self, max_gap_ns: int, period_ns: int) -> None:
        self._max_gap_ns = max_gap_ns
        self._remembered_ns = max_gap_ns + period_ns
        self._latest: Samples | None = None
        self._legs: list[Samples] = []
        self.frames_at_once = 1

    def add(self, block: Block, next_frame_ns: int) -> None:
        ways, places = continued(self._latest, block.samples.noting())
        firsts, before_ns = ways.firsts(), shifted(ways.time_ns)
        apart_ns = ways.time_ns - before_ns
        for values in ways.state.T[MOTION:]:
            values[:] = values[
                latest(firsts | (apart_ns > self._remembered_ns) | ~np.isnan(values))
            ]
        self._latest = ways[lasts(firsts) & (ways.time_ns >= block.end_ns - self._remembered_ns)]
        leads = ~firsts & (before_ns >= ways.since_ns) & (apart_ns <= self._max_gap_ns)
        since_ns = np.where(leads, before_ns + 1, ways.time_ns)
        new = replace(ways, since_ns=since_ns, notes=shifted(ways.state))[places >= 0]
        self._legs = [legs for legs in (*self._legs, new) if (legs.time_ns >= next_frame_ns).any()]
        self._legs = self._legs or [new[:0]]
        self.frames_at_once = min(1 + _AT_ONCE // (len(ways.ids) + 1), _MOST_FRAMES)

    def frames(self, times: list[int], fields: Sequence[str]) -> Iterator[Frame]:
        """Every sample that can bear on these times must have been added."""
        nows = np.array(times)
        due = [each[(each.since_ns <= nows[-1]) & (each.time_ns >= nows[0])] for each in self._legs]
        legs = join(list(filter(None, due)) or due)
        leg = legs.by_vehicle()
        first = nows.searchsorted(legs.since_ns[leg])
        covered = nows.searchsorted(legs.time_ns[leg], "right") - first
        frame = np.repeat(first + covered - covered.cumsum(), covered) + np.arange(covered.sum())
        order = stable_order(frame, len(nows))
        legs, frame = legs[np.repeat(leg, covered)[order]], frame[order]
        now, from_ns = nows[frame], legs.since_ns - 1
        share = (now - from_ns) / (legs.time_ns - from_ns)
        rows = between(legs.notes, legs.state, share[:, None])
        np.copyto(rows, legs.state, where=(now == legs.time_ns)[:, None])
        ids = np.array(legs.ids, object)[legs.who].tolist()
        bounds = pairwise(frame.searchsorted(np.arange(len(nows) + 1)).tolist())
        for time_ns, (start, stop) in zip(times, bounds, strict=True):
            yield Frame.of_rows(time_ns, ids[start:stop], rows[start:stop], fields)
