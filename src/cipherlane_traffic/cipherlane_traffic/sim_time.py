# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Traffic that moves as a simulator's clock does, though rounds go by the real one."""

import time
from collections.abc import Callable
from dataclasses import replace

from cipherlane_scenario import Scenario
from cipherlane_traffic.errors import warn
from cipherlane_traffic.frame import NS_PER_S, Frame, offset_ns, to_ns
from cipherlane_traffic.player import Advice, Player

Clock = Callable[[], int]
"""Gives /clock in nanoseconds, which is 0 until it starts."""

_LEAST_JUMP_NS = 10 * NS_PER_S
_LEAST_JUMP_ROUNDS = 100


class OnClock(Player):
    """Each step gives the latest frame that the clock has reached, with its time on that clock.

    A slow clock repeats frames, and a fast one passes over some. If it stands still, the vehicles
    leave as a guest with stale input does. No traffic can go back, so a jump takes no time.
    """

    def __init__(
        self,
        traffic: Player,
        scenario: Scenario,
        clock: Clock,
        real_clock: Clock = time.monotonic_ns,
    ) -> None:
        self._traffic = traffic
        self._clock, self._real_clock = clock, real_clock
        self._rate_hz = scenario.reporting.rate_hz
        self._stale_after_ns = to_ns(scenario.reporting.stale_after_s)
        self._jump_ns = max(_LEAST_JUMP_NS, offset_ns(_LEAST_JUMP_ROUNDS, self._rate_hz))
        self._read_ns: int | None = None
        self._moved_at_ns = 0  # on the real clock
        self._origin_ns = 0  # the clock's time at the first frame
        self._steps = 0
        self._frame = Frame.empty(0)

    def step(self) -> Frame | None:
        now_ns = self._read_clock()
        while self._time_ns(self._steps) <= now_ns:
            if not (frame := self._traffic.step()):
                return None
            self._frame = frame
            self._steps += 1
        time_s = self._time_ns(self._steps - 1) / NS_PER_S
        if self._real_clock() - self._moved_at_ns > self._stale_after_ns:
            return Frame.empty(time_s)
        return replace(self._frame, time_s=time_s)

    def advise(self, advice: Advice) -> None:
        self._traffic.advise(advice)

    def _time_ns(self, step: int) -> int:
        return self._origin_ns + offset_ns(step, self._rate_hz)

    def _read_clock(self) -> int:
        last_ns, now_ns = self._read_ns, self._clock()
        if last_ns is None:
            self._origin_ns = now_ns
        elif not 0 <= now_ns - last_ns <= self._jump_ns:
            self._origin_ns += now_ns - last_ns
            warn(
                f"/clock jumped from {last_ns / NS_PER_S:.1f} s to {now_ns / NS_PER_S:.1f} s; "
                "time_s follows it, and the traffic goes on from where it was"
            )
        if now_ns != last_ns:
            self._read_ns, self._moved_at_ns = now_ns, self._real_clock()
        return now_ns
