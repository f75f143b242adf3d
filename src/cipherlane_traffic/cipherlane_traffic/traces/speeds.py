# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out the speeds that a trace does not give, or gives as zero while the vehicle moves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from cipherlane_traffic.errors import warn_once
from cipherlane_traffic.frame import NS_PER_S, Floats, to_ns
from cipherlane_traffic.traces.samples import Block, Flags, Ints, join, lengths, shifted
from cipherlane_traffic.traces.spans import is_smooth
from cipherlane_traffic.traces.step import UNKNOWN_SPEED

_AROUND_NS = 2 * NS_PER_S  # the stretch on either side that tells movement from noise
_AROUND_SAMPLES = 3
_MOVING_MPS = 0.5
_BEYOND_NOISE_M = 20.0


def fill_speeds(
    blocks: Iterable[Block], name: str, longest_gap_s: float, believe_zeros: bool = False
) -> Iterator[Block]:
    """A sample with no speed, and no other within `longest_gap_s`, is left out."""
    gap_ns = to_ns(longest_gap_s)
    ahead_ns = max(gap_ns, _AROUND_NS)

    def settle(blocks: list[Block], start: int, stop: int) -> Iterator[Block]:
        ways = None
        for index, block in enumerate(blocks[start:stop], start):
            given = block.samples.state[:, 2]
            doubted = given == UNKNOWN_SPEED
            if not (believe_zeros or block.complete):
                doubted |= given == 0
            if doubted.any():
                ways = ways or _Ways(blocks, gap_ns, ahead_ns)
                rows = np.flatnonzero(doubted)
                yield _settle(block, rows, *ways.speeds(index, rows), name)
            else:
                yield block

    window: list[Block] = []
    done = 0  # of its blocks
    settled: Iterator[Block] = iter(())
    for block in blocks:
        window.append(block)
        # Several blocks are settled together, as they share the work on those around them.
        if block.end_ns - window[done].end_ns > 2 * ahead_ns:
            yield from settled
            ready = sum(block.end_ns - each.end_ns > ahead_ns for each in window)
            settled = settle(window, done, ready)
            old = sum(window[ready - 1].end_ns - each.end_ns > 2 * ahead_ns for each in window)
            window, done = window[old:], ready - old
        yield from islice(settled, 1)  # one for each that is read, so that no frame waits long
    yield from settled
    yield from settle(window, done, len(window))


def _settle(block: Block, rows: Ints, speeds: Floats, surely_moves: Flags, name: str) -> Block:
    state = block.samples.state.copy()  # the samples around these go by the speeds that were given
    unknown = state[rows, 2] == UNKNOWN_SPEED
    state[rows, 2] = np.where(unknown | surely_moves, speeds, 0.0)
    if (surely_moves & ~unknown).any():
        warn_once(f"{name}: speeds of 0 while a vehicle moves are taken from its positions")
    if (alone := np.isnan(state[:, 2])).any():
        warn_once(f"{name}: samples with no speed, and no other within max_gap_s, are left out")
    return block._replace(samples=replace(block.samples, state=state)[~alone])


class _Ways:
    """The samples of some blocks by vehicle. A way ends at a gap or a jump."""

    def __init__(self, blocks: Sequence[Block], gap_ns: int, ahead_ns: int) -> None:
        samples = join(block.samples for block in blocks)
        order = samples.by_vehicle()
        ways = samples[order]
        self._rows = np.empty_like(order)
        self._rows[order] = np.arange(len(order))
        self._offsets = np.cumsum([0, *(len(block.samples) for block in blocks)])
        self._steps = np.concatenate([block.steps for block in blocks])
        self._ahead_ns, self._time_ns, self._state = ahead_ns, ways.time_ns, ways.state
        is_far = ways.time_ns - shifted(ways.time_ns) > gap_ns
        firsts = ways.firsts() | is_far | (ways.since_ns == ways.time_ns)
        self._way = firsts.cumsum() * (len(self._steps) + 2)
        self._clock = self._way + self._steps.searchsorted(ways.time_ns)  # rises through all ways
        move = np.where(firsts[:, None], 0.0, ways.state[:, :2] - shifted(ways.state[:, :2]))
        self._move_m = lengths(move)
        self._path_m = self._move_m.cumsum()
        self._wobble_m = lengths(move - shifted(move)).cumsum()

    def speeds(self, block: int, rows: Ints) -> tuple[Floats, Flags]:
        """The mean over the moves to and from each sample, or under noise over a longer stretch.

        It is NaN for a sample that is alone. The flags tell where the vehicle surely moves.
        """
        at = self._rows[self._offsets[block] + rows]
        now, steps = self._time_ns[at], self._steps

        def first_from(step: Ints) -> Ints:
            return np.asarray(self._clock.searchsorted(self._way[at] + step))

        low = first_from(steps.searchsorted(now - 2 * self._ahead_ns))
        high = first_from(steps.searchsorted(now + self._ahead_ns, "right") + 1) - 1
        first = np.minimum(first_from(steps.searchsorted(now - _AROUND_NS)), at - _AROUND_SAMPLES)
        last = first_from(steps.searchsorted(now + _AROUND_NS, "right")) - 1
        last = np.maximum(last, at + _AROUND_SAMPLES)
        # At an end of the way, the stretch reaches further to the other side.
        first = np.maximum(np.minimum(first, high - 2 * _AROUND_SAMPLES), low)
        last = np.minimum(np.maximum(last, low + 2 * _AROUND_SAMPLES), high)
        straight_m = lengths(self._state[last] - self._state[first])
        path_m = self._path_m[last] - self._path_m[first]
        wobble_m = self._wobble_m[last] - self._wobble_m[np.minimum(first + 1, last)]
        noisy = (last - first > 3) & (wobble_m > 0) & ~is_smooth(path_m, wobble_m)
        before, after = np.maximum(at - 1, low), np.minimum(at + 1, high)
        near_m = self._move_m[at] * (before < at) + self._move_m[after] * (after > at)
        speed = np.where(
            noisy, self._pace(straight_m, first, last), self._pace(near_m, before, after)
        )
        is_straight = ~noisy & (last - first > 2) & (straight_m > 0.8 * path_m)
        is_sure = is_straight | (straight_m > _BEYOND_NOISE_M)
        # One that stops or starts here moves no faster than the speeds next to this one explain.
        share = np.where(after - before == 2, 0.75, 1.1)
        for one, other in ((before, at), (at, after)):
            given = np.maximum(self._state[one, 2], self._state[other, 2]).clip(0)
            pace = self._pace(self._move_m[other], one, other)
            is_sure &= (one == other) | (pace > share * given + _MOVING_MPS)
        return speed, is_sure

    def _pace(self, metres: Floats, start: Ints, end: Ints) -> Floats:
        span_ns = np.where(end > start, self._time_ns[end] - self._time_ns[start], np.nan)
        return np.asarray(metres * NS_PER_S / span_ns)
