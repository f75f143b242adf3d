# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out the speeds that a trace does not give."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cipherlane_traffic.frame import NS_PER_S, to_ns
from cipherlane_traffic.traces.step import MAX_SPEED_MPS, UNKNOWN_SPEED, State, Step, warn_once


@dataclass(slots=True)
class _Sample:
    """With the way to it from its vehicle's previous sample, and on to the next."""

    time_ns: int
    state: State
    metres: float = 0.0
    seconds: float = 0.0


def fill_speeds(steps: Iterable[Step], name: str, longest_gap_s: float) -> Iterator[Step]:
    """An unknown speed becomes the mean over the moves to and from that sample.

    A sample with neither move within `longest_gap_s` is left out. At most that much is in memory.
    """
    gap_ns = to_ns(longest_gap_s)
    latest: dict[str, _Sample] = {}
    waiting: deque[tuple[Step, dict[str, _Sample]]] = deque()
    swept_ns = None
    for step in steps:
        if swept_ns is None or step.time_ns - swept_ns > gap_ns:
            swept_ns = step.time_ns
            latest = {v: s for v, s in latest.items() if swept_ns - s.time_ns <= gap_ns}
        unknown = {}
        for vehicle, state in step.vehicles.items():
            before = latest.get(vehicle)
            latest[vehicle] = sample = _Sample(step.time_ns, state)
            if state[2] == UNKNOWN_SPEED:
                unknown[vehicle] = sample
            if (
                before
                and UNKNOWN_SPEED in (state[2], before.state[2])
                and step.time_ns - before.time_ns <= gap_ns
            ):
                _join(before, sample, name)
        waiting.append((step, unknown))
        while waiting and (not waiting[0][1] or step.time_ns - waiting[0][0].time_ns >= gap_ns):
            yield _settle(*waiting.popleft(), name)
    for step, unknown in waiting:
        yield _settle(step, unknown, name)


def _join(before: _Sample, after: _Sample, name: str) -> None:
    metres = math.dist(before.state[:2], after.state[:2])
    seconds = (after.time_ns - before.time_ns) / NS_PER_S
    if metres > MAX_SPEED_MPS * seconds:
        warn_once(
            f"{name}: a vehicle jumps at over {MAX_SPEED_MPS:g} m/s, which counts for no speed"
        )
        return
    for sample in (before, after):
        sample.metres += metres
        sample.seconds += seconds


def _settle(step: Step, unknown: dict[str, _Sample], name: str) -> Step:
    for vehicle, sample in unknown.items():
        if sample.seconds:
            step.vehicles[vehicle] = (*sample.state[:2], sample.metres / sample.seconds)
        else:
            del step.vehicles[vehicle]
            warn_once(f"{name}: samples with no speed, and no other within max_gap_s, are left out")
    return step
