# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds the cars that are parked off the road in SUMO's outputs, which have no mark for it."""

import math
from itertools import pairwise

import numpy as np

from cipherlane_traffic.frame import Floats
from cipherlane_traffic.traces.samples import Flags, Ints, Texts

_STOPPING_MPS = 1.0  # it still has its last speed in the step in which it parks
_ASIDE_M = 2.5  # most of a lane's width
_LAST_MOVE_M = 10.0  # over more, a lane's length and its shape may differ by as much

_Seen = tuple[str, float, float, float]
"""The lane, how far along it, x and y."""


class Parking:
    """A car that parks stops, keeps its lane, and is set aside from it. Takes samples in order."""

    def __init__(self) -> None:
        self._time_ns: int | None = None
        self._before: dict[str, _Seen] = {}
        self._now: dict[str, _Seen] = {}
        self._was_parked: set[str] = set()
        self._is_parked: set[str] = set()

    def are_parked(
        self, time_ns: Ints, vehicles: Texts, state: Floats, lanes: Texts, along_m: Floats
    ) -> Flags:
        ids, parked = vehicles.tolist(), np.zeros(len(vehicles), np.bool_)
        seen = list(zip(lanes.tolist(), along_m.tolist(), *state.T[:2].tolist(), strict=True))
        changes = (np.flatnonzero(np.diff(time_ns)) + 1).tolist()
        for start, stop in pairwise([0, *changes, len(ids)] if ids else []):
            if time_ns[start] != self._time_ns:
                self._time_ns, self._before, self._now = time_ns[start], self._now, {}
                self._was_parked, self._is_parked = self._is_parked, set()
            self._now.update(zip(ids[start:stop], seen[start:stop], strict=True))
            for at in (start + np.flatnonzero(state[start:stop, 2] < _STOPPING_MPS)).tolist():
                if self._parks(ids[at], seen[at]):
                    parked[at] = True
                    self._is_parked.add(ids[at])
        return parked

    def _parks(self, vehicle: str, now: _Seen) -> bool:
        before = self._before.get(vehicle)
        if not before or not now[0] or now[0] != before[0]:
            return False
        moved_m, driven_m = math.dist(before[2:], now[2:]), now[1] - before[1]
        if vehicle in self._was_parked:
            return moved_m == 0
        return driven_m <= _LAST_MOVE_M and moved_m > math.hypot(driven_m, _ASIDE_M)
