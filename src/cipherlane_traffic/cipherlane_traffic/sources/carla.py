# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Live traffic from CARLA: the latest frame in real time, or each period's in lockstep."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, cast

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Carla
from cipherlane_traffic.carla.messages import Job, Labels, Speeds, Step, address
from cipherlane_traffic.carla.process import Worker
from cipherlane_traffic.errors import TrafficError, warn
from cipherlane_traffic.fields import supplied
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.maps.network import Network, read_network
from cipherlane_traffic.player import Advice, Player
from cipherlane_traffic.sumo.netconvert import convert

NEEDS_TICK = (
    "the runtime sim has its own time, so it needs a CARLA that it may tick: set this to true, or "
    "take the runtime ros or udp"
)

_FIRST_FRAME_POLL_S = 0.01


def opendrive(entry: Carla) -> str:
    """The map of the entry's town, which is loaded for this if another one is."""
    passive = entry.model_copy(update={"tick": False, "vehicles": None})
    with closing(Worker(Job(passive))) as worker:
        return str(worker.receive().text)


def network(entry: Carla) -> Network:
    name, xml = "CARLA's map", opendrive(entry).encode()
    try:
        return read_network(convert(xml, name), name)
    except TrafficError as error:  # its key is one of source sumo's
        raise TrafficError(f"cannot be placed: {error}", "rsus") from None


@contextmanager
def play(entry: Carla, scenario: Scenario, lockstep: bool) -> Iterator[Player]:
    supplied(entry, scenario, ())
    if lockstep and not entry.tick:
        raise TrafficError(NEEDS_TICK, "traffic.tick")
    with closing(Worker(Job(entry, scenario, lockstep))) as worker:
        worker.receive()
        if not lockstep:
            _await_first_frame(worker, entry)
        yield _Player(worker, entry, scenario.reporting.stale_after_s, lockstep)


class _Player(Player):
    def __init__(self, worker: Worker, entry: Carla, stale_after_s: float, lockstep: bool) -> None:
        self._worker = worker
        self._entry = entry
        self._stale_after_s = stale_after_s
        self._lockstep = lockstep
        self._was_stale = False
        self._labels: dict[str, Labels] = {}
        self._advice: dict[str, float | None] = {}
        self._passed_on_at_s = -math.inf

    def step(self) -> Frame | None:
        if self._lockstep:
            self._pass_on()
            self._worker.send(Step())
            return cast(Frame, self._worker.receive())
        if not (latest := self._worker.latest()):
            return None
        frame, age_s = latest
        stale = age_s > self._stale_after_s
        if stale and not self._was_stale:
            warn(
                f"CARLA has sent no frame for {self._stale_after_s:g} s "
                "(reporting.stale_after_s); its vehicles stop reporting until it goes on"
            )
        self._was_stale = stale
        # Only after a new frame: a worker that is held up in a call must not hold us up too.
        if frame.time_s > self._passed_on_at_s:
            self._passed_on_at_s = frame.time_s
            self._pass_on()
        return Frame.empty(frame.time_s) if stale else frame

    def advise(self, advice: Advice) -> None:
        self._advice.update(advice)

    def show(self, results: Any) -> None:
        if self._entry.draw:
            texts = {zone.name: _label(zone) for zone in results.zones}
            self._labels[results.rsu] = Labels(results.rsu, texts)

    def _pass_on(self) -> None:
        if self._advice:
            self._worker.send(Speeds(self._advice))
            self._advice = {}
        while self._labels:
            self._worker.send(self._labels.popitem()[1])


def _label(zone: Any) -> str:
    speed = "" if math.isnan(zone.mean_speed_mps) else f" at {zone.mean_speed_mps:.1f} m/s"
    return f"{zone.name}: {zone.count}{speed}"


def _await_first_frame(worker: Worker, entry: Carla) -> None:
    """A new client of a synchronous world sees nothing until somebody ticks it."""
    tell_at = time.monotonic() + min(entry.timeout_s, 3)
    while worker.latest() is None:
        if time.monotonic() >= tell_at:
            tell_at = math.inf
            warn(
                f"waiting for a frame from CARLA at {address(entry)}; if the world is in "
                "synchronous mode and no other client ticks it, set traffic.tick to true"
            )
        time.sleep(_FIRST_FRAME_POLL_S)
