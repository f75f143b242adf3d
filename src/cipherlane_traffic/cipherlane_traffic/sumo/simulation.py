# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Steps SUMO at its own step length, and makes one frame a period of it."""

import math
import sys
from collections import deque
from dataclasses import dataclass
from functools import lru_cache

import libsumo

from cipherlane_traffic.frame import Frame, Signal, offset_ns, to_ns
from cipherlane_traffic.player import Trip
from cipherlane_traffic.sumo.job import Job
from cipherlane_traffic.sumo.lights import Light, read_light
from cipherlane_traffic.sumo.road_users import RoadUsers, read_road_users
from cipherlane_traffic.sumo.trips import close_simulation


@dataclass(frozen=True)
class _Step:
    time_ns: int
    users: RoadUsers
    lights: dict[str | None, Light]


class Frames:
    """From SUMO's begin or `start_s`, up to the last step with a road user."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._simulation = _Simulation(job)
        self._step_at = lru_cache(maxsize=2)(self._simulation.step_at)
        self._given = 0
        self._ended = False

    def next(self) -> Frame | None:
        simulation, now_ns = self._simulation, self._time_ns()
        into_ns = (now_ns - simulation.begin_ns) % simulation.step_ns
        before = after = self._step_at(now_ns - into_ns)
        if before and into_ns:
            after = self._step_at(now_ns - into_ns + simulation.step_ns)
        if not before or not after:
            self._ended = True
            return None
        users = before.users
        if into_ns:
            users = users.towards(after.users, into_ns / simulation.step_ns)
        signals = [
            Signal(*end, *before.lights[turn.light].window(turn.link, now_ns))
            for end, turn in self._job.lights
        ]
        self._given += 1
        return Frame.of_rows(now_ns, users.ids, users.values, self._job.fields, signals)

    def close(self) -> list[Trip]:
        """Gives the trips that ended in the rounds that were played. SUMO may be further on."""
        end_ns = sys.maxsize
        if not self._ended:
            end_ns = self._time_ns()
            self._simulation.run_until(end_ns)  # the rest of the last round
        return close_simulation(self._job, range(self._simulation.start_ns, end_ns))

    def _time_ns(self) -> int:
        return self._simulation.start_ns + offset_ns(self._given, self._job.rate_hz)


class _Simulation:
    """A step has the time at which it starts, as in SUMO's outputs."""

    def __init__(self, job: Job) -> None:
        libsumo.start(["sumo", *(f"--{name}={value}" for name, value in job.options.items())])
        self._job = job
        self.step_ns = to_ns(libsumo.simulation.getDeltaT())
        self.begin_ns = self._next_ns = to_ns(libsumo.simulation.getTime())
        self.start_ns = max(self.begin_ns, to_ns(job.start_s))
        self._end_ns = to_ns(libsumo.simulation.getEndTime())  # negative if there is none
        self._run_end_ns = self.start_ns + to_ns(job.duration_s) if job.duration_s else math.inf
        # These bring vehicles that SUMO does not count among those to come.
        self._unannounced = self._end_ns >= 0 and bool(
            libsumo.calibrator.getIDCount() or job.options.get("device.fcd-replay.files")
        )
        self._steps: deque[_Step] = deque()

    def step_at(self, time_ns: int) -> _Step | None:
        """None if no road user is left to come. `time_ns` must rise from call to call."""
        if self._next_ns <= time_ns:
            while self._next_ns <= time_ns:
                if not self._advance():
                    return None
            self._steps = deque([self._read()])
            if not self._cross_empty_steps():
                return None
        while len(self._steps) > 1 and self._steps[1].time_ns <= time_ns:
            self._steps.popleft()
        return self._steps[0]

    def run_until(self, time_ns: int) -> None:
        """Takes the steps that start before this time."""
        while self._next_ns < time_ns and self._advance():
            pass

    def _cross_empty_steps(self) -> bool:
        """Runs ahead while the road is empty, and tells whether the traffic goes on after that."""
        while not self._steps[-1].users.ids and self._next_ns < self._run_end_ns:
            if not self._advance():
                return False
            step = self._read()
            if step.users.ids or step.lights != self._steps[-1].lights:
                self._steps.append(step)
        return True

    def _advance(self) -> bool:
        expected = self._unannounced or libsumo.simulation.getMinExpectedNumber()
        if not expected or 0 <= self._end_ns <= self._next_ns:
            return False
        libsumo.simulationStep()
        self._next_ns += self.step_ns
        return True

    def _read(self) -> _Step:
        lights = {name: read_light(name) for name in {turn.light for _, turn in self._job.lights}}
        return _Step(self._next_ns - self.step_ns, read_road_users(self._job), lights)
